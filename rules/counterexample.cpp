#include <tc/rules/counterexample.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/rules/rounding_error.h>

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

  Comparison difference() const { return is_inexact_ ? Comparison::DifferInexactly : Comparison::Differ; }

 private:
  const Valuation& valuation_;
  bool is_inexact_ = false;
};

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
  if (match == Match::SameBits) return evaluation.difference();

  const double tolerance = rounding_error(instance.left, valuation) + rounding_error(instance.right, valuation);
  if (!std::isfinite(tolerance)) return Comparison::Skipped;
  if (is_float(left->type) && std::abs(left->as_double() - right->as_double()) <= tolerance) return Comparison::Agree;
  const bool holds_over_reals = !instance.condition || rounding_error(instance.condition, valuation) == 0;
  return holds_over_reals ? evaluation.difference() : Comparison::Skipped;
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
