// Guess and check. The rule is run at points, which are good if its sides agree and bad if not. The separator guesses a
// condition from them. New points are then drawn inside it, to find what it wrongly lets in, and just outside each of
// its atoms, to find what it needlessly keeps out. When the guess survives that, Z3 proves it or gives a bad point.
#include <tc/rules/synthesis/condition.h>

#include <algorithm>
#include <unordered_set>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/support/without.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/language/notation.h>
#include <tc/rules/proof/properties.h>
#include <tc/rules/synthesis/atoms.h>
#include <tc/rules/synthesis/separator.h>

namespace tc::synthesis {
namespace {

constexpr int kMostGuesses = 40;
constexpr int kMostUndecided = 2;
constexpr int kFirstPoints = 512;
constexpr int kPointsInside = 128;
constexpr int kPointsPerAtom = 64;

/// How much more of the good points, as a logarithm, an atom must keep than another to be preferred.
double reluctance_for(const RuleInstance& rule, Operands parts, Expr atom) {
  constexpr double kPerNode = 0.04;
  // The engine always decides an atom on constants, but needs facts for the others.
  constexpr double kPerVarying = 0.15;
  // Such an atom tends to say only that an operation of the rule does nothing.
  constexpr double kToRepeatPart = 1.0;
  // Small values meet an equation far more often than those of a program do.
  constexpr double kToFixVariable = 1.0;
  constexpr double kToFixConstant = 1.5;
  const auto is_part = [&](Expr e) { return !e.operands().empty() && std::ranges::count(parts, e) != 0; };
  const auto varies = [&](Expr e) { return std::ranges::count(rule.constants, e) == 0; };
  const auto varying = static_cast<double>(std::ranges::count_if(variables_in({atom}), varies));
  double reluctance = (kPerNode * tree_size(atom)) + (rule.constants.empty() ? 0 : kPerVarying * varying * varying);
  if (is_comparison(atom.op()) && is_part(atom[0])) reluctance += kToRepeatPart;
  if (atom.op() == Op::Eq && atom[0].op() == Op::Var) {
    reluctance += varies(atom[0]) ? kToFixVariable : (atom[1].op() == Op::Literal ? kToFixConstant : 0);
  }
  return reluctance;
}

class Learner {
 public:
  Learner(Context& context, const ConditionQuery& query, Judge& judge)
      : context_(context), query_(query), judge_(judge), separator_(judge.work()), good_(query.examples) {
    const std::vector<Expr> parts = parts_of(std::vector{query.rule.left, query.rule.right});
    for (const Expr atom : query.atoms) {
      if (holds_in_examples(atom)) separator_.add_atom(atom, reluctance_for(query.rule, parts, atom));
    }
    separator_.add_points(query.examples, true);
  }

  std::optional<std::vector<Expr>> learn() && {
    try_points({}, query_.examples.empty() ? 4 * kFirstPoints : kFirstPoints);
    std::optional<std::vector<Expr>> tested;
    int undecided = 0;
    for (int round = 0; round < kMostGuesses && !judge_.work().is_spent(); ++round) {
      std::optional<std::vector<Expr>> guess = next_guess();
      if (!guess) break;
      if (guess != tested) {
        // Good points from inside would only favour this guess over weaker ones.
        add_points(judge_.draw(under(*guess), kPointsInside, good_), kPointsPerAtom / 4);
        for (std::size_t i = 0; i < guess->size(); ++i) try_points(without(*guess, i), kPointsPerAtom);
        tested = std::move(guess);
        continue;
      }
      if (!query_.is_proved) return guess;
      const Judge::Ruling ruling = decide(*guess);
      if (ruling.verdict == Verdict::Proved) return guess;
      if (!ruling.point) {
        if (std::optional<std::vector<Expr>> narrower = proved_inside_domains(*guess)) return narrower;
        // Another way to say it may be easier to prove.
        if (guess->empty() || ++undecided == kMostUndecided) break;
        separator_.remove_atom(std::ranges::max(*guess, {}, tree_size));
        continue;
      }
      // Its neighbours tell what it is an instance of.
      add_points({*ruling.point});
      add_points(judge_.draw(under(*guess), kPointsPerAtom, {&*ruling.point, 1}));
    }
    return std::nullopt;
  }

 private:
  RuleInstance under(Operands atoms) const {
    RuleInstance rule = query_.rule;
    rule.condition = conjoin(context_, rule.condition, conjoin(context_, atoms));
    return rule;
  }

  /// Outside the domain of an operation a side has no value, so no point there is bad, and yet nothing is proved.
  std::optional<std::vector<Expr>> proved_inside_domains(const std::vector<Expr>& guess) {
    std::vector<Expr> atoms = guess;
    std::ranges::copy_if(domain_atoms(context_, query_.rule), std::back_inserter(atoms), [&](Expr atom) {
      return std::ranges::count(guess, atom) == 0 && holds_in_examples(atom) && (!query_.admits || query_.admits(atom));
    });
    if (atoms == guess) return std::nullopt;
    for (std::size_t i = atoms.size(); i-- > 0;) {
      if (follows(atoms[i], without(atoms, i))) atoms = without(atoms, i);
    }
    if (decide(atoms).verdict != Verdict::Proved) return std::nullopt;
    for (std::size_t i = atoms.size(); i-- > 0;) {
      std::vector<Expr> fewer = without(atoms, i);
      if (fewer != guess && decide(fewer).verdict == Verdict::Proved) atoms = std::move(fewer);
    }
    return atoms;
  }

  bool follows(Expr atom, Operands others) {
    return judge_.decide(claim_of(atom, context_.boolean(true), conjoin(context_, others))).verdict == Verdict::Proved;
  }

  bool holds_in_examples(Expr atom) {
    return std::ranges::count(examples_.compute(atom), 1) == std::ssize(query_.examples);
  }

  std::optional<std::vector<Expr>> next_guess() {
    while (!judge_.work().is_spent()) {
      std::optional<std::vector<Expr>> guess = separator_.separate(query_.most_atoms);
      if (!guess || !query_.admits) return guess;
      const auto refused = std::ranges::find_if_not(
          *guess, [&](Expr atom) { return !admitted_.insert(atom).second || query_.admits(atom); });
      if (refused == guess->end()) return guess;
      separator_.remove_atom(*refused);
    }
    return std::nullopt;
  }

  void try_points(Operands atoms, int count) { add_points(judge_.draw(under(atoms), count, good_)); }

  /// Whether a good point is to count. That the sides agree by the convention for `x / 0` is of no use to anyone. At 0
  /// and 1 they agree under all kinds of conditions, and a program's values are seldom negative.
  bool counts(const Valuation& point) {
    const auto has = [&](auto test) {
      return std::ranges::any_of(
          point, [&](const auto& entry) { return is_integer(entry.second.type) && test(entry.second); });
    };
    if (has([](Value value) { return value.bits <= 1; }) && judge_.below(3) != 0) return false;
    if (has([](Value value) { return is_signed(value.type) && value.as_int() < 0; }) && judge_.below(3) != 0)
      return false;
    return !rules::divides_by_zero(query_.rule, point);
  }

  void add_points(const std::vector<Valuation>& points, std::size_t most_good = SIZE_MAX) {
    std::vector<Valuation> good;
    std::vector<Valuation> bad;
    for (const Valuation& point : points) {
      const rules::Comparison comparison = judge_.compare(query_.rule, point);
      if (comparison == rules::Comparison::Differ) bad.push_back(point);
      if (comparison == rules::Comparison::Agree && counts(point)) good.push_back(point);
    }
    good.resize(std::min(good.size(), most_good));
    separator_.add_points(good, true);
    separator_.add_points(bad, false);
    good_.insert(good_.end(), good.begin(), good.end());
  }

  /// As it would be read from a file, which adds the domains of `pow2` and `log2`.
  Judge::Ruling decide(Operands atoms) {
    const std::optional<Rule> rule = rules::read_rule(rules::write_rule("guess", under(atoms), judge_.fast_math()));
    return rule ? judge_.decide(rule->instances.front()) : Judge::Ruling();
  }

  Context& context_;
  const ConditionQuery& query_;
  Judge& judge_;
  Table examples_{query_.examples, judge_.work()};
  Separator separator_;
  std::vector<Valuation> good_;
  std::unordered_set<Expr> admitted_;
};

}  // namespace

std::optional<std::vector<Expr>> find_condition(Context& context, const ConditionQuery& query, Judge& judge) {
  return Learner(context, query, judge).learn();
}

}  // namespace tc::synthesis
