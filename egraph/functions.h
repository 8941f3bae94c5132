#pragma once

#include <tc/egraph/rule_set.h>
#include <tc/ir/text/parser.h>

namespace tc {

/// Lets the texts that are read with `declarations` call the functions that the files of `rules` define.
TC_EXPORT void declare_functions(const RuleSet& rules, Declarations& declarations);

}  // namespace tc
