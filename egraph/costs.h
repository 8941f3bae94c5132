#pragma once

#include <memory>

#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>
#include <tc/ir/error.h>

namespace tc {

/// Reads a cost file, for Options::costs. It may name the functions that `rules` define. docs/optimizations.md
/// describes the format. Throws Error.
TC_EXPORT std::shared_ptr<const Costs> parse_costs(const Source& source, const RuleSet& rules = {});

}  // namespace tc
