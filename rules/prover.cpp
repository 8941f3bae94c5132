#include <tc/rules/prover.h>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include <tc/ir/eval/operations.h>
#include <tc/ir/smt/theorem.h>
#include <tc/rules/counterexample.h>

namespace tc {
namespace {

// Sampling comes first because it finds most faults sooner than Z3, and because it checks every proof from outside.
constexpr int kSamplesBeforeProof = 500;
constexpr int kSamplesAfterFailure = 100'000;

/// The instance for undeclared loads needs no proof of its own: whatever type they have, another instance covers it.
bool is_covered_by_others(const RuleInstance& instance) {
  return std::ranges::any_of(instance.variables, [](Expr variable) { return !is_known(variable.type()); });
}

class InstanceProver {
 public:
  InstanceProver(smt::TheoremProver& z3, const RuleInstance& instance, bool fast_math)
      : z3_(z3), instance_(instance), fast_math_(fast_math) {
    if (instance.condition) premises_.push_back(instance.condition);
  }

  RuleProof prove() && {
    // Under fast math the two sides may round differently, so only a model over the reals counts against the rule.
    const rules::Sampling sampling = rules::sample(instance_, kSamplesBeforeProof);
    if (sampling.counterexample && !fast_math_) return refuted(*sampling.counterexample);
    if (!sampling.met_condition && condition_is_impossible()) return {RuleVerdict::NeverApplies};

    const std::string failed_lemma = assume_lemmas();
    const smt::Finding finding = decide(instance_.left, instance_.right);
    if (finding.verdict == Verdict::Proved && failed_lemma.empty()) return {RuleVerdict::Proved};
    if (const auto point = counterexample(finding)) return refuted(*point);
    if (!failed_lemma.empty()) return {RuleVerdict::Undecided, failed_lemma};
    if (finding.verdict == Verdict::Refuted) {
      return {RuleVerdict::Undecided,
              "Z3 has a counterexample that the evaluator does not reproduce; it may rest on an inexact function, an "
              "undefined result or an integer beyond 64 bits"};
    }
    return {RuleVerdict::Undecided, "Z3 found neither a proof nor a counterexample; a 'have' line may help"};
  }

 private:
  smt::Finding decide(Expr left, Expr right = {}) {
    return z3_.decide({premises_, left, right, instance_.variables, instance_.constants, fast_math_});
  }

  bool condition_is_impossible() {
    Context context;
    return decide(context.boolean(false)).verdict == Verdict::Proved;
  }

  /// Adds each lemma to the premises once it is proved. Says why, if one is not.
  std::string assume_lemmas() {
    for (std::size_t i = 0; i < instance_.lemmas.size(); ++i) {
      const Verdict verdict = decide(instance_.lemmas[i]).verdict;
      if (verdict != Verdict::Proved) {
        return fmt::format("'have' number {} {}", i + 1,
                           verdict == Verdict::Refuted ? "does not follow" : "is not proved");
      }
      premises_.push_back(instance_.lemmas[i]);
    }
    return {};
  }

  std::optional<rules::Point> counterexample(const smt::Finding& finding) const {
    if (finding.verdict == Verdict::Proved) return std::nullopt;
    const bool has_model = finding.values.size() == instance_.variables.size() && finding.verdict == Verdict::Refuted;
    if (has_model && (finding.is_exact || !fast_math_)) {
      rules::Point point;
      for (std::size_t i = 0; i < finding.values.size(); ++i) {
        point.push_back(convert(finding.values[i], instance_.variables[i].type()).value_or(finding.values[i]));
      }
      if (rules::is_counterexample(instance_, point)) return point;
    }
    return fast_math_ ? std::nullopt : rules::sample(instance_, kSamplesAfterFailure).counterexample;
  }

  RuleProof refuted(const rules::Point& point) const {
    return {RuleVerdict::Refuted,
            rules::describe_counterexample(instance_, fast_math_ ? point : rules::shrink(instance_, point))};
  }

  smt::TheoremProver& z3_;
  const RuleInstance& instance_;
  bool fast_math_;
  std::vector<Expr> premises_;
};

std::string_view verdict_name(RuleVerdict verdict) {
  if (verdict == RuleVerdict::Proved) return "proved";
  if (verdict == RuleVerdict::Refuted) return "counterexample";
  return verdict == RuleVerdict::NeverApplies ? "never applies" : "undecided";
}

}  // namespace

RuleProof prove_rule(const Rule& rule) {
  smt::TheoremProver z3;
  RuleProof result{RuleVerdict::NeverApplies, "its condition can never hold"};
  for (const RuleInstance& instance : rule.instances) {
    if (is_covered_by_others(instance)) continue;
    RuleProof proof = InstanceProver(z3, instance, rule.fast_math).prove();
    if (proof.verdict == RuleVerdict::NeverApplies) continue;
    if (!proof.detail.empty() && !instance.label.empty()) proof.detail = "with " + instance.label + ": " + proof.detail;
    if (proof.verdict == RuleVerdict::Refuted) return proof;
    if (result.verdict != RuleVerdict::Undecided) result = std::move(proof);
  }
  return result;
}

std::vector<RuleProof> prove_rules(const std::vector<Rule>& rules, unsigned threads) {
  if (threads == 0) threads = std::thread::hardware_concurrency();
  std::vector<RuleProof> proofs(rules.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < rules.size(); i = next++) proofs[i] = prove_rule(rules[i]);
  };
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < std::min<std::size_t>(threads, rules.size()); ++i) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& other : others) other.get();
  return proofs;
}

std::string describe(const Rule& rule, const RuleProof& proof) {
  return fmt::format("{}:{}:{}: {}: {}{}{}", rule.file, rule.location.line, rule.location.column, rule.name,
                     verdict_name(proof.verdict), proof.detail.empty() ? "" : ": ", proof.detail);
}

}  // namespace tc
