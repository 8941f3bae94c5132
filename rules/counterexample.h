#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/rules/rule.h>

// Runs a rule in the evaluator, under the total meaning. Z3 has no part in it.
namespace tc::rules {

/// A value for each of an instance's variables, in their order.
using Point = std::vector<Value>;

/// Whether the condition holds at `point`, and both sides have a value, and the two differ.
bool is_counterexample(const RuleInstance& instance, const Point& point);

struct Sampling {
  std::optional<Point> counterexample;
  bool met_condition = false;
};

/// Tries `count` points, always the same ones, drawn from small numbers and from the edges of each type.
Sampling sample(const RuleInstance& instance, int count);

/// A counterexample in which no one value can be swapped for a plainer one.
Point shrink(const RuleInstance& instance, Point counterexample);

/// `x = 1, y = 0: the left side is 0 and the right side is 1`
std::string describe_counterexample(const RuleInstance& instance, const Point& counterexample);

}  // namespace tc::rules
