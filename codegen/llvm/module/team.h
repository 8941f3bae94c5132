#pragma once

#include <functional>
#include <vector>

#include <tc/codegen/llvm/module/expressions.h>

namespace tc::llvm_module {

/// The entry of the OpenMP runtime. GCC's and LLVM's runtimes both have it.
inline constexpr const char* kStartTeam = "GOMP_parallel";

/// A function that each thread of an OpenMP team runs, with what it needs from the function that starts the team.
class Team {
 public:
  /// What one thread's function starts from. All values belong to that function.
  struct Member {
    llvm::Function* function;
    std::vector<std::pair<std::string_view, Variable>> variables;
    std::vector<std::pair<std::string_view, Memory>> buffers;
    std::vector<llvm::Value*> extras;
    /// As int64: this thread's number, and how many there are.
    llvm::Value* number;
    llvm::Value* count;
  };

  /// Passes on the variables and buffers of `outer` that `work` names, and `extras`.
  Team(llvm::IRBuilder<>& builder, const Expressions& outer, const Stmt& work, std::vector<llvm::Value*> extras);

  /// Its function has an empty first block, which the caller fills.
  const Member& member() const { return member_; }

  /// Emits the call that returns once all the threads have run.
  void run();

 private:
  void find_uses(const Expressions& outer, const Stmt& work);
  void for_each_value(const std::function<void(llvm::Value*&, bool is_unaliased)>& visit);
  llvm::Function& define_start(llvm::StructType* closure) const;

  llvm::IRBuilder<>& b_;
  Member member_{};
  /// The outer function's values, one for each parameter after the first two.
  std::vector<llvm::Value*> passed_;
};

}  // namespace tc::llvm_module
