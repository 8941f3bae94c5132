#include <tc/rules/properties.h>

#include <rapidcheck/Random.h>
#include <rapidcheck/seq/Create.h>
#include <rapidcheck/shrinkable/Create.h>
#include <rapidcheck/shrinkable/Operations.h>

#include <algorithm>
#include <utility>

#include <tc/rules/test_points.h>

// RapidCheck's own runner is left out: it keeps global state and takes its seed from the environment, whereas rules
// are checked on several threads and a verdict may depend on nothing but the rule.
namespace tc::rules {
namespace {

constexpr std::uint64_t kSeed = 1;
constexpr int kInputsPerVariable = 200;

}  // namespace

int usual_input_count(const RuleInstance& instance) {
  return kInputsPerVariable * std::max(2, static_cast<int>(instance.variables.size()));
}

PropertyTest test_instance(const RuleInstance& instance, Match match, int input_count) {
  const TestPoints points(instance);
  rc::Random random(kSeed);
  Dice dice(random);
  PropertyTest test;
  for (int i = 0; i < input_count && !test.counterexample; ++i) {
    const Point point = points.draw(dice, i % (kFullSize + 1));
    const Comparison comparison = compare_sides(instance, point, match);
    test.met_condition |= comparison != Comparison::ConditionFails;
    if (comparison == Comparison::Agree) ++test.passed;
    if (comparison == Comparison::Differ) test.counterexample = shrink(instance, match, point);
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
  const auto still_fails = [&](const Point& smaller) { return compare_sides(instance, smaller, match) == original; };
  return rc::shrinkable::findLocalMin(rc::shrinkable::shrinkRecur(std::move(point), shrinks), still_fails).first;
}

}  // namespace tc::rules
