#include <tc/rules/proof/counterexample.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/rules/proof/rounding_error.h>

namespace tc::rules {
namespace {

bool has_inexact_call(Expr expr) {
  const bool is_inexact = is_defined_call(expr) ? has_inexact_call(Definition::of(expr).total.value)
                                                : expr.op() == Op::Call && !is_exact(expr.function());
  return is_inexact || std::ranges::any_of(expr.operands(), has_inexact_call);
}

/// Sets `is_inexact` if the value comes from the math library.
std::optional<Value> total_or_machine_value(Expr expr, const Valuation& valuation, bool& is_inexact) {
  const std::optional<Value> total = evaluate(expr, valuation, Meaning::Total).value;
  if (total || !has_inexact_call(expr)) return total;
  is_inexact = true;
  return evaluate(expr, valuation, Meaning::Machine).value;
}

/// Whether no math library could close the gap: it is many times the rounding error, and shows in the first 3 digits.
bool is_gross(Value left, Value right, double tolerance) {
  constexpr double kMargin = 8;
  constexpr double kLeastShare = 1e-3;
  if (!is_float(left.type)) return true;
  const double a = left.as_double();
  const double b = right.as_double();
  return std::abs(a - b) > std::max(kMargin * tolerance, kLeastShare * std::max(std::abs(a), std::abs(b)));
}

}  // namespace

std::optional<Value> best_value(Expr expr, const Valuation& valuation) {
  bool is_inexact = false;
  return total_or_machine_value(expr, valuation, is_inexact);
}

Comparison compare_sides(const RuleInstance& instance, const Valuation& point, Match match) {
  bool is_inexact = false;
  const auto value_of = [&](Expr expr) { return total_or_machine_value(expr, point, is_inexact); };
  if (instance.condition && value_of(instance.condition) != Value::boolean(true)) return Comparison::ConditionFails;
  const std::optional<Value> left = value_of(instance.left);
  const std::optional<Value> right = value_of(instance.right);
  if (!left || !right) return Comparison::Skipped;
  if (left->bits == right->bits) return Comparison::Agree;
  if (match == Match::SameBits && !is_inexact) return Comparison::Differ;

  const double left_error = rounding_error(instance.left, point);
  const double right_error = rounding_error(instance.right, point);
  const double tolerance = left_error + right_error;
  const bool holds_over_reals = !instance.condition || rounding_error(instance.condition, point) == 0;
  const bool over_reals = match == Match::WithinRounding;
  if (holds_over_reals && !std::isfinite(tolerance)) {
    const bool makes_nan = std::isfinite(left_error) && is_surely_nan(instance.right, point, over_reals);
    // Over the reals, a rule may give a value to what had none.
    const bool hides_nan = !over_reals && std::isfinite(right_error) && is_surely_nan(instance.left, point, false);
    if (makes_nan || hides_nan) return Comparison::Differ;
  }
  if (over_reals) {
    if (!std::isfinite(tolerance)) return Comparison::Skipped;
    if (is_float(left->type) && std::abs(left->as_double() - right->as_double()) <= tolerance) return Comparison::Agree;
    if (!holds_over_reals) return Comparison::Skipped;
    if (!is_inexact) return Comparison::Differ;
  }
  const bool refutes = std::isfinite(tolerance) && holds_over_reals && is_gross(*left, *right, tolerance);
  return refutes ? Comparison::Differ : Comparison::DifferInexactly;
}

std::string describe_counterexample(const RuleInstance& instance, const Valuation& counterexample) {
  const auto show = [&](Expr expr) {
    const std::optional<Value> value = best_value(expr, counterexample);
    return value ? number_text(*value) : "unknown";
  };
  std::string values;
  for (const Expr variable : instance.variables) {
    values +=
        fmt::format("{} = {}{}", variable.text(), show(variable), variable == instance.variables.back() ? ": " : ", ");
  }
  return fmt::format("{}the left side is {} and the right side is {}", values, show(instance.left),
                     show(instance.right));
}

bool is_covered_by_others(const RuleInstance& instance) {
  return std::ranges::any_of(instance.variables, [](Expr variable) { return !is_known(variable.type()); });
}

}  // namespace tc::rules
