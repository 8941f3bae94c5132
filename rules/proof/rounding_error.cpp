#include <tc/rules/proof/rounding_error.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/rules/proof/counterexample.h>

namespace tc::rules {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr double kUnitsPerOperation = 2;

struct Estimate {
  double value = 0;
  double error = kUnbounded;
};

/// At least one unit in the last place of `number`, denormal or not.
double last_place(Type type, double number) {
  const auto unit = [&](double relative, double smallest) { return std::max(std::abs(number) * relative, smallest); };
  if (type == Type::Float16) return unit(0x1p-10, 0x1p-24);
  if (type == Type::BFloat16) return unit(0x1p-7, 0x1p-133);
  return type == Type::Float32 ? unit(0x1p-23, 0x1p-149) : unit(0x1p-52, 0x1p-1074);
}

double least_normal(Type type) { return is_float(type) ? last_place(type, 0) / last_place(type, 1) : 0; }

/// How far a function moves when its arguments do. One of a single argument has it twice.
double spread(Function function, Estimate a, Estimate b, double result) {
  // Over a wider interval, the ends say too little about what lies between them.
  constexpr double kWidest = 0.125;
  const auto is_wide = [](Estimate x) { return x.error > kWidest * std::min(1.0, std::abs(x.value)); };
  if (is_wide(a) || is_wide(b)) return kUnbounded;
  double widest = 0;
  for (const double first : {a.value - a.error, a.value + a.error}) {
    for (const double second : {b.value - b.error, b.value + b.error}) {
      const std::array ends = {Value::real(Type::Float64, first), Value::real(Type::Float64, second)};
      const std::size_t arity = function == Function::Pow ? 2 : 1;
      const std::optional<Value> moved = tc::apply(function, Type::Float64, std::span(ends).first(arity));
      if (!moved || !std::isfinite(moved->as_double())) return kUnbounded;
      widest = std::max(widest, std::abs(moved->as_double() - result));
    }
  }
  return widest;
}

double product_error(Estimate a, Estimate b) {
  return (std::abs(a.value) * b.error) + ((std::abs(b.value) + b.error) * a.error);
}

/// The error that the operands `a` and `b` bring to `result`.
double carried_error(Expr expr, Estimate a, Estimate b, double result) {
  const Op op = expr.op();
  if (a.error == 0 && b.error == 0) return 0;
  if (is_comparison(op)) return std::abs(a.value - b.value) > a.error + b.error ? 0 : kUnbounded;
  if (!is_float(expr.type())) return kUnbounded;
  if (op == Op::Add || op == Op::Sub) return a.error + b.error;
  if (op == Op::Mul) return product_error(a, b);
  if (op == Op::Div && std::abs(b.value) > b.error) {
    return (a.error + (std::abs(result) * b.error)) / (std::abs(b.value) - b.error);
  }
  const bool is_abs = op == Op::Call && expr.function() == Function::Abs;
  if (is_abs || op == Op::Neg || op == Op::Cast || op == Op::Min || op == Op::Max) return std::max(a.error, b.error);
  const bool has_spread = op == Op::Call && (expr.operands().size() == 1 || expr.function() == Function::Pow);
  return has_spread ? spread(expr.function(), a, b, result) : kUnbounded;
}

Estimate estimate(Expr expr, const Valuation& valuation) {
  const std::optional<Value> value = best_value(expr, valuation);
  const std::optional<Value> number = value ? convert(*value, Type::Float64) : std::nullopt;
  if (!number || !std::isfinite(number->as_double())) return {};
  const double result = number->as_double();
  if (expr.operands().empty()) return {result, 0};

  const Estimate a = estimate(expr[0], valuation);
  if (!std::isfinite(a.error)) return {};
  if (expr.op() == Op::Select) return estimate(expr[a.value != 0 ? 1 : 2], valuation);
  if (expr.op() == Op::Call && expr.function() == Function::Fma) {
    const Estimate b = estimate(expr[1], valuation);
    const double carried = product_error(a, b) + estimate(expr[2], valuation).error;
    return std::isfinite(carried) ? Estimate{result, carried + (kUnitsPerOperation * last_place(expr.type(), result))}
                                  : Estimate{};
  }
  const Estimate b = expr.operands().size() == 2 ? estimate(expr[1], valuation) : a;
  if (!std::isfinite(b.error)) return {};
  const double own = is_float(expr.type()) ? kUnitsPerOperation * last_place(expr.type(), result) : 0;
  // A math library may flush a denormal result to 0.
  const double flushed = expr.op() == Op::Call && !is_exact(expr.function()) ? least_normal(expr.type()) : 0;
  return {result, carried_error(expr, a, b, result) + own + flushed};
}

bool is_nan(std::optional<Value> value) { return value && is_float(value->type) && std::isnan(value->as_double()); }

/// Whether the call has no value wherever its arguments lie within their errors.
bool is_outside_domain(Expr call, const Valuation& valuation) {
  const std::size_t arity = call.function() == Function::Pow ? 2 : 1;
  if (call.operands().size() != arity) return false;
  const Estimate a = estimate(call[0], valuation);
  const Estimate b = estimate(call[arity - 1], valuation);
  // Between the ends, a domain may hold the numbers around 0, or a whole exponent.
  if (a.error + least_normal(call.type()) >= std::abs(a.value) || !std::isfinite(b.error)) return false;
  if (arity == 2 && std::abs(b.value - std::round(b.value)) <= b.error) return false;
  return std::ranges::all_of(std::array{a.value - a.error, a.value + a.error}, [&](double end) {
    const std::array arguments = {Value::real(Type::Float64, end), Value::real(Type::Float64, b.value)};
    return is_nan(tc::apply(call.function(), Type::Float64, std::span(arguments).first(arity)));
  });
}

bool stays_nan(Expr expr, const Valuation& valuation, bool over_reals) {
  if (!is_nan(best_value(expr, valuation))) return false;
  if (!over_reals && evaluate(expr, valuation, Meaning::Total).value) return true;
  const auto stays = [&](Expr operand) { return stays_nan(operand, valuation, over_reals); };
  if (expr.op() == Op::Select) {
    const Estimate condition = estimate(expr[0], valuation);
    return condition.error == 0 && stays(expr[condition.value != 0 ? 1 : 2]);
  }
  if (expr.op() == Op::Call && is_outside_domain(expr, valuation)) return true;
  if (expr.op() == Op::Call && expr.function() == Function::Pow) {
    // `pow(1, NaN)` and `pow(NaN, 0)` are 1.
    const auto differs = [&](Expr operand, double number) {
      const Estimate x = estimate(operand, valuation);
      return std::abs(x.value - number) > x.error;
    };
    return stays(expr[0]) ? differs(expr[1], 0) : differs(expr[0], 1) && stays(expr[1]);
  }
  return std::ranges::any_of(expr.operands(), stays);
}

}  // namespace

bool is_surely_nan(Expr expr, const Valuation& valuation, bool over_reals) {
  Context bodies;
  return stays_nan(expand_calls(bodies, expr), valuation, over_reals);
}

double rounding_error(Expr expr, const Valuation& valuation) {
  Context bodies;
  return estimate(expand_calls(bodies, expr), valuation).error;
}

}  // namespace tc::rules
