#pragma once

#include <vector>

#include <tc/ir/eval/sampler.h>
#include <tc/rules/proof/counterexample.h>

// Makes inputs for one instance of a rule, from its text. Chance alone seldom meets a condition such as `m == k * d`,
// so a point is drawn and then repaired: each part of the condition that fails is solved for one of its variables.
namespace tc::rules {

/// How often a point that fails the condition is repaired.
inline constexpr int kRepairRounds = 8;

/// Each distinct part of the two sides and the condition.
std::vector<Expr> parts_of_equation(const RuleInstance& instance);

/// A point that meets the condition, unless the repair fails. Half of them are first moved to where one of the rule's
/// `comparisons` is about to change its outcome.
Valuation draw_point(const RuleInstance& instance, Operands comparisons, Sampler& sampler, int size);

/// Z3's `values` for the variables of `instance`. Empty unless there is one for each.
std::optional<Valuation> point_of(const RuleInstance& instance, const std::vector<Value>& values);

/// Points that are easier to read than `point`. Each has one plainer value, and the repairs that this calls for.
std::vector<Valuation> plainer_points(const RuleInstance& instance, const Valuation& point, Sampler sampler);

}  // namespace tc::rules
