#pragma once

#include <vector>

#include <tc/rules/synthesis/costs.h>
#include <tc/rules/synthesis/judge.h>

namespace tc::synthesis {

/// `rule` has `const` variables on its left side, and still the numbers of `examples` on its right. Returns right sides
/// in which those numbers are computed from the variables, the most promising first. If the rule has a condition, only
/// what happens under it counts.
std::vector<Expr> right_sides_over_constants(Context& context, const RuleInstance& rule,
                                             std::span<const Valuation> examples, TermCosts& costs, Judge& judge);

}  // namespace tc::synthesis
