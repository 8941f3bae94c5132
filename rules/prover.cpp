#include <tc/rules/prover.h>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include <tc/ir/eval/operations.h>
#include <tc/ir/smt/theorem.h>
#include <tc/rules/properties.h>

namespace tc {
namespace {

/// How many times the usual number of inputs are tried once Z3 has failed.
constexpr int kLongerSearch = 50;

class InstanceProver {
 public:
  InstanceProver(smt::TheoremProver& z3, const RuleInstance& instance, bool fast_math)
      : z3_(z3), instance_(instance), fast_math_(fast_math), match_(rules::match_for(fast_math)) {
    if (instance.condition) premises_.push_back(instance.condition);
  }

  // The tests come first because they find most faults sooner than Z3, and because they check each proof from outside.
  RuleProof check() && {
    test_ = rules::test_instance(instance_, match_, rules::usual_input_count(instance_));
    RuleProof proof = test_.counterexample ? refuted(*test_.counterexample) : prove();
    proof.inputs_passed = test_.passed;
    return proof;
  }

 private:
  RuleProof prove() {
    if (!test_.met_condition && !solve_condition()) return {RuleVerdict::NeverApplies, "its condition can never hold"};
    const std::string failed_lemma = assume_lemmas();
    const smt::Finding finding = decide(instance_.left, instance_.right);
    if (finding.verdict == Verdict::Proved && failed_lemma.empty()) {
      if (test_.met_condition) return {RuleVerdict::Proved};
      return {RuleVerdict::NeverApplies, "neither the tests nor Z3 found an input that meets its condition"};
    }
    if (const auto point = counterexample(finding)) return refuted(*point);
    return {RuleVerdict::Undecided, failed_lemma.empty() ? why_undecided(finding) : failed_lemma};
  }

  smt::Finding decide(Expr left, Expr right = {}) {
    return z3_.decide({premises_, left, right, instance_.variables, instance_.constants, fast_math_});
  }

  /// Asks Z3 for an input that meets the condition, and tests it. False if there can be none.
  bool solve_condition() {
    Context context;
    const smt::Finding finding = decide(context.boolean(false));
    if (const auto point = model_of(finding)) {
      const rules::Comparison comparison = rules::compare_sides(instance_, *point, match_);
      // A real number that meets the condition may be no float.
      test_.met_condition = comparison != rules::Comparison::ConditionFails || (fast_math_ && finding.is_exact);
      if (comparison == rules::Comparison::Agree) ++test_.passed;
    }
    return finding.verdict != Verdict::Proved;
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

  std::optional<rules::Point> model_of(const smt::Finding& finding) const {
    if (finding.verdict != Verdict::Refuted || finding.values.size() != instance_.variables.size()) return std::nullopt;
    rules::Point point;
    for (std::size_t i = 0; i < finding.values.size(); ++i) {
      const Type type = instance_.variables[i].type();
      point.push_back(convert(finding.values[i], type).value_or(finding.values[i]));
    }
    return point;
  }

  std::optional<rules::Point> counterexample(const smt::Finding& finding) const {
    if (finding.verdict == Verdict::Proved) return std::nullopt;
    if (auto point = model_of(finding)) {
      const auto differs = [&](rules::Match match) {
        return rules::compare_sides(instance_, *point, match) == rules::Comparison::Differ;
      };
      if (differs(match_)) return rules::shrink(instance_, match_, *point);
      // The rule is false over the reals, if by less than the tolerance.
      if (finding.is_exact && differs(rules::Match::SameBits)) return point;
    }
    return rules::test_instance(instance_, match_, kLongerSearch * rules::usual_input_count(instance_)).counterexample;
  }

  RuleProof refuted(const rules::Point& point) const {
    return {RuleVerdict::Refuted, rules::describe_counterexample(instance_, point)};
  }

  std::string why_undecided(const smt::Finding& finding) const {
    if (test_.inexact_difference) {
      return "it rests on an inexact function; under this machine's math library, " +
             rules::describe_counterexample(instance_, *test_.inexact_difference);
    }
    if (finding.verdict == Verdict::Refuted) {
      return "Z3 finds the sides unequal where the evaluator does not; it may rest on an inexact function, an "
             "undefined result or an integer beyond 64 bits";
    }
    return "Z3 ran out of work; a 'have' line may help";
  }

  smt::TheoremProver& z3_;
  const RuleInstance& instance_;
  bool fast_math_;
  rules::Match match_;
  std::vector<Expr> premises_;
  rules::PropertyTest test_;
};

std::string_view verdict_name(RuleVerdict verdict) {
  if (verdict == RuleVerdict::Proved) return "proved";
  if (verdict == RuleVerdict::Refuted) return "counterexample";
  return verdict == RuleVerdict::NeverApplies ? "never applies" : "undecided";
}

}  // namespace

RuleProof prove_rule(const Rule& rule) {
  smt::TheoremProver z3;
  RuleProof result{RuleVerdict::NeverApplies};
  std::int64_t inputs_passed = 0;
  for (const RuleInstance& instance : rule.instances) {
    if (rules::is_covered_by_others(instance)) continue;
    RuleProof proof = InstanceProver(z3, instance, rule.fast_math).check();
    inputs_passed += proof.inputs_passed;
    if (proof.verdict == RuleVerdict::NeverApplies) {
      if (result.verdict == RuleVerdict::NeverApplies) result = std::move(proof);
      continue;
    }
    proof.detail = rules::with_label(instance, proof.detail);
    if (proof.verdict == RuleVerdict::Refuted) return {proof.verdict, proof.detail};
    if (result.verdict != RuleVerdict::Undecided) result = std::move(proof);
  }
  result.inputs_passed = inputs_passed;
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

std::string summarize(const std::vector<RuleProof>& proofs) {
  std::string counts;
  const auto add = [&](std::ptrdiff_t count, std::string_view what) {
    if (count > 0) counts += fmt::format("{} {} {}", counts.empty() ? ":" : ",", count, what);
  };
  const auto with = [&](RuleVerdict verdict) { return std::ranges::count(proofs, verdict, &RuleProof::verdict); };
  add(with(RuleVerdict::Proved), "proved");
  add(with(RuleVerdict::Refuted), "refuted");
  add(with(RuleVerdict::NeverApplies), "never applying");
  add(with(RuleVerdict::Undecided), "undecided");
  std::int64_t inputs = 0;
  for (const RuleProof& proof : proofs) inputs += proof.inputs_passed;
  add(std::ranges::count_if(proofs, [](const RuleProof& proof) { return proof.inputs_passed > 0; }),
      fmt::format("tested on {} input{}", inputs, inputs == 1 ? "" : "s"));
  return fmt::format("{} rule{}{}", proofs.size(), proofs.size() == 1 ? "" : "s", counts);
}

}  // namespace tc
