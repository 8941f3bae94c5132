#include <tc/rules/admission.h>

#include <mutex>
#include <set>
#include <thread>
#include <unordered_set>

#include <tc/egraph/parallel.h>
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
  const std::unordered_set<std::string> builtin = builtin_statements();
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

RuleProof prove_and_remember(const Rule& rule, const ProofCache& cache) {
  using enum ProofCache::Outcome;
  if (const bool is_limited = cache.contains(rule, ProvedAtFiniteWidth); is_limited || cache.contains(rule)) {
    if (std::optional<RuleProof> proof = retest_rule(rule, is_limited)) return std::move(*proof);
  }
  RuleProof proof = prove_rule(rule);
  if (proof.is_at_finite_width || is_true(proof))
    cache.add(rule, proof.is_at_finite_width ? ProvedAtFiniteWidth : Proved);
  if (is_taken_on_trust(rule, proof)) cache.add(rule, Undecided);
  return proof;
}

}  // namespace

std::vector<RuleProof> prove_and_remember(const std::vector<Rule>& rules, const ProofCache& cache,
                                          const ProofListener& listener) {
  std::vector<RuleProof> proofs(rules.size());
  std::mutex mutex;
  std::set<std::size_t> running;
  std::size_t done = 0;
  // The oldest is the one that is being waited for.
  const auto toggle = [&](std::size_t i) {
    const std::scoped_lock lock(mutex);
    if (!running.insert(i).second) done += running.erase(i);
    if (listener && !running.empty()) listener(rules[*running.begin()], done, rules.size());
  };
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), rules.size());
  egraph::run_on_threads(threads, rules.size(), [&](std::size_t /*worker*/, std::size_t i) {
    toggle(i);
    proofs[i] = prove_and_remember(rules[i], cache);
    toggle(i);
  });
  return proofs;
}

Admission require_proofs(const std::vector<Rule>& rules, const ProofCache& cache, const ProofListener& listener) {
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

  const std::vector<RuleProof> proofs = prove_and_remember(open, cache, listener);
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (!is_true(proofs[i]) && !is_taken_on_trust(open[i], proofs[i])) refuse(open[i], proofs[i]);
    if (proofs[i].is_at_finite_width) admission.of_finite_width.push_back(open[i].name);
  }
  return admission;
}

RuleSet load_proved_rules(const RuleChoice& choice, const ProofCache& cache) {
  return load_proved_rules(choice, cache, {});
}

RuleSet load_proved_rules(const RuleChoice& choice, const ProofCache& cache, const ProofListener& listener) {
  if (choice.files.empty() && choice.disabled.empty()) return load_rules({}, choice.builtin);
  ChosenRules chosen = choose_rules(choice);
  for (const std::string& name : require_proofs(chosen.own, cache, listener).of_finite_width)
    rules::limit_width(chosen.all, name);
  return compile_rules(chosen.all);
}

}  // namespace tc
