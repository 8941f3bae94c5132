#pragma once

#include <vector>

#include <tc/rules/proof/lint.h>
#include <tc/rules/prover.h>

namespace tc {

/// A warning for each part of the condition of `rule` without which it is proved as well as in `proof`. All of them can
/// go together. A part stays if an `example not` breaks it, since the author then means it as a limit.
std::vector<LintFinding> find_needless_conditions(const Rule& rule, const RuleProof& proof);

}  // namespace tc
