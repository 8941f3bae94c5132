#pragma once

#include <string_view>
#include <vector>

#include <tc/codegen/llvm/module/checks.h>
#include <tc/codegen/llvm/module/outliner.h>
#include <tc/codegen/llvm/module/scalars.h>
#include <tc/ir/support/scoped_map.h>

namespace tc::llvm_module {

struct Variable {
  llvm::Value* value = nullptr;
  Type type = Type::Int32;
};

struct Memory {
  llvm::Value* base = nullptr;
  /// As int64.
  std::vector<llvm::Value*> extents;
  /// With checks, for a local buffer: a byte for each element, set when it is written.
  llvm::Value* written = nullptr;
};

/// Emits expressions and memory accesses.
class Expressions {
 public:
  Expressions(llvm::IRBuilder<>& builder, Scalars& scalars, Checks& checks, Outliner& outliner)
      : b_(builder), scalars_(scalars), checks_(checks), outliner_(outliner) {}

  /// The value of `expr`, converted to `type`.
  llvm::Value* emit(Expr expr, Type type);
  void store(Expr target, Expr value);

  /// `variable + step`, in the variable's type.
  llvm::Value* advance(Variable variable, Expr step);

  ScopedMap<std::string_view, Variable> variables;
  ScopedMap<std::string_view, Memory> buffers;

 private:
  using Computed = ScopedMap<Expr, llvm::Value*>;

  llvm::Value* operand(Expr expr, Type type);
  llvm::Value* convert(llvm::Value* value, Type from, Type to);
  llvm::Value* compute(Expr expr);
  llvm::Value* variable(Expr expr);
  llvm::Value* operation(Expr expr);
  llvm::Value* lazy(Expr expr);
  llvm::Value* load(Expr expr);
  const Memory& memory_of(Expr access) const;
  llvm::Value* offset_of(Expr access, const Memory& memory);

  llvm::IRBuilder<>& b_;
  Scalars& scalars_;
  Checks& checks_;
  Outliner& outliner_;
  /// The values that are certain to have been computed here, within the current statement.
  Computed computed_;
};

}  // namespace tc::llvm_module
