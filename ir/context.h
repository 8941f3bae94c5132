#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <tc/ir/expr.h>

namespace tc {

struct Definition;

/// Whose conventions give a meaning to names that nothing declares, such as `S0` and `cinn_min`.
enum class Dialect : std::uint8_t { Cinn, Plain };

/// Makes and owns expressions, one copy of each. It folds nothing. One thread may use it at a time.
/// A null operand throws Error at once; a wrong type does so when the expression is optimized.
class TC_EXPORT Context {
 public:
  Context();
  /// Its expressions are read, optimized, verified and printed in `dialect`. The default is CINN's.
  explicit Context(Dialect dialect);
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  ~Context();

  Expr literal(Value value, std::string_view spelling = {});
  Expr boolean(bool truth) { return literal(Value::boolean(truth)); }
  Expr integer(Type type, std::int64_t number) { return literal(Value::integer(type, number)); }
  Expr var(std::string_view name, Type type);
  Expr load(std::string_view buffer, Type element, Operands indices);
  Expr cast(Type type, Expr operand);
  Expr unary(Op op, Expr operand, std::string_view spelling = {});
  Expr binary(Op op, Expr a, Expr b, std::string_view spelling = {});
  Expr select(Expr condition, Expr then, Expr otherwise);

  /// The arguments convert to `result`, except where that is bool.
  Expr call(Function function, Type result, Operands arguments, std::string_view spelling = {});
  /// The arguments have the types of the parameters, but for the width of int32 and int64.
  Expr call(const Definition& definition, Operands arguments);
  Expr extern_call(std::string_view callee, Type result, Operands arguments);
  /// A function without a body or effects: equal arguments give equal results. It never runs where the input would not
  /// run it. All calls of one name must have the same types.
  Expr pure_call(std::string_view callee, Type result, Operands arguments);
  Expr verbatim(std::string_view form, Type result, Operands operands);

  /// Stands for a node of the caller's own, without effects. Leaves with one key and type are equal until memory is
  /// written. Like a load, a leaf may be dropped or repeated, but never runs where the input would not run it.
  Expr opaque_leaf(Type type, std::uint64_t key);

  /// `model` with other operands, and the type that follows from them. `model` may belong to another context.
  Expr with_operands(Expr model, Operands operands);

  bool owns(Expr e) const { return e.node_->owner == storage_.get(); }

  Dialect dialect() const;
  static Dialect dialect_of(Expr e);

  /// Every expression of this context has an id below this.
  std::uint32_t size() const;

 private:
  struct Storage;
  Expr intern(Op op, Type type, std::uint64_t bits, std::string_view text, Operands operands);
  std::unique_ptr<Storage> storage_;
};

}  // namespace tc
