#pragma once

#include <vector>

#include <tc/rules/language/rule_syntax.h>
#include <tc/rules/rule.h>

// Both take a rule that has passed `check_rule`, and throw Error.
namespace tc::rules {

/// The rule at each choice of types and operators.
std::vector<RuleInstance> instantiate(Context& context, const Source& source, const RuleSyntax& rule);

RuleExample type_example(Context& context, const Source& source, const RuleSyntax& rule, const ExampleSyntax& example);

}  // namespace tc::rules
