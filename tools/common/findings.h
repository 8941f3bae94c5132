#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/smt/verify/verify.h>
#include <tc/rules/proof/lint.h>
#include <tc/rules/prover.h>

// What a user is told about proofs.
namespace tc {

/// The warning for a claim that `is_never_defined`.
inline constexpr std::string_view kNeverDefined =
    "no values meet the assumptions and make the expression defined, so any claim about it holds";

/// The values and the outcome, on one line.
std::string describe(const Counterexample& counterexample);

/// The two expressions, each on an indented line of its own.
std::string list_sides(const Counterexample& counterexample);

/// Throws Error at a counterexample, and else returns a line for each place in `source` that is undecided. `option` is
/// how the user asked for the check.
std::vector<std::string> accept_verification(const Verification& verification, const Source& source,
                                             std::string_view option);

/// `lint_rules` without the refuted rules, as anything might follow from one, and `find_needless_conditions`.
std::vector<LintFinding> lint_unrefuted(const std::vector<Rule>& rules, const std::vector<RuleProof>& proofs,
                                        std::vector<Rule> all);

}  // namespace tc
