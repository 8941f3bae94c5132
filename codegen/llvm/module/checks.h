#pragma once

#include <llvm/IR/IRBuilder.h>

#include <string>
#include <vector>

#include <tc/codegen/llvm/backend.h>

namespace tc::llvm_module {

/// Emits tests for undefined operations, each ahead of the operation. When one fails, the function returns its number.
class Checks {
 public:
  /// Emits nothing if `table` is null.
  Checks(llvm::IRBuilder<>& builder, std::vector<FailedCheck>* table) : b_(builder), table_(table) {}

  bool enabled() const { return table_ != nullptr; }

  void require(llvm::Value* condition, const std::string& cause);
  void operation(Op op, Type type, llvm::Value* x, llvm::Value* y);
  void call(Function function, Type type, llvm::Value* x, llvm::Value* y);
  void conversion(llvm::Value* x, Type from, Type to);

  /// Frees the newest heap allocations, until `kept` are left. They stay on the list.
  void free_heap(std::size_t kept);

  /// The statement that is being emitted.
  Location location;
  /// What the function has allocated at this point, and must free if it returns early.
  std::vector<llvm::Value*> heap;

 private:
  void no_overflow(llvm::Intrinsic::ID operation, Type type, llvm::Value* x, llvm::Value* y);

  llvm::IRBuilder<>& b_;
  std::vector<FailedCheck>* table_;
};

}  // namespace tc::llvm_module
