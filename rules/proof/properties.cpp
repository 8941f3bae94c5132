#include <tc/rules/proof/properties.h>

#include <algorithm>
#include <random>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/definition.h>
#include <tc/rules/proof/test_points.h>

namespace tc::rules {
namespace {

/// Fixed, since a verdict may depend on nothing but the rule.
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

Sampler sampler_for(const RuleInstance& instance) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run has the same cases.
  return Sampler(std::mt19937_64(kSeed), parts_of_equation(instance));
}

}  // namespace

bool divides_by_zero(const RuleInstance& instance, const Valuation& point) {
  Context bodies;
  const std::vector sides = {expand_calls(bodies, instance.left), expand_calls(bodies, instance.right)};
  return std::ranges::any_of(parts_of(sides), [&](Expr e) {
    const std::optional<Value> divisor =
        is_division(e.op()) && is_integer(e.type()) ? best_value(e[1], point) : std::nullopt;
    return divisor && divisor->bits == 0;
  });
}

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
  Sampler sampler = sampler_for(instance);
  std::vector<Expr> comparisons = parts_of_equation(instance);
  std::erase_if(comparisons, [](Expr e) { return !is_comparison(e.op()); });
  PropertyTest test;
  for (int i = 0; i < input_count; ++i) {
    const Valuation point = draw_point(instance, comparisons, sampler, i % (Sampler::kFullSize + 1));
    const Comparison comparison = compare_sides(instance, point, match);
    test.met_condition |= comparison != Comparison::ConditionFails;
    if (comparison == Comparison::Agree) ++test.passed;
    if (comparison == Comparison::Differ) {
      const bool is_telling = !divides_by_zero(instance, point);
      if (is_telling || !test.counterexample) test.counterexample = shrink(instance, match, point);
      if (is_telling) break;
    }
    if (comparison == Comparison::DifferInexactly && !test.inexact_difference) test.inexact_difference = point;
  }
  return test;
}

Valuation shrink(const RuleInstance& instance, Match match, Valuation point) {
  const Comparison original = compare_sides(instance, point, match);
  std::int64_t steps_left =
      kWorkOfShrinking / (work_per_input(instance, match) * kShrinksPerVariable * (std::ssize(point) + 1));
  const bool may_divide_by_zero = divides_by_zero(instance, point);
  const auto still_fails = [&](const Valuation& smaller) {
    return compare_sides(instance, smaller, match) == original &&
           (may_divide_by_zero || !divides_by_zero(instance, smaller));
  };
  for (; steps_left > 0; --steps_left) {
    std::vector<Valuation> plainer = plainer_points(instance, point, sampler_for(instance));
    const auto failing = std::ranges::find_if(plainer, still_fails);
    if (failing == plainer.end()) break;
    point = std::move(*failing);
  }
  return point;
}

}  // namespace tc::rules
