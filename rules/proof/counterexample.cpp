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

/// Evaluates the parts of a rule at one point, and remembers whether any of them needed the math library.
class Evaluation {
 public:
  explicit Evaluation(const Valuation& valuation) : valuation_(valuation) {}

  std::optional<Value> value_of(Expr expr) {
    const std::optional<Value> total = evaluate(expr, valuation_, Meaning::Total).value;
    if (total || !has_inexact_call(expr)) return total;
    is_inexact_ = true;
    return evaluate(expr, valuation_, Meaning::Machine).value;
  }

  bool is_inexact() const { return is_inexact_; }

 private:
  const Valuation& valuation_;
  bool is_inexact_ = false;
};

/// Whether no math library could close the gap: it is many times the rounding error, and shows in the first 3 digits.
bool is_gross(Value left, Value right, double tolerance) {
  constexpr double kMargin = 8;
  constexpr double kLeastShare = 1e-3;
  if (!is_float(left.type)) return true;
  const double a = left.as_double();
  const double b = right.as_double();
  return std::abs(a - b) > std::max(kMargin * tolerance, kLeastShare * std::max(std::abs(a), std::abs(b)));
}

std::string show(std::optional<Value> value) {
  if (!value) return "unknown";
  if (value->type == Type::Bool) return value->bits != 0 ? "true" : "false";
  if (is_signed(value->type)) return std::to_string(value->as_int());
  if (is_unsigned(value->type)) return std::to_string(value->bits);
  const double number = value->as_double();
  const std::string digits =
      value->type == Type::Float64 ? fmt::format("{}", number) : fmt::format("{}", static_cast<float>(number));
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace

Valuation valuation_at(const RuleInstance& instance, const Point& point) {
  Valuation valuation;
  for (std::size_t i = 0; i < point.size(); ++i) valuation.emplace(instance.variables[i].text(), point[i]);
  return valuation;
}

std::optional<Value> best_value(Expr expr, const Valuation& valuation) { return Evaluation(valuation).value_of(expr); }

Comparison compare_sides(const RuleInstance& instance, const Point& point, Match match) {
  const Valuation valuation = valuation_at(instance, point);
  Evaluation evaluation(valuation);
  if (instance.condition && evaluation.value_of(instance.condition) != Value::boolean(true)) {
    return Comparison::ConditionFails;
  }
  const std::optional<Value> left = evaluation.value_of(instance.left);
  const std::optional<Value> right = evaluation.value_of(instance.right);
  if (!left || !right) return Comparison::Skipped;
  if (left->bits == right->bits) return Comparison::Agree;
  if (match == Match::SameBits && !evaluation.is_inexact()) return Comparison::Differ;

  const double left_error = rounding_error(instance.left, valuation);
  const double right_error = rounding_error(instance.right, valuation);
  const double tolerance = left_error + right_error;
  const bool holds_over_reals = !instance.condition || rounding_error(instance.condition, valuation) == 0;
  const bool over_reals = match == Match::WithinRounding;
  if (holds_over_reals && !std::isfinite(tolerance)) {
    const bool makes_nan = std::isfinite(left_error) && is_surely_nan(instance.right, valuation, over_reals);
    // Over the reals, a rule may give a value to what had none.
    const bool hides_nan = !over_reals && std::isfinite(right_error) && is_surely_nan(instance.left, valuation, false);
    if (makes_nan || hides_nan) return Comparison::Differ;
  }
  if (over_reals) {
    if (!std::isfinite(tolerance)) return Comparison::Skipped;
    if (is_float(left->type) && std::abs(left->as_double() - right->as_double()) <= tolerance) return Comparison::Agree;
    if (!holds_over_reals) return Comparison::Skipped;
    if (!evaluation.is_inexact()) return Comparison::Differ;
  }
  const bool refutes = std::isfinite(tolerance) && holds_over_reals && is_gross(*left, *right, tolerance);
  return refutes ? Comparison::Differ : Comparison::DifferInexactly;
}

std::string describe_counterexample(const RuleInstance& instance, const Point& counterexample) {
  std::string values;
  for (std::size_t i = 0; i < counterexample.size(); ++i) {
    values += fmt::format("{} = {}{}", instance.variables[i].text(), show(counterexample[i]),
                          i + 1 < counterexample.size() ? ", " : ": ");
  }
  const Valuation valuation = valuation_at(instance, counterexample);
  return fmt::format("{}the left side is {} and the right side is {}", values,
                     show(best_value(instance.left, valuation)), show(best_value(instance.right, valuation)));
}

bool is_covered_by_others(const RuleInstance& instance) {
  return std::ranges::any_of(instance.variables, [](Expr variable) { return !is_known(variable.type()); });
}

std::string with_label(const RuleInstance& instance, const std::string& detail) {
  return detail.empty() || instance.label.empty() ? detail : "with " + instance.label + ": " + detail;
}

}  // namespace tc::rules
