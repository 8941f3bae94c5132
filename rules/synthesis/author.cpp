#include <tc/rules/synthesis/author.h>

#include <algorithm>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/support/without.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/builtin.h>
#include <tc/rules/language/notation.h>
#include <tc/rules/proof/width_limit.h>
#include <tc/rules/prover.h>
#include <tc/rules/synthesis/cheaper_form.h>
#include <tc/rules/synthesis/naming.h>

namespace tc::synthesis {
namespace {

/// A rule gets one of so many shares of the prover's work, so that it loads quickly.
constexpr std::int64_t kProverShares = 6;
constexpr double kLargestExample = 200;

/// The rule's own two sides, with the numbers of its equation for its constants.
Equation instance_of(Context& context, const Pattern& pattern) {
  std::unordered_map<Expr, Expr> numbers;
  for (const Expr constant : pattern.rule.constants) numbers.emplace(constant, pattern.meanings.at(constant));
  Rebuilder filled = substitution(context, numbers);
  std::vector<Expr> facts;
  for (const Expr part : conjuncts_of(context, pattern.rule.condition)) {
    if (!variables_in({filled(part)}).empty()) facts.push_back(filled(part));
  }
  return {filled(pattern.rule.left), {}, conjoin(context, facts)};
}

}  // namespace

std::vector<Rule> rules_of(const std::vector<WrittenRule>& written) {
  std::vector<Rule> rules(written.size());
  std::ranges::transform(written, rules.begin(), &WrittenRule::rule);
  return rules;
}

std::string Author::name_for(const RuleInstance& rule) const {
  // A rule with the name of a built-in one would take its place, even if that one is left out now.
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::count(names_, name) + std::ranges::count(base_.rewrites(), name, &Rewrite::name) +
               std::ranges::count(builtin_rules().rewrites(), name, &Rewrite::name) >
           0;
  };
  const std::string stem = describe_shape(rule);
  std::string name = stem;
  for (int number = 2; is_taken(name); ++number) name = stem + '_' + std::to_string(number);
  return name;
}

std::optional<std::pair<std::string, Rule>> Author::prove(const std::string& name, const RuleInstance& rule) {
  std::string tried;
  for (const rules::Typing typing : {rules::Typing::WholeFamilies, rules::Typing::AsGiven}) {
    std::string text = rules::write_rule(name, rule, search_.options.fast_math, typing);
    if (text == std::exchange(tried, text)) continue;
    const std::optional<Rule> read = rules::read_rule(text);
    if (!read) continue;
    const RuleProof proof = prove_rule_with_share(*read, kProverShares);
    search_.work.charge(proof.work * Work::kPerZ3Unit);
    if (proof.verdict != RuleVerdict::Proved) continue;
    std::vector loaded = {*read};
    if (proof.is_at_finite_width) rules::limit_width(loaded, name);
    return std::pair(std::move(text), std::move(loaded.front()));
  }
  return std::nullopt;
}

std::optional<WrittenRule> Author::write(const Equation& equation, const Test& helps) {
  search_.work.begin("generalizing " + rules::notation_of(equation.left, equation.right, {}));
  std::optional<WrittenRule> written;
  generalize(search_, equation, [&](const Pattern& found) {
    Pattern pattern = with_short_names(search_.context, found);
    auto proved = prove(name_for(pattern.rule), pattern.rule);
    if (!proved || !helps(proved->second)) return false;
    names_.push_back(proved->second.name);
    written = {std::move(proved->first), std::move(proved->second), std::move(pattern), equation};
    return true;
  });
  return written;
}

void Author::keep_only(std::vector<WrittenRule>& kept) {
  names_.clear();
  for (WrittenRule& written : kept) {
    const std::string& name = names_.emplace_back(name_for(written.pattern.rule));
    written.text.replace(written.text.find(written.rule.name + '('), written.rule.name.size(), name);
    written.rule.name = name;
  }
}

std::optional<Equation> Author::with_cheaper_form(Equation term, Depth depth, const Test& is_usable) {
  search_.work.begin("searching " + rules::notation_of(term.left));
  const auto is_usable_form = [&](Expr form) {
    const auto rule =
        rules::read_rule(rules::write_rule("form", claim_of(term.left, form, {}), search_.options.fast_math));
    return rule && is_usable(*rule);
  };
  term.right = find_cheaper_form(search_.context, term.left, facts_with_divisors(search_.context, term), depth,
                                 search_.costs, search_.judge, is_usable_form);
  return term.right ? std::optional(term) : std::nullopt;
}

std::string Author::with_example(const WrittenRule& written, const std::optional<Equation>& input, Rulebook& rulebook) {
  Context& context = search_.context;
  Rulebook alone(context, written.rule, search_.work);
  // Null where the rule does not fire.
  const auto result_of = [&](Expr left, Expr facts) {
    const Options options = options_for_example(search_.options, facts);
    const Rulebook::Outcome outcome = rulebook.simplify(left, options, written.rule.name);
    return outcome.has_fired || alone.simplify(left, options, written.rule.name).has_fired ? outcome.result : Expr();
  };

  std::vector candidates = {written.equation, instance_of(context, written.pattern)};
  if (input && tree_size(input->left) <= kLargestExample) candidates.insert(candidates.begin(), *input);
  for (const Equation& candidate : candidates) {
    const std::optional<Equation> example = named_after(context, written.pattern, candidate);
    const Expr result = example ? result_of(example->left, example->facts) : Expr();
    if (!result) continue;
    std::vector<Expr> facts = conjuncts_of(context, example->facts);
    for (std::size_t i = facts.size(); i-- > 0;) {
      std::vector<Expr> fewer = without(facts, i);
      if (result_of(example->left, conjoin(context, fewer)) == result) facts = std::move(fewer);
    }
    const std::optional<Equation> solved = RuleTerms(context, example->left).equation(example->left, result, {});
    const Expr right = solved && solved->right != example->left ? solved->right : Expr();
    std::string text =
        written.text + "  example " + rules::notation_of(example->left, right, conjoin(context, facts)) + '\n';
    if (rules::read_rule(text)) return text;
  }
  return written.text;
}

}  // namespace tc::synthesis
