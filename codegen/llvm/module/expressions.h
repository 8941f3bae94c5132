#pragma once

#include <optional>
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
  /// See `locals_with_spare_lanes`.
  bool has_spare_lanes = false;

  /// Allocated by the function that is being emitted, so no other thread sees it.
  bool is_local() const { return !llvm::isa<llvm::Argument>(base); }
  /// A local buffer overlaps nothing; a parameter says for itself.
  bool is_unaliased() const { return is_local() || llvm::cast<llvm::Argument>(base)->hasNoAliasAttr(); }
  /// What the index `axis` of `access` must be below, if that is a constant.
  std::optional<std::int64_t> constant_extent(Expr access, std::size_t axis) const;
};

/// The operand that gives the value of a `select`, `and` or `or` whose condition has this truth. Null if the truth is
/// itself the value.
Expr lazy_operand(Expr expr, bool truth);

/// Whether `expr` divides integers by what may be 0 or -1.
bool may_trap_on_divisor(Expr expr);

/// Whether the code for `expr` may trap, or branch on poison, if it runs where the program would not run it.
bool needs_guard(Expr expr);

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

  /// Throws Error if there is no such buffer.
  const Memory& memory_of(Expr access) const;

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
  llvm::Value* offset_of(Expr access, const Memory& memory);

  llvm::IRBuilder<>& b_;
  Scalars& scalars_;
  Checks& checks_;
  Outliner& outliner_;
  /// The values that are certain to have been computed here, within the current statement.
  Computed computed_;
};

}  // namespace tc::llvm_module
