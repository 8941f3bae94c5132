#include <tc/rules/proof/properties.h>

#include <rapidcheck/Random.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include <algorithm>
#include <utility>

#include <tc/ir/definition.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/rules/proof/test_points.h>

// RapidCheck's own runner is left out: it keeps global state and takes its seed from the environment, whereas rules
// are checked on several threads and a verdict may depend on nothing but the rule.
namespace tc::rules {
namespace {

constexpr std::uint64_t kSeed = 1;
constexpr int kInputsPerVariable = 200;

/// What it costs to set up one input, in operations.
constexpr std::int64_t kWorkPerVariable = 10;
constexpr std::int64_t kWorkOfShrinking = 20'000'000;
/// About how many plainer values are tried for a variable in one step.
constexpr std::int64_t kShrinksPerVariable = 16;

struct TreeSize {
  std::int64_t nodes = 0;
  /// The sum of the sizes of all subtrees, for a walk that evaluates each afresh.
  std::int64_t nested = 0;
};

TreeSize size_of(Expr expr) {
  TreeSize size{1, 0};
  for (const Expr operand : expr.operands()) {
    const TreeSize part = size_of(operand);
    size = {size.nodes + part.nodes, size.nested + part.nested};
  }
  return {size.nodes, size.nested + size.nodes};
}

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

std::int64_t work_per_input(const RuleInstance& instance, Match match) {
  Context bodies;
  std::int64_t work = kWorkPerVariable * (std::ssize(instance.variables) + 1);
  for (const Expr part : {instance.left, instance.right, instance.condition}) {
    if (!part) continue;
    const Expr whole = expand_calls(bodies, part);
    // Repairing a comparison and bounding a rounding error both evaluate subtrees.
    const auto needs_subtrees = [](Expr e) { return is_comparison(e.op()) || is_float(e.type()); };
    const bool is_nested = match == Match::WithinRounding || std::ranges::any_of(parts_of(whole), needs_subtrees);
    const TreeSize size = size_of(whole);
    work += (is_nested ? size.nested : size.nodes) * (part == instance.condition ? kRepairRounds : 1);
  }
  return work;
}

PropertyTest test_instance(const RuleInstance& instance, Match match, int input_count) {
  const TestPoints points(instance);
  rc::Random generator(kSeed);
  RandomSource random(generator);
  PropertyTest test;
  for (int i = 0; i < input_count; ++i) {
    const Point point = points.draw(random, i % (kFullSize + 1));
    const Comparison comparison = compare_sides(instance, point, match);
    test.met_condition |= comparison != Comparison::ConditionFails;
    if (comparison == Comparison::Agree) ++test.passed;
    if (comparison == Comparison::Differ) {
      const bool is_telling = !divides_by_zero(instance, point);
      if (is_telling || !test.counterexample) test.counterexample = shrink(instance, match, point);
      if (is_telling) break;
    }
    if (comparison == Comparison::DifferInexactly && !test.inexact_difference) {
      test.inexact_difference = point;
    }
  }
  return test;
}

Point shrink(const RuleInstance& instance, Match match, Point point) {
  const TestPoints points(instance);
  const Comparison original = compare_sides(instance, point, match);
  std::int64_t steps_left =
      kWorkOfShrinking / (work_per_input(instance, match) * kShrinksPerVariable * (std::ssize(point) + 1));
  const auto shrinks = [&](const Point& larger) {
    rc::Random generator(kSeed);
    RandomSource random(generator);
    return rc::seq::fromContainer(steps_left-- > 0 ? points.plainer_than(larger, random) : std::vector<Point>());
  };
  const bool may_divide_by_zero = divides_by_zero(instance, point);
  const auto still_fails = [&](const Point& smaller) {
    return compare_sides(instance, smaller, match) == original &&
           (may_divide_by_zero || !divides_by_zero(instance, smaller));
  };
  return rc::shrinkable::findLocalMin(rc::shrinkable::shrinkRecur(std::move(point), shrinks), still_fails).first;
}

}  // namespace tc::rules
