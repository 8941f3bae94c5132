#pragma once

#include <string>

#include <tc/egraph/rule_set.h>
#include <tc/tools/tc-rewrite/request.h>

namespace tc::cli {

/// The first rewrite with that name, or null.
const Rewrite* find_rule(const RuleSet& rules, const std::string& name);

/// A line that says which option left out the rule of `--why-not`. Throws UsageError if there is no such rule at all.
std::string explain_missing_rule(const std::string& name, const Request& request);

}  // namespace tc::cli
