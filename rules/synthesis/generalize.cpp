// Makes a rule of a true equation in two steps. Each is kept only if a condition for it is found and the rule still
// fires on the equation, since a pattern takes a sum apart in one fixed way.
//
//   (i * 8 + j % 8) / 8 => i   under i >= 0 and j >= 0
//   (i * 8 + x) / 8 => i       if i >= 0 and 0 <= x and x < 8     a part becomes a variable, the largest first
//   (i * c + x) / c => i       if i >= 0 and 0 <= x and x < c     numbers become constants
#include <tc/rules/synthesis/generalize.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/sort_by.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/language/notation.h>
#include <tc/rules/synthesis/atoms.h>
#include <tc/rules/synthesis/condition.h>
#include <tc/rules/synthesis/right_constants.h>
#include <tc/rules/synthesis/rulebook.h>

namespace tc::synthesis {
namespace {

constexpr int kExamplePoints = 48;
constexpr std::size_t kMostAtoms = 6;
/// Without constants, a rule may need a bound on each side of each variable.
constexpr std::size_t kMostLiteralAtoms = 12;
constexpr std::size_t kMostConstants = 6;
/// For one attempt at a condition.
constexpr std::int64_t kWorkOfTesting = 15'000'000;
constexpr std::int64_t kWorkOfProving = 250'000'000;

struct Draft {
  Expr left;
  Expr right;
  /// Those of the equation, over the variables of the draft as far as that goes.
  std::vector<Expr> facts;
  std::vector<Expr> constants = {};
  std::unordered_map<Expr, Expr> meanings = {};
  std::vector<Expr> condition = {};
};

bool is_subset(Operands some, Operands all) {
  return std::ranges::all_of(some, [&](Expr e) { return std::ranges::count(all, e) != 0; });
}

/// As in `a <= b and a >= b`, which gives a part another name and no more freedom.
bool bounds_one_pair_twice(Operands atoms) {
  return std::ranges::any_of(atoms, [&](Expr atom) {
    return is_ordering(atom.op()) && std::ranges::count_if(atoms, [&](Expr other) {
                                       return std::ranges::is_permutation(atom.operands(), other.operands());
                                     }) > 1;
  });
}

class Generalizer {
 public:
  Generalizer(const SearchContext& search, const Equation& equation) : search_(search), equation_(equation) {}

  bool run(const std::function<bool(const Pattern&)>& take) {
    if (points_.empty()) return false;
    Draft literal{equation_.left, equation_.right, conjuncts_of(context_, facts_)};
    for (const Expr variable : variables_in({literal.left})) literal.meanings.emplace(variable, variable);
    const auto offer = [&](Draft draft) {
      const std::optional<Draft> general = with_numbers_as_constants(draft);
      if (general && take(pattern_of(*general))) return true;
      return learn(draft, Grammar::Full, kMostLiteralAtoms, true) && fires(draft) && take(pattern_of(draft));
    };
    const Draft wider = with_parts_as_variables(literal);
    return offer(wider) || (wider.left != literal.left && offer(literal));
  }

 private:
  RuleInstance rule_of(const Draft& draft) const {
    RuleInstance rule = claim_of(draft.left, draft.right, {});
    stable_sort_by(rule.variables, [&](Expr e) { return std::ranges::count(draft.constants, e); });
    rule.constants = draft.constants;
    rule.condition = conjoin(context_, in_reading_order(context_, draft.condition, rule.variables));
    return rule;
  }

  Pattern pattern_of(const Draft& draft) const { return {rule_of(draft), draft.meanings}; }

  /// `draft` with a new variable for each of `parts` on its left side and in its facts.
  Draft with_variables_for(Draft draft, Operands parts, bool also_on_right) {
    std::unordered_map<Expr, Expr> variables;
    for (const Expr part : parts) {
      const Expr variable = context_.var("term_part_" + std::to_string(++variables_made_), part.type());
      variables.emplace(part, variable);
      draft.meanings.emplace(variable, substitute(context_, part, draft.meanings));
      if (part.op() == Op::Literal) draft.constants.push_back(variable);
    }
    Rebuilder replaced = substitution(context_, variables);
    draft.left = replaced(draft.left);
    if (also_on_right) draft.right = replaced(draft.right);
    for (std::size_t i = 0, count = draft.facts.size(); i < count; ++i) {
      if (const Expr fact = replaced(draft.facts[i]); fact != draft.facts[i]) draft.facts.push_back(fact);
    }
    return draft;
  }

  /// The points of the equation, as values of the variables of `draft`.
  std::vector<Valuation> examples_of(const Draft& draft) {
    std::vector<Valuation> examples(points_.size());
    const std::vector<Expr> variables = variables_in({draft.left});
    for (const Expr variable : variables) {
      const Column& values = table_[draft.meanings.at(variable)];
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != kNoValue) examples[i].emplace(variable.text(), Value::integer(variable.type(), values[i]));
      }
    }
    std::erase_if(examples, [&](const Valuation& example) { return example.size() < variables.size(); });
    return examples;
  }

  /// Whether the engine can show that `atom` holds in the equation.
  bool admits(const Draft& draft, Expr atom) {
    const Expr instance = substitute(context_, atom, draft.meanings);
    if (variables_in({instance}).empty()) return true;
    Rebuilder folded([&](Expr e, Operands operands) {
      const bool is_for_rules = e.op() == Op::Call && is_rule_only(e.function());
      return is_for_rules ? context_.integer(e.type(), table_[e].front()) : context_.with_operands(e, operands);
    });
    return no_rules_.simplify(folded(instance), example_options_).result == context_.boolean(true);
  }

  /// The grammar's atoms, the facts, and what the examples show of each variable by itself.
  std::vector<Expr> atoms_of(const Draft& draft, const RuleInstance& rule, Grammar grammar) {
    std::vector<Expr> atoms = atoms_for(context_, rule, grammar);
    // The example has such a divisibility only by accident.
    std::erase_if(atoms, [&](Expr atom) {
      return atom.op() == Op::Eq && (atom[0].op() == Op::Mod || atom[0].op() == Op::FloorMod) &&
             std::ranges::count(rule.constants, atom[0][0]) == 0 &&
             constant_in(substitute(context_, atom[0][1], draft.meanings)) == 1;
    });
    std::ranges::copy_if(draft.facts, std::back_inserter(atoms),
                         [&](Expr fact) { return is_subset(variables_in({fact}), rule.variables); });
    for (const Expr constant : rule.constants)
      atoms.push_back(context_.binary(Op::Eq, constant, draft.meanings.at(constant)));
    if (!rule.constants.empty() || grammar == Grammar::Orders) return atoms;
    for (const Expr variable : rule.variables) {
      if (!is_signed(variable.type())) continue;
      const auto [least, greatest] = std::ranges::minmax(table_[draft.meanings.at(variable)]);
      atoms.push_back(context_.binary(Op::Ge, variable, context_.integer(variable.type(), least)));
      if (greatest != kNoValue)
        atoms.push_back(context_.binary(Op::Le, variable, context_.integer(variable.type(), greatest)));
    }
    return atoms;
  }

  /// Gives `draft` a new condition.
  bool learn(Draft& draft, Grammar grammar, std::size_t most_atoms, bool is_proved) {
    const Work::Allowance allowance(search_.work, is_proved ? kWorkOfProving : kWorkOfTesting);
    draft.condition.clear();
    ConditionQuery query{.rule = rule_of(draft), .most_atoms = most_atoms, .is_proved = is_proved};
    query.examples = examples_of(draft);
    if (query.examples.empty() || search_.work.is_spent()) return false;
    query.atoms = atoms_of(draft, query.rule, grammar);
    query.admits = [&](Expr atom) { return admits(draft, atom); };
    std::optional<std::vector<Expr>> condition = find_condition(context_, query, search_.judge);
    if (condition) draft.condition = std::move(*condition);
    return condition.has_value();
  }

  bool fires(const Draft& draft) {
    const std::optional<Rule> rule =
        rules::read_rule(rules::write_rule("draft", rule_of(draft), search_.options.fast_math));
    if (!rule) return false;
    const Rulebook::Outcome outcome =
        Rulebook(context_, *rule, search_.work).simplify(equation_.left, example_options_, rule->name);
    const std::int64_t cost = search_.costs(equation_.left);
    return outcome.has_fired && (outcome.cost < cost || search_.costs(equation_.right) >= cost);
  }

  Draft with_parts_as_variables(Draft draft) {
    const Work::Allowance allowance(search_.work, search_.work.left() / 4);
    // A variable may need a bound on each side, where its part needed none.
    std::size_t most_atoms = 2 + (learn(draft, Grammar::Orders, kMostAtoms, false) ? draft.condition.size() : 2);
    std::unordered_set<Expr> tried = {draft.left};
    while (!search_.work.is_spent()) {
      std::vector<Expr> parts = parts_of(draft.left);
      parts.pop_back();
      std::erase_if(parts, [&](Expr e) { return e.operands().empty() || tried.contains(e); });
      if (parts.empty()) break;
      const Expr part = std::ranges::max(parts, {}, tree_size);
      tried.insert(part);
      Draft wider = with_variables_for(draft, {&part, 1}, true);
      wider.condition.clear();
      if (is_subset(variables_in({wider.right}), variables_in({wider.left})) && wider.left != wider.right &&
          fires(wider) && learn(wider, Grammar::Orders, std::min(most_atoms, kMostAtoms), false) &&
          !bounds_one_pair_twice(wider.condition) && fires(wider)) {
        draft = std::move(wider);
        most_atoms = 2 + draft.condition.size();
      }
    }
    return draft;
  }

  /// The numbers of the left side that a pattern can bind. 0 stays, as it is seldom an instance of anything.
  std::vector<Expr> bindable_numbers(const Draft& draft) {
    std::vector<Expr> candidates = parts_of(draft.left);
    std::erase_if(candidates,
                  [](Expr e) { return e.op() != Op::Literal || e.type() == Type::Bool || e.value().bits == 0; });
    // Where only one of two can be bound, 1 is the likelier to be meant as it is.
    stable_sort_by(candidates, [](Expr e) { return e.value().bits == 1; });
    std::vector<Expr> numbers;
    for (const Expr number : candidates) {
      numbers.push_back(number);
      Draft probe = with_variables_for(draft, numbers, false);
      probe.condition.clear();
      for (const Expr constant : probe.constants)
        probe.condition.push_back(context_.binary(Op::Eq, constant, probe.meanings.at(constant)));
      if (numbers.size() > kMostConstants || !fires(probe)) numbers.pop_back();
    }
    return numbers;
  }

  /// The numbers whose constants the condition leaves no real choice among the values of their sign.
  std::vector<Expr> pinned_numbers(const Draft& draft) {
    constexpr int kPoints = 200;
    constexpr std::size_t kFewestValues = 3;
    const std::vector<Valuation> points = search_.judge.draw(rule_of(draft), kPoints, examples_of(draft));
    Table table(points, search_.work);
    std::vector<Expr> pinned;
    for (const Expr constant : draft.constants) {
      const Expr number = draft.meanings.at(constant);
      std::set<Cell> values;
      std::ranges::copy_if(table[constant], std::inserter(values, values.end()),
                           [&](Cell value) { return value != 0 && (value < 0) == (number.value().as_int() < 0); });
      if (values.size() < kFewestValues) pinned.push_back(number);
    }
    return pinned;
  }

  std::vector<Expr> right_sides_of(Draft draft, Expr literal_right) {
    draft.right = literal_right;
    return right_sides_over_constants(context_, rule_of(draft), examples_of(draft), search_.costs, search_.judge);
  }

  /// A right side is chosen before its condition is known, so it may provide for cases that the condition excludes.
  Draft with_plainer_right(const Draft& draft, Expr literal_right) {
    Draft plainer = draft;
    plainer.right = right_sides_of(draft, literal_right).front();
    const bool is_better = tree_size(plainer.right) < tree_size(draft.right) &&
                           learn(plainer, Grammar::Full, draft.condition.size(), true) &&
                           pinned_numbers(plainer).empty() && fires(plainer);
    return is_better ? plainer : draft;
  }

  std::optional<Draft> with_numbers_as_constants(const Draft& literal) {
    // So that there is work left for the rule without constants.
    const Work::Allowance allowance(search_.work, search_.work.left() / 2);
    std::vector<Expr> numbers = bindable_numbers(literal);
    while (!numbers.empty() && !search_.work.is_spent()) {
      Draft draft = with_variables_for(literal, numbers, false);
      draft.condition.clear();
      std::optional<std::vector<Expr>> fewest_pinned;
      for (const Expr right : right_sides_of(draft, literal.right)) {
        draft.right = right;
        if (!learn(draft, Grammar::Full, kMostAtoms, true)) continue;
        const std::vector<Expr> pinned = pinned_numbers(draft);
        if (pinned.empty() && fires(draft)) return with_plainer_right(draft, literal.right);
        if (!pinned.empty() && (!fewest_pinned || pinned.size() < fewest_pinned->size())) fewest_pinned = pinned;
      }
      // Without a hint, the smallest number is the likeliest to matter as it is.
      const Expr smallest = std::ranges::min(numbers, {}, [](Expr e) { return std::abs(double(e.value().as_int())); });
      for (const Expr number : fewest_pinned.value_or(std::vector{smallest})) std::erase(numbers, number);
    }
    return std::nullopt;
  }

  const SearchContext& search_;
  const Equation& equation_;
  Context& context_ = search_.context;
  Expr facts_ = facts_with_divisors(context_, equation_);
  Options example_options_ = options_for_example(search_.options, facts_);
  std::vector<Valuation> points_ = search_.judge.draw_examples(claim_of(equation_.left, {}, facts_), kExamplePoints);
  Table table_{points_, search_.work};
  Rulebook no_rules_{context_, {}, {}, search_.work};
  int variables_made_ = 0;
};

}  // namespace

bool generalize(const SearchContext& search, const Equation& equation,
                const std::function<bool(const Pattern&)>& take) {
  return Generalizer(search, equation).run(take);
}

}  // namespace tc::synthesis
