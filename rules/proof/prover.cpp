// Each instance of a rule is property-tested, and then goes to Z3 in the first theory that suits it:
//  - Unbounded integers. A division becomes a quotient with a bounded remainder and a product a symbol of its own, and
//    lemmas about products are added until the linear problem has no model. Wrapping types are wrapped, and bit
//    operators get laws.
//  - The same with powers of two as symbols, or else value by value.
//  - Bit-vectors and IEEE arithmetic. An `int` variable has 8 bits more than all the literals together, and at least
//    72; the vectors have enough more that nothing wraps. Over 512 bits, or with huge multipliers, it is not tried.
//  - For `fast_math`, the reals. Above degree 4 the sides are multiplied out over a common denominator. `exp`
//    and `log` get laws.

#include <tc/rules/prover.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include <tc/egraph/parallel.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/smt/theorem.h>
#include <tc/rules/proof/declared_ranges.h>
#include <tc/rules/proof/domains.h>
#include <tc/rules/proof/properties.h>
#include <tc/rules/proof/test_points.h>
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
  /// Z3 has proved the rule before, and is not asked again.
  bool is_known = false;
  bool is_at_finite_width = false;
};

bool has_partial_domain(Expr e) { return rules::domain_test_of(e).has_value(); }

class InstanceProver {
 public:
  InstanceProver(SharedWork& shared, const RuleInstance& instance, const Rule& rule)
      : shared_(shared), instance_(instance), rule_(rule), match_(rules::match_for(rule.fast_math)) {
    if (instance.condition) facts_.push_back(instance.condition);
  }

  // The tests come first because they find most faults sooner than Z3, and because they check each proof from outside.
  RuleProof check() {
    test_ = test(1);
    RuleProof proof = test_.counterexample ? refuted(*test_.counterexample) : prove();
    proof.inputs_passed = test_.passed;
    proof.is_at_finite_width = is_at_finite_width_;
    return proof;
  }

  /// Where the sides differ, once `check` has refuted the instance.
  const Valuation& counterexample() const { return counterexample_; }

  /// Whether `check` left it undecided on a model of Z3's that the evaluator cannot hold.
  bool has_huge_model() const { return has_huge_model_; }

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
    if (shared_.is_known) return {test_.met_condition ? RuleVerdict::Proved : RuleVerdict::Undecided};
    if (!test_.met_condition && !solve_condition()) return {RuleVerdict::NeverApplies, "its condition can never hold"};
    const std::string failed_lemma = assume_lemmas();
    const smt::Finding finding = decide(instance_.left, instance_.right);
    if (finding.verdict == Verdict::Proved && failed_lemma.empty()) {
      if (test_.met_condition) return {RuleVerdict::Proved};
      return {RuleVerdict::NeverApplies, "neither the tests nor Z3 found an input that meets its condition"};
    }
    if (const auto point = counterexample_from(finding)) return refuted(*point);
    has_huge_model_ = finding.verdict == Verdict::Refuted && finding.values.empty() && failed_lemma.empty();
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
    return finding.verdict == Verdict::Refuted ? rules::point_of(instance_, finding.values) : std::nullopt;
  }

  std::optional<Valuation> counterexample_from(const smt::Finding& finding) const {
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

  RuleProof refuted(const Valuation& point) {
    counterexample_ = point;
    return {RuleVerdict::Refuted, rules::describe_counterexample(instance_, point)};
  }

  std::string why_undecided(const smt::Finding& finding) const {
    if (test_.inexact_difference) {
      return "it rests on an inexact function; under this machine's math library, " +
             rules::describe_counterexample(instance_, rules::shrink(instance_, match_, *test_.inexact_difference));
    }
    if (rule_.fast_math && std::ranges::any_of(rules::parts_of_equation(instance_), has_partial_domain)) {
      return "it does not follow from the axioms, or Z3 ran out of work; log, sqrt and pow are known only inside their "
             "domains, so a condition such as x > 0.0 may help";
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
  Valuation counterexample_;
  bool has_huge_model_ = false;
  bool is_at_finite_width_ = false;
};

struct InstanceProof {
  RuleProof proof;
  /// It is refuted only by values that the declared types do not hold.
  bool is_out_of_range = false;
};

/// Proves `instance`. While it fails outside the declared types, it is tried again with the variables at fault held to
/// their ranges: that finds a counterexample inside them, or a condition that mends the rule.
InstanceProof prove_instance(SharedWork& shared, const RuleInstance& instance, const Rule& rule) {
  InstanceProver first(shared, instance, rule);
  RuleProof proof = first.check();
  rules::DeclaredRanges ranges(instance);
  const auto narrows = [&](const InstanceProver& prover) {
    return prover.has_huge_model() ? ranges.hold_all() : ranges.hold_those_outside(prover.counterexample());
  };
  if (shared.has_undecided && proof.verdict != RuleVerdict::Refuted) return {proof};
  if (!narrows(first)) return {proof};
  RuleProof inside;
  for (bool goes_on = true; goes_on;) {
    const RuleInstance held = ranges.held_instance();
    InstanceProver next(shared, held, rule);
    inside = next.check();
    goes_on = narrows(next);
  }
  if (inside.verdict == RuleVerdict::Refuted) return {inside};
  const bool is_refuted = proof.verdict == RuleVerdict::Refuted;
  if (inside.verdict == RuleVerdict::Proved && !is_refuted) proof.detail = "Z3 finds the sides unequal beyond 64 bits";
  if (inside.verdict == RuleVerdict::Proved || is_refuted) proof.detail += "; " + ranges.explain(inside.verdict);
  return {proof, is_refuted};
}

std::string_view verdict_name(RuleVerdict verdict) {
  if (verdict == RuleVerdict::Proved) return "proved";
  if (verdict == RuleVerdict::Refuted) return "counterexample";
  return verdict == RuleVerdict::NeverApplies ? "never applies" : "undecided";
}

SharedWork share_of_work(const Rule& rule, std::int64_t shares) {
  return {.proof_work_left = kProofWork / shares,
          .test_work_each = kTestWork / shares / std::max<std::int64_t>(std::ssize(rule.instances), 1)};
}

RuleProof check_instances(const Rule& rule, SharedWork& shared) {
  const std::int64_t work_granted = shared.proof_work_left;
  RuleProof result{RuleVerdict::NeverApplies};
  std::optional<RuleProof> out_of_range;
  std::int64_t inputs_passed = 0;
  for (const RuleInstance& instance : rule.instances) {
    if (rules::is_covered_by_others(instance)) continue;
    auto [proof, is_out_of_range] = prove_instance(shared, instance, rule);
    shared.is_at_finite_width |= proof.is_at_finite_width;
    inputs_passed += proof.inputs_passed;
    if (proof.verdict == RuleVerdict::NeverApplies) {
      if (result.verdict == RuleVerdict::NeverApplies) result = std::move(proof);
      continue;
    }
    if (!proof.detail.empty() && !instance.label.empty()) proof.detail = "with " + instance.label + ": " + proof.detail;
    if (is_out_of_range) {
      // Another instance may fail inside the ranges.
      if (!out_of_range) out_of_range = {proof.verdict, proof.detail};
      continue;
    }
    if (proof.verdict == RuleVerdict::Refuted) return {proof.verdict, proof.detail};
    if (!shared.has_undecided) result = std::move(proof);
    shared.has_undecided = result.verdict == RuleVerdict::Undecided;
  }
  if (out_of_range) return *out_of_range;
  result.is_at_finite_width = shared.is_at_finite_width && !shared.has_undecided;
  if (result.is_at_finite_width) {
    result.detail += fmt::format("{}for integers of up to {} bits, so it fires only on terms that are known to fit",
                                 result.detail.empty() ? "" : " ", smt::kPatternVariableWidth);
  }
  result.inputs_passed = inputs_passed;
  result.work = work_granted - shared.proof_work_left;
  return result;
}

}  // namespace

RuleProof prove_rule(const Rule& rule) { return prove_rule_with_share(rule, 1); }

RuleProof prove_rule_with_share(const Rule& rule, std::int64_t shares) {
  SharedWork shared = share_of_work(rule, shares);
  return check_instances(rule, shared);
}

std::optional<RuleProof> retest_rule(const Rule& rule, bool is_at_finite_width) {
  SharedWork shared = share_of_work(rule, 1);
  shared.is_known = true;
  shared.is_at_finite_width = is_at_finite_width;
  RuleProof proof = check_instances(rule, shared);
  return proof.verdict == RuleVerdict::Proved ? std::optional(std::move(proof)) : std::nullopt;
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
