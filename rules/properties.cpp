#include <tc/rules/properties.h>

#include <rapidcheck/Random.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include <algorithm>
#include <utility>

#include <tc/ir/definition.h>
#include <tc/rules/test_points.h>

// RapidCheck's own runner is left out: it keeps global state and takes its seed from the environment, whereas rules
// are checked on several threads and a verdict may depend on nothing but the rule.
namespace tc::rules {
namespace {

constexpr std::uint64_t kSeed = 1;
constexpr int kInputsPerVariable = 200;

bool has_zero_divisor(Expr expr, const Valuation& valuation) {
  const Op op = expr.op();
  if ((op == Op::Div || op == Op::Mod || op == Op::FloorDiv || op == Op::FloorMod) && is_integer(expr.type())) {
    const std::optional<Value> divisor = best_value(expr[1], valuation);
    if (divisor && divisor->bits == 0) return true;
  }
  return std::ranges::any_of(expr.operands(), [&](Expr operand) { return has_zero_divisor(operand, valuation); });
}

/// A failure at such a point rests on the convention for `x / 0`, and may hide a flaw that matters more.
bool divides_by_zero(const RuleInstance& instance, const Point& point) {
  const Valuation valuation = valuation_at(instance, point);
  Context bodies;
  return has_zero_divisor(expand_calls(bodies, instance.left), valuation) ||
         has_zero_divisor(expand_calls(bodies, instance.right), valuation);
}

}  // namespace

int usual_input_count(const RuleInstance& instance) {
  return kInputsPerVariable * std::max(2, static_cast<int>(instance.variables.size()));
}

PropertyTest test_instance(const RuleInstance& instance, Match match, int input_count) {
  const TestPoints points(instance);
  rc::Random random(kSeed);
  Dice dice(random);
  PropertyTest test;
  for (int i = 0; i < input_count; ++i) {
    const Point point = points.draw(dice, i % (kFullSize + 1));
    const Comparison comparison = compare_sides(instance, point, match);
    test.met_condition |= comparison != Comparison::ConditionFails;
    if (comparison == Comparison::Agree) ++test.passed;
    if (comparison == Comparison::Differ) {
      const bool is_telling = !divides_by_zero(instance, point);
      if (is_telling || !test.counterexample) test.counterexample = shrink(instance, match, point);
      if (is_telling) break;
    }
    if (comparison == Comparison::DifferInexactly && !test.inexact_difference) {
      test.inexact_difference = shrink(instance, match, point);
    }
  }
  return test;
}

Point shrink(const RuleInstance& instance, Match match, Point point) {
  const TestPoints points(instance);
  const Comparison original = compare_sides(instance, point, match);
  const auto shrinks = [&](const Point& larger) {
    rc::Random random(kSeed);
    Dice dice(random);
    return rc::seq::fromContainer(points.plainer_than(larger, dice));
  };
  const bool may_divide_by_zero = divides_by_zero(instance, point);
  const auto still_fails = [&](const Point& smaller) {
    return compare_sides(instance, smaller, match) == original &&
           (may_divide_by_zero || !divides_by_zero(instance, smaller));
  };
  return rc::shrinkable::findLocalMin(rc::shrinkable::shrinkRecur(std::move(point), shrinks), still_fails).first;
}

}  // namespace tc::rules
