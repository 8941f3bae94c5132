#pragma once

#include <optional>
#include <vector>

#include <tc/rules/proof/counterexample.h>
#include <tc/rules/proof/test_values.h>

namespace tc::rules {

/// How often a point that fails the condition is repaired.
inline constexpr int kRepairRounds = 8;

/// Makes inputs for one instance of a rule, from its text. Chance alone seldom meets a condition such as `m == k * d`,
/// so a point is drawn and then repaired: each part of the condition that fails is solved for one of its variables.
class TestPoints {
 public:
  explicit TestPoints(const RuleInstance& instance);

  /// A point that meets the condition, unless the repair fails. Half of them are first moved to where one of the
  /// rule's comparisons is about to change its outcome.
  Point draw(RandomSource& random, int size) const;

  /// Points that are easier to read than `point`. Each has one plainer value, and the repairs that this calls for.
  std::vector<Point> plainer_than(const Point& point, RandomSource& random) const;

 private:
  double weight(const Point& point) const;

  const RuleInstance& instance_;
  /// For each variable.
  std::vector<TestValues> values_;
  std::vector<Expr> comparisons_;
};

}  // namespace tc::rules
