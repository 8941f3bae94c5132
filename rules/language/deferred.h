#pragma once

#include <vector>

#include <tc/rules/rule.h>

namespace tc::rules {

/// Acts like `compile_rules(parse_rules(sources))`, but types and compiles a rule only when the optimizer first meets
/// the operator that it starts with. So the files must be known to load, hold no `include` or `function`, and indent
/// all but the first line of each rule.
RuleSet defer_rules(std::vector<Source> sources);

}  // namespace tc::rules
