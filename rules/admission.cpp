#include <tc/rules/admission.h>

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include <tc/rules/prover.h>
#include <tc/rules/statement.h>

namespace tc {
namespace {

/// A rule that never applies is a mistake, which check-rules reports, but it is true.
bool is_true(const RuleProof& proof) {
  return proof.verdict == RuleVerdict::Proved || proof.verdict == RuleVerdict::NeverApplies;
}

bool is_taken_on_trust(const Rule& rule, const RuleProof& proof) {
  return rule.trusted && proof.verdict == RuleVerdict::Undecided;
}

bool passed_before(const Rule& rule, const ProofCache& cache) {
  return cache.contains(rule) || (rule.trusted && cache.contains(rule, ProofCache::Outcome::Undecided));
}

/// The built-in rules are proved by the tests of the build that embeds them.
void drop_builtin_statements(std::vector<Rule>& rules) {
  std::unordered_set<std::string> builtin;
  for (const Rule& rule : parse_rules(builtin_rule_files())) builtin.insert(rules::statement_of(rule));
  std::erase_if(rules, [&](const Rule& rule) { return builtin.contains(rules::statement_of(rule)); });
}

[[noreturn]] void refuse(const Rule& rule, const RuleProof& proof) {
  const std::string cause =
      "rule '" + rule.name + "' is " +
      (proof.verdict == RuleVerdict::Refuted
           ? "refuted by a counterexample: " + proof.detail
           : "undecided: " + proof.detail + "; to use it without a proof, write 'trusted rule " + rule.name + "'");
  throw Error(cause, rule.location, rule.source ? *rule.source : Source{rule.file, ""});
}

}  // namespace

std::size_t require_proofs(const std::vector<Rule>& rules, const ProofCache& cache) {
  std::vector<Rule> open;
  std::ranges::copy_if(rules, std::back_inserter(open), [&](const Rule& rule) { return !passed_before(rule, cache); });
  if (!open.empty()) drop_builtin_statements(open);
  if (open.empty()) return 0;

  const std::vector<RuleProof> proofs = prove_rules(open);
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (is_true(proofs[i])) cache.add(open[i]);
    if (is_taken_on_trust(open[i], proofs[i])) cache.add(open[i], ProofCache::Outcome::Undecided);
  }
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (!is_true(proofs[i]) && !is_taken_on_trust(open[i], proofs[i])) refuse(open[i], proofs[i]);
  }
  return open.size();
}

RuleSet load_proved_rules(const RuleChoice& choice, const ProofCache& cache) {
  if (choice.files.empty() && choice.disabled.empty()) return load_rules({}, choice.builtin);
  ChosenRules chosen = choose_rules(choice);
  require_proofs(chosen.own, cache);
  return compile_rules(chosen.all);
}

}  // namespace tc
