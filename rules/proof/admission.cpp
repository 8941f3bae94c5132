#include <tc/rules/admission.h>

#include <unordered_set>

#include <tc/rules/language/statement.h>
#include <tc/rules/proof/width_limit.h>
#include <tc/rules/prover.h>

namespace tc {
namespace {

/// A rule that never applies is a mistake, which check-rules reports, but it is true.
bool is_true(const RuleProof& proof) {
  return proof.verdict == RuleVerdict::Proved || proof.verdict == RuleVerdict::NeverApplies;
}

bool is_taken_on_trust(const Rule& rule, const RuleProof& proof) {
  return rule.trusted && proof.verdict == RuleVerdict::Undecided;
}

/// The tests of the build that embeds the built-in rules prove them, for integers of any size.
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

Admission require_proofs(const std::vector<Rule>& rules, const ProofCache& cache) {
  Admission admission;
  std::vector<Rule> open;
  for (const Rule& rule : rules) {
    if (cache.contains(rule, ProofCache::Outcome::ProvedAtFiniteWidth)) {
      admission.of_finite_width.push_back(rule.name);
    } else if (!cache.contains(rule) && !(rule.trusted && cache.contains(rule, ProofCache::Outcome::Undecided))) {
      open.push_back(rule);
    }
  }
  if (!open.empty()) drop_builtin_statements(open);
  admission.examined = open.size();

  const std::vector<RuleProof> proofs = prove_rules(open);
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (proofs[i].is_at_finite_width) {
      admission.of_finite_width.push_back(open[i].name);
      cache.add(open[i], ProofCache::Outcome::ProvedAtFiniteWidth);
    } else if (is_true(proofs[i])) {
      cache.add(open[i]);
    }
    if (is_taken_on_trust(open[i], proofs[i])) cache.add(open[i], ProofCache::Outcome::Undecided);
  }
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (!is_true(proofs[i]) && !is_taken_on_trust(open[i], proofs[i])) refuse(open[i], proofs[i]);
  }
  return admission;
}

RuleSet load_proved_rules(const RuleChoice& choice, const ProofCache& cache) {
  if (choice.files.empty() && choice.disabled.empty()) return load_rules({}, choice.builtin);
  ChosenRules chosen = choose_rules(choice);
  for (const std::string& name : require_proofs(chosen.own, cache).of_finite_width)
    rules::limit_width(chosen.all, name);
  return compile_rules(chosen.all);
}

}  // namespace tc
