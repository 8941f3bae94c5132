#pragma once

#include <string>
#include <vector>

#include <tc/rules/builtin.h>
#include <tc/rules/proof/proof_cache.h>

namespace tc {

struct Admission {
  /// How many rules had to be examined.
  std::size_t examined = 0;
  /// The names of those whose proof is at a finite width.
  std::vector<std::string> of_finite_width;
};

/// Throws a located Error for the first of `rules` that is refuted, or undecided and not `trusted`. It passes over
/// those that say the same as a built-in rule, or that `cache` shows to pass; if that is all of them, Z3 is not
/// started.
Admission require_proofs(const std::vector<Rule>& rules, const ProofCache& cache);

/// The rules that `choice` asks for, once those from its files have passed `require_proofs`. Throws Error.
TC_EXPORT RuleSet load_proved_rules(const RuleChoice& choice, const ProofCache& cache);

}  // namespace tc
