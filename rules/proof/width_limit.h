#pragma once

#include <vector>

#include <tc/rules/rule.h>

// A proof in bit-vectors covers only integers of so many bits, while a term in the graph may have any number.
namespace tc::rules {

/// The predicate that each `int` variable of `instance` fits the narrowest such proof. Null if all are constants, which
/// always do.
Expr variables_fit(Context& context, const RuleInstance& instance);

/// Adds `variables_fit` to the condition of the rule called `name`, if `rules` has one.
void limit_width(std::vector<Rule>& rules, const std::string& name);

}  // namespace tc::rules
