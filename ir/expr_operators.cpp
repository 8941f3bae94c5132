#include <tc/ir/expr_operators.h>

#include <string>

#include <tc/ir/eval/operations.h>

namespace tc {
namespace {

bool is_negative(Value value) { return is_signed(value.type) && value.as_int() < 0; }

Type own_type(Value number) {
  if (number.type == Type::Bool) return Type::Bool;
  if (is_float(number.type)) return Type::Float32;
  return number.as_int() == static_cast<std::int32_t>(number.bits) ? Type::Int32 : Type::Int64;
}

}  // namespace

Expr Operand::beside(const Operand& other, Context& context) const {
  if (!number_) return expr_;
  Type type = other.expr_ ? other.expr_.type() : Type::Unknown;
  if (type == Type::Bool || !is_known(type)) type = own_type(*number_);
  const std::optional<Value> value = convert(*number_, type);
  const bool is_exact = value && convert(*value, number_->type) == number_ &&
                        (is_float(number_->type) || is_negative(*value) == is_negative(*number_));
  if (!value || (!is_float(type) && !is_exact))
    throw Error("a number does not fit " + std::string(type_name(type)) + ", the type of the other operand");
  return context.literal(*value);
}

Predicate Predicate::joined(Op op, const Predicate& other) const {
  const Expr& a = *this;
  const Expr& b = other;
  // A test for null must neither throw nor mix two contexts.
  const bool builds = static_cast<bool>(a) && static_cast<bool>(b) && context_of(a).owns(b);
  const Expr whole = builds ? binary(op, a, b) : Expr();
  if (!in_cpp_ || !other.in_cpp_) return {whole, std::nullopt};
  return {whole, op == Op::And ? *in_cpp_ && *other.in_cpp_ : *in_cpp_ || *other.in_cpp_};
}

Predicate Predicate::negated() const {
  const Expr& e = *this;
  return {e ? context_of(e).unary(Op::Not, e) : Expr(), in_cpp_ ? std::optional(!*in_cpp_) : std::nullopt};
}

Expr binary(Op op, const Operand& a, const Operand& b) {
  Context& context = context_of(a.expr() ? a.expr() : b.expr());
  return context.binary(op, a.beside(b, context), b.beside(a, context));
}

Expr select(Expr condition, const Operand& then, const Operand& otherwise) {
  Context& context = context_of(condition);
  return context.select(condition, then.beside(otherwise, context), otherwise.beside(then, context));
}

}  // namespace tc
