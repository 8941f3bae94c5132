#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tc/rules/rule.h>

namespace tc {

enum class RuleVerdict : std::uint8_t {
  Proved,
  /// The evaluator gives the two sides different values where the condition holds.
  Refuted,
  /// The condition can never hold, so the rule can never fire. This is a fault in the rule.
  NeverApplies,
  Undecided,
};

struct RuleProof {
  RuleVerdict verdict = RuleVerdict::Undecided;
  /// One line: the types and operators at fault, and the counterexample or the reason. Empty for a full proof.
  std::string detail;
  /// The inputs on which the property tests found the condition true and the sides equal. 0 for a refuted rule.
  std::int64_t inputs_passed = 0;
  /// The rule is shown true only for `int` values of up to 72 bits. Once loaded, it fires only on terms known to fit.
  bool is_at_finite_width = false;
  /// What Z3 took, in its own units.
  std::int64_t work = 0;
};

/// Property-tests each instance of `rule`, and proves it as an equality in the total meaning; for a `fast_math` rule,
/// over the reals. The answer depends on nothing but the rule.
TC_EXPORT RuleProof prove_rule(const Rule& rule);

/// `prove_rule` with one of so many equal shares of its work.
RuleProof prove_rule_with_share(const Rule& rule, std::int64_t shares);

/// What `prove_rule` gives for a rule that it is known to prove, from the property tests alone. Empty if those do not
/// tell, as when no test meets the condition.
std::optional<RuleProof> retest_rule(const Rule& rule, bool is_at_finite_width);

/// The proofs of `rules`, in order. `threads` 0 means one for each core.
TC_EXPORT std::vector<RuleProof> prove_rules(const std::vector<Rule>& rules, unsigned threads = 0);

/// `file:line:column: name: proved`, or the same with `counterexample`, `never applies` or `undecided` and the detail.
TC_EXPORT std::string describe(const Rule& rule, const RuleProof& proof);

/// `3 rules: 2 proved, 1 refuted, 2 tested on 800 inputs`
std::string summarize(const std::vector<RuleProof>& proofs);

}  // namespace tc
