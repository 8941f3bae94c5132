// Each instance of a rule is property-tested, and then goes to Z3 in the first theory that suits it:
//  - Unbounded integers. A division becomes a quotient with a bounded remainder and a product a symbol of its own, and
//    lemmas about products are added until the linear problem has no model. Wrapping types are wrapped, and bit
//    operators get laws.
//  - Bit-vectors and IEEE arithmetic. An `int` variable has 8 bits more than all the literals together, and at least
//    72; the vectors have enough more that nothing wraps. Over 512 bits, or with huge multipliers, it is not tried.
//  - For `fast_math`, the reals. Above degree 4 the sides are multiplied out over a common denominator.

#include <tc/rules/prover.h>

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include <tc/egraph/parallel.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/smt/theorem.h>
#include <tc/rules/proof/properties.h>
#include <tc/rules/proof/width_limit.h>

namespace tc {
namespace {

/// How many times the usual number of inputs are tried once Z3 has failed.
constexpr int kLongerSearch = 50;

// The work that one rule may take, with all its instances and lemmas: in the evaluator's operations for the usual tests
// and again for the longer ones, and in Z3's units.
constexpr std::int64_t kTestWork = 30'000'000;
constexpr std::int64_t kProofWork = 36'000'000;

/// What the instances of a rule share.
struct SharedWork {
  smt::TheoremProver z3;
  std::int64_t proof_work_left;
  std::int64_t test_work_each;
  /// Only the first undecided instance is reported, and the rest matter only if they are false.
  bool has_undecided = false;
};

class InstanceProver {
 public:
  InstanceProver(SharedWork& shared, const RuleInstance& instance, const Rule& rule)
      : shared_(shared), instance_(instance), rule_(rule), match_(rules::match_for(rule.fast_math)) {
    if (instance.condition) facts_.push_back(instance.condition);
  }

  // The tests come first because they find most faults sooner than Z3, and because they check each proof from outside.
  RuleProof check() && {
    test_ = test(1);
    RuleProof proof = test_.counterexample ? refuted(*test_.counterexample) : prove();
    proof.inputs_passed = test_.passed;
    proof.is_at_finite_width = is_at_finite_width_;
    return proof;
  }

 private:
  rules::PropertyTest test(std::int64_t length) const {
    const std::int64_t affordable = shared_.test_work_each / rules::work_per_input(instance_, match_);
    const std::int64_t count = std::min(length * rules::usual_input_count(instance_), affordable);
    if (!rule_.fast_math || !rule_.two_way) return rules::test_instance(instance_, match_, static_cast<int>(count));
    // Over the reals, one direction may give a value to what had none. The other then takes it away.
    RuleInstance reversed = instance_;
    std::swap(reversed.left, reversed.right);
    const auto each = static_cast<int>(std::min(count, affordable / 2));
    rules::PropertyTest result = rules::test_instance(instance_, match_, each);
    if (!result.counterexample) result.counterexample = rules::test_instance(reversed, match_, each).counterexample;
    return result;
  }

  RuleProof prove() {
    if (!test_.met_condition && !solve_condition()) return {RuleVerdict::NeverApplies, "its condition can never hold"};
    const std::string failed_lemma = assume_lemmas();
    const smt::Finding finding = decide(instance_.left, instance_.right);
    if (finding.verdict == Verdict::Proved && failed_lemma.empty()) {
      if (test_.met_condition) return {RuleVerdict::Proved};
      return {RuleVerdict::NeverApplies, "neither the tests nor Z3 found an input that meets its condition"};
    }
    if (const auto point = counterexample(finding)) return refuted(*point);
    if (shared_.has_undecided) return {RuleVerdict::Undecided};
    return {RuleVerdict::Undecided, failed_lemma.empty() ? why_undecided(finding) : failed_lemma};
  }

  smt::Finding decide(Expr left, Expr right = {}) {
    const smt::Theorem theorem{facts_, left, right, instance_.variables, instance_.constants, rule_.fast_math};
    smt::Finding finding = shared_.z3.decide(theorem, shared_.proof_work_left);
    if (finding.is_at_finite_width && !is_at_finite_width_) is_at_finite_width_ = !condition_bounds_variables();
    return finding;
  }

  bool condition_bounds_variables() {
    constexpr unsigned kLittleWork = 20'000;
    Context context;
    const Expr fit = rules::variables_fit(context, instance_);
    if (!fit || facts_.empty()) return !fit;
    const smt::Finding finding = shared_.z3.attempt({facts_, fit}, {smt::Method::Lemmas, kLittleWork});
    shared_.proof_work_left -= finding.work;
    return finding.verdict == Verdict::Proved;
  }

  /// Asks Z3 for an input that meets the condition, and tests it. False if there can be none.
  bool solve_condition() {
    Context context;
    const smt::Finding finding = decide(context.boolean(false));
    if (const auto point = model_of(finding)) {
      const rules::Comparison comparison = rules::compare_sides(instance_, *point, match_);
      // A real number that meets the condition may be no float.
      test_.met_condition = comparison != rules::Comparison::ConditionFails || (rule_.fast_math && finding.is_exact);
      if (comparison == rules::Comparison::Agree) ++test_.passed;
    }
    return finding.verdict != Verdict::Proved;
  }

  /// Adds each lemma to the facts once it is proved. Says why, if one is not.
  std::string assume_lemmas() {
    for (std::size_t i = 0; i < instance_.lemmas.size(); ++i) {
      const Verdict verdict = decide(instance_.lemmas[i]).verdict;
      if (verdict != Verdict::Proved) {
        return fmt::format("'have' number {} {}", i + 1,
                           verdict == Verdict::Refuted ? "does not follow" : "is not proved");
      }
      facts_.push_back(instance_.lemmas[i]);
    }
    return {};
  }

  std::optional<Valuation> model_of(const smt::Finding& finding) const {
    if (finding.verdict != Verdict::Refuted || finding.values.size() != instance_.variables.size()) return std::nullopt;
    Valuation point;
    for (std::size_t i = 0; i < finding.values.size(); ++i) {
      const Expr variable = instance_.variables[i];
      point.emplace(variable.text(), convert(finding.values[i], variable.type()).value_or(finding.values[i]));
    }
    return point;
  }

  std::optional<Valuation> counterexample(const smt::Finding& finding) const {
    if (finding.verdict == Verdict::Proved) return std::nullopt;
    if (auto point = model_of(finding)) {
      const auto differs = [&](rules::Match match) {
        return rules::compare_sides(instance_, *point, match) == rules::Comparison::Differ;
      };
      if (differs(match_)) return rules::shrink(instance_, match_, *point);
      // The rule is false over the reals, if by less than the tolerance.
      if (finding.is_exact && differs(rules::Match::SameBits)) return point;
    }
    return test(kLongerSearch).counterexample;
  }

  RuleProof refuted(const Valuation& point) const {
    return {RuleVerdict::Refuted, rules::describe_counterexample(instance_, point)};
  }

  std::string why_undecided(const smt::Finding& finding) const {
    if (test_.inexact_difference) {
      return "it rests on an inexact function; under this machine's math library, " +
             rules::describe_counterexample(instance_, rules::shrink(instance_, match_, *test_.inexact_difference));
    }
    if (finding.verdict == Verdict::Refuted) {
      return "Z3 finds the sides unequal where the evaluator does not; it may rest on an inexact function, an "
             "undefined result or an integer beyond 64 bits";
    }
    return "Z3 ran out of work; a 'have' line may help";
  }

  SharedWork& shared_;
  const RuleInstance& instance_;
  const Rule& rule_;
  rules::Match match_;
  std::vector<Expr> facts_;
  rules::PropertyTest test_;
  bool is_at_finite_width_ = false;
};

std::string_view verdict_name(RuleVerdict verdict) {
  if (verdict == RuleVerdict::Proved) return "proved";
  if (verdict == RuleVerdict::Refuted) return "counterexample";
  return verdict == RuleVerdict::NeverApplies ? "never applies" : "undecided";
}

}  // namespace

RuleProof prove_rule(const Rule& rule) { return prove_rule_with_share(rule, 1); }

RuleProof prove_rule_with_share(const Rule& rule, std::int64_t shares) {
  SharedWork shared{.proof_work_left = kProofWork / shares,
                    .test_work_each = kTestWork / shares / std::max<std::int64_t>(std::ssize(rule.instances), 1)};
  bool is_at_finite_width = false;
  RuleProof result{RuleVerdict::NeverApplies};
  std::int64_t inputs_passed = 0;
  for (const RuleInstance& instance : rule.instances) {
    if (rules::is_covered_by_others(instance)) continue;
    RuleProof proof = InstanceProver(shared, instance, rule).check();
    is_at_finite_width |= proof.is_at_finite_width;
    inputs_passed += proof.inputs_passed;
    if (proof.verdict == RuleVerdict::NeverApplies) {
      if (result.verdict == RuleVerdict::NeverApplies) result = std::move(proof);
      continue;
    }
    if (!proof.detail.empty() && !instance.label.empty()) proof.detail = "with " + instance.label + ": " + proof.detail;
    if (proof.verdict == RuleVerdict::Refuted) return {proof.verdict, proof.detail};
    if (!shared.has_undecided) result = std::move(proof);
    shared.has_undecided = result.verdict == RuleVerdict::Undecided;
  }
  result.is_at_finite_width = is_at_finite_width && !shared.has_undecided;
  if (result.is_at_finite_width) {
    result.detail += fmt::format("{}for integers of up to {} bits, so it fires only on terms that are known to fit",
                                 result.detail.empty() ? "" : " ", smt::kPatternVariableWidth);
  }
  result.inputs_passed = inputs_passed;
  return result;
}

std::vector<RuleProof> prove_rules(const std::vector<Rule>& rules, unsigned threads) {
  if (threads == 0) threads = std::thread::hardware_concurrency();
  std::vector<RuleProof> proofs(rules.size());
  egraph::run_on_threads(std::min<std::size_t>(threads, rules.size()), rules.size(),
                         [&](std::size_t /*worker*/, std::size_t i) { proofs[i] = prove_rule(rules[i]); });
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
