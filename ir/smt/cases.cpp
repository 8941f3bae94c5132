// A shift count, a mask or a power of two has few values, and at each of them a hard theorem is an easy one:
//
//   (x + m) & ~m == floordiv(x + m, m + 1) * (m + 1)   at m = 7 is linear:   (x + 7) & -8 == floordiv(x + 7, 8) * 8
//   x / c == x * (1.0 / c)                             at c = 4.0 has the same sides:   x * 0.25
//
// The values are guessed and then sifted by the evaluator, so the facts may say it in any way. That the guess left none
// out is a theorem of its own.
#include <tc/ir/smt/cases.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/floats.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/transform/conditions.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

using Doubles = std::numeric_limits<double>;

constexpr int kLargestCount = 64;

bool holds_exactly(Type type, double number) { return std::isfinite(number) && round_to(type, number) == number; }

std::vector<Value> float_guesses(Type type) {
  std::vector<Value> values;
  for (int exponent = Doubles::min_exponent - Doubles::digits; exponent < Doubles::max_exponent; ++exponent) {
    const double power = std::ldexp(1.0, exponent);
    if (holds_exactly(type, power)) values.insert(values.end(), {Value::real(type, power), Value::real(type, -power)});
  }
  return values;
}

std::vector<Value> integer_guesses(Type type) {
  std::vector<Value> values;
  const auto add = [&](std::uint64_t bits) {
    // A pattern variable of int32 has no range.
    const std::optional<Value> value = is_index(type) ? Value{type, bits} : convert({Type::UInt64, bits}, type);
    if (value && std::ranges::count(values, *value) == 0) values.push_back(*value);
  };
  for (std::uint64_t count = 0; count <= kLargestCount; ++count) add(count);
  for (int exponent = 0; exponent < 64; ++exponent) {
    const std::uint64_t power = std::uint64_t{1} << exponent;
    for (const std::uint64_t bits : {power, power - 1, 0 - power, ~power}) add(bits);
  }
  return values;
}

/// The conjuncts of `facts` that mention `variable`, and no other.
std::vector<Expr> facts_about(Expr variable, const std::vector<Expr>& facts) {
  std::vector<Expr> own;
  const auto add = [&](const auto& self, Expr fact) -> void {
    if (fact.op() == Op::And) {
      for (const Expr operand : fact.operands()) self(self, operand);
      return;
    }
    std::vector<Expr> leaves = parts_of(fact);
    std::erase_if(leaves, [](Expr e) { return e.op() != Op::Var && e.op() != Op::Load; });
    if (leaves == std::vector{variable}) own.push_back(fact);
  };
  for (const Expr fact : facts) add(add, fact);
  return own;
}

bool fails_at(Expr predicate, Expr variable, Value value) {
  return evaluate(predicate, {{std::string(variable.text()), value}}, Meaning::Total).value == Value::boolean(false);
}

bool is_literal(Expr e) { return e.op() == Op::Literal; }

/// `x / c` as `x * (1 / c)` if both numbers are powers of two: the two round the same exact result.
Expr with_exact_reciprocal(Context& context, Expr e) {
  if (e.op() != Op::Div || !is_float(e.type()) || !is_literal(e[1]) || e[1].type() != e.type()) return e;
  int exponent = 0;
  const double divisor = e[1].value().as_double();
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || !holds_exactly(e.type(), 1 / divisor)) return e;
  return context.binary(Op::Mul, e[0], context.literal(Value::real(e.type(), 1 / divisor)));
}

Expr folded(Context& context, Expr e) {
  if (e.operands().empty() || e.op() == Op::Load) return e;
  if (std::ranges::all_of(e.operands(), is_literal)) {
    const std::optional<Value> value = evaluate(e, {}, Meaning::Total).value;
    return value ? context.literal({e.type(), value->bits}) : e;
  }
  if (e.op() == Op::Mul && is_literal(e[0])) return context.binary(Op::Mul, e[1], e[0]);
  return with_exact_reciprocal(context, e);
}

/// Empty if it is plainly true.
std::optional<Theorem> at_value(Context& context, Theorem theorem, Expr variable, Value value) {
  Rebuilder rebuilt([&](Expr e, Operands operands) {
    return e == variable ? context.literal(value) : folded(context, context.with_operands(e, operands));
  });
  for (Expr* side : {&theorem.left, &theorem.right}) *side = *side ? rebuilt(*side) : *side;
  if (theorem.left == (theorem.right ? theorem.right : context.boolean(true))) return std::nullopt;
  for (auto* exprs : {&theorem.facts, &theorem.variables, &theorem.constants}) {
    for (Expr& e : *exprs) e = rebuilt(e);
  }
  std::erase_if(theorem.constants, is_literal);
  if (std::ranges::count(theorem.facts, context.boolean(false)) != 0) return std::nullopt;
  return theorem;
}

/// That `variable` is among the guesses. Of those that have no short description, it lists only `possible`.
Expr is_guessed(Context& context, Expr variable, const std::vector<Value>& possible) {
  const Type type = variable.type();
  const auto is_pow2 = [&](Expr e) { return context.call(Function::IsPow2, Type::Bool, {&e, 1}); };
  if (is_float(type)) return is_pow2(context.call(Function::Abs, type, {&variable, 1}));
  const auto with = [&](Op op, std::int64_t number) {
    return context.binary(op, variable, context.integer(type, number));
  };
  Expr any = context.binary(Op::And, with(Op::Ge, 0), with(Op::Le, kLargestCount));
  for (const Expr e :
       {variable, with(Op::Add, 1), context.unary(Op::Neg, variable), context.unary(Op::BitNot, variable)})
    any = context.binary(Op::Or, any, is_pow2(e));
  for (const Value value : possible) {
    if (fails_at(any, variable, value)) any = context.binary(Op::Or, any, with(Op::Eq, value.as_int()));
  }
  return any;
}

}  // namespace

std::optional<Split> split_on(Context& context, const Theorem& theorem, Expr variable) {
  const Type type = variable.type();
  if (variable.op() != Op::Var || (!is_integer(type) && !is_float(type))) return std::nullopt;
  Split split{.coverage = {.facts = facts_about(variable, theorem.facts), .constants = theorem.constants}};
  const auto is_ruled_out = [&](Value value) {
    return std::ranges::any_of(split.coverage.facts, [&](Expr fact) { return fails_at(fact, variable, value); });
  };
  // Most variables can take a value that is no guess, and need no further look.
  if (!is_ruled_out(is_float(type) ? Value::real(type, 3) : Value::integer(type, 77))) return std::nullopt;

  std::vector<Value> values = is_float(type) ? float_guesses(type) : integer_guesses(type);
  std::erase_if(values, is_ruled_out);
  split.coverage.left = is_guessed(context, variable, values);
  // The graph holds no larger constant.
  if (is_index(type) && std::ranges::count(theorem.constants, variable) != 0)
    split.coverage.facts.push_back(within_range(context, variable, Type::Int64));
  for (const Value value : values) {
    if (std::optional<Theorem> rest = at_value(context, theorem, variable, value))
      split.cases.push_back(std::move(*rest));
  }
  return split;
}

}  // namespace tc::smt
