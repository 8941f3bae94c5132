// The condition is kept as text, since that is what the instances of a rule share: `x > 0` has another type in each.
// Each instance that is still false adds to it.
#include <tc/rules/synthesis/repair.h>

#include <algorithm>

#include <tc/ir/definition.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/language/notation.h>
#include <tc/rules/prover.h>
#include <tc/rules/synthesis/atoms.h>
#include <tc/rules/synthesis/condition.h>

namespace tc::synthesis {
namespace {

constexpr std::int64_t kWork = 600'000'000;
constexpr std::size_t kMostAddedAtoms = 4;
constexpr int kMostRounds = 4;
constexpr std::int64_t kProverSharesOfRepair = 4;

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + " and " + second;
}

class Repairer {
 public:
  explicit Repairer(const Rule& rule) : rule_(rule) {
    instances_ = copied_into(owner_, rule).instances;
    std::erase_if(instances_, rules::is_covered_by_others);
  }

  std::string run() && {
    for (int round = 0; round <= kMostRounds; ++round) {
      std::optional<Rule> refuted;
      bool applies = false;
      for (auto instance = instances_.begin(); instance != instances_.end() && !refuted; ++instance) {
        std::optional<Rule> repaired = repaired_instance(*instance);
        if (!repaired || work_.is_spent()) return "";
        const RuleProof proof = prove_rule_with_share(*repaired, kProverSharesOfRepair);
        work_.charge(proof.work * Work::kPerZ3Unit);
        if (proof.verdict == RuleVerdict::Undecided) return "";
        if (proof.verdict == RuleVerdict::Refuted) refuted = std::move(repaired);
        applies |= proof.verdict == RuleVerdict::Proved;
      }
      if (!refuted) return applies && !added_.empty() ? joined(shared_condition(), added_) : "";
      if (round == kMostRounds || !add_atoms_for(copied_into(owner_, *refuted).instances.front())) break;
    }
    return "";
  }

 private:
  /// As an operand of `and`.
  static std::string conjunct_text(Expr condition) {
    if (!condition) return "";
    return condition.op() == Op::Or ? '(' + rules::notation_of(condition) + ')' : rules::notation_of(condition);
  }

  std::string own_condition(const RuleInstance& instance) {
    std::vector<Expr> parts = conjuncts_of(context_, instance.condition);
    parts.erase(parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(instance.domain_count));
    return conjunct_text(conjoin(context_, parts));
  }

  std::string shared_condition() {
    const std::string first = own_condition(instances_.front());
    const auto is_alike = [&](const RuleInstance& instance) { return own_condition(instance) == first; };
    return std::ranges::all_of(instances_, is_alike) ? first : "...";
  }

  std::optional<Rule> repaired_instance(const RuleInstance& instance) {
    RuleInstance bare = instance;
    bare.left = expand_calls(context_, instance.left);
    bare.right = expand_calls(context_, instance.right);
    bare.condition = {};
    bare.lemmas.clear();
    std::string text = rules::write_rule("repaired", bare, rule_.fast_math);
    if (const std::string condition = joined(own_condition(instance), added_); !condition.empty())
      text += "  if " + condition;
    for (const Expr lemma : instance.lemmas) text += "\n  have " + rules::notation_of(expand_calls(context_, lemma));
    return rules::read_rule(std::move(text));
  }

  bool add_atoms_for(const RuleInstance& instance) {
    const ConditionQuery query{instance, atoms_for(context_, instance, Grammar::Full), kMostAddedAtoms};
    const std::optional<std::vector<Expr>> atoms = find_condition(context_, query, judge_);
    if (!atoms || atoms->empty()) return false;
    added_ = joined(added_, conjunct_text(conjoin(context_, in_reading_order(context_, *atoms, instance.variables))));
    return true;
  }

  const Rule& rule_;
  std::vector<RuleInstance> instances_;
  std::shared_ptr<Context> owner_ = std::make_shared<Context>();
  Context& context_ = *owner_;
  Work work_{kWork};
  Judge judge_{work_, rule_.fast_math};
  std::string added_;
};

}  // namespace

std::string find_repair(const Rule& rule) { return Repairer(rule).run(); }

}  // namespace tc::synthesis
