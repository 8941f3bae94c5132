#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tc/rules/builtin.h>
#include <tc/rules/proof/proof_cache.h>
#include <tc/rules/prover.h>

namespace tc {

/// Hears of a rule whose proof is under way, and how many proofs are done. It is called from one thread at a time.
using ProofListener = std::function<void(const Rule& rule, std::size_t done, std::size_t total)>;

/// Like `prove_rules`, but Z3 is spared what `cache` shows to be proved, and the cache learns each new outcome.
std::vector<RuleProof> prove_and_remember(const std::vector<Rule>& rules, const ProofCache& cache,
                                          const ProofListener& listener = {});

struct Admission {
  /// How many rules had to be examined.
  std::size_t examined = 0;
  /// The names of those whose proof is at a finite width.
  std::vector<std::string> of_finite_width;
};

/// Throws a located Error for the first of `rules` that is refuted, or undecided and not `trusted`. It passes over
/// those that say the same as a built-in rule, or that `cache` shows to pass; if that is all of them, Z3 is not
/// started.
Admission require_proofs(const std::vector<Rule>& rules, const ProofCache& cache, const ProofListener& listener = {});

/// The rules that `choice` asks for, once those from its files have passed `require_proofs`. Throws Error.
TC_EXPORT RuleSet load_proved_rules(const RuleChoice& choice, const ProofCache& cache);
RuleSet load_proved_rules(const RuleChoice& choice, const ProofCache& cache, const ProofListener& listener);

}  // namespace tc
