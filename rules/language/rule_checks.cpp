#include <tc/rules/language/rule_checks.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/support/suggestion.h>
#include <tc/ir/text/rule_typing.h>

namespace tc::rules {
namespace {

using text::Syntax;
using text::SyntaxKind;

constexpr std::size_t kMostInstances = 4096;
constexpr std::uint32_t kDeepestExpansion = 1000;
constexpr std::size_t kLargestExpansion = 20'000;

std::string in_quotes(std::string_view name) { return "'" + std::string(name) + "'"; }

void check_depth(const Syntax* syntax, const Source& source) {
  if (syntax == nullptr || syntax->depth <= kShallowDepth) return;
  throw Error("a rule may nest at most " + std::to_string(kShallowDepth) + " deep", syntax->location, source);
}

void check_instance_count(const RuleSyntax& rule, const Source& source) {
  std::size_t count = rule.operators.empty() ? 1 : rule.operators.front().choices.size();
  for (const TypeSet& set : rule.type_sets) count = std::min(count * set.members.size(), kMostInstances + 1);
  if (count <= kMostInstances) return;
  throw Error("this rule has more than " + std::to_string(kMostInstances) + " choices of types and operators",
              rule.location, source);
}

void check_use_of_operators(const RuleSyntax& rule, const Syntax& node, const Source& source) {
  const bool is_call = node.kind == SyntaxKind::Call;
  if (is_call && node.text == kCastLike) {
    if (node.operands.size() == 2 && variable_named(rule, *node.operands[1]) != nullptr) return;
    throw Error("cast_like takes a value and a variable of the rule", node.location, source);
  }
  if ((!is_call && node.kind != SyntaxKind::Name) || operator_named(rule, node.text) == nullptr) return;
  if (node.operands.size() == 2) return;
  throw Error(in_quotes(node.text) + " is an operator; apply it as " + std::string(node.text) + "(a, b)", node.location,
              source);
}

/// The last argument of `cast_like` and its kin gives only a type, so it neither binds nor uses its variables.
void collect_uses(const RuleSyntax& rule, const Syntax* syntax, std::vector<const Syntax*>& uses) {
  if (syntax == nullptr) return;
  if (variable_named(rule, *syntax) != nullptr) uses.push_back(syntax);
  const bool ends_in_type = std::ranges::any_of(std::array{kCastLike, text::kBitCastLike, text::kWidth},
                                                [&](auto name) { return calls_built_in(rule, *syntax, name); });
  for (std::size_t i = 0; i + (ends_in_type ? 1 : 0) < syntax->operands.size(); ++i)
    collect_uses(rule, syntax->operands[i], uses);
}

/// A part `term == c` of the condition binds the constant `c` to the value of the term, which must be bound already.
void bind_by_equations(const RuleSyntax& rule, const Syntax* condition, std::vector<const Syntax*>& bound) {
  if (condition == nullptr || condition->kind != SyntaxKind::Operator) return;
  if (condition->op == Op::And) {
    for (const Syntax* part : condition->operands) bind_by_equations(rule, part, bound);
  }
  if (condition->op != Op::Eq) return;
  const VariableSyntax* variable = variable_named(rule, *condition->operands[1]);
  std::vector<const Syntax*> used;
  collect_uses(rule, condition->operands[0], used);
  const auto is_bound = [&](const Syntax* use) { return std::ranges::count(bound, use->text, &Syntax::text) != 0; };
  if (variable != nullptr && variable->is_constant && std::ranges::all_of(used, is_bound)) {
    bound.push_back(condition->operands[1]);
  }
}

void check_declared(const RuleSyntax& rule, const Syntax& node, const Source& source) {
  if (node.kind != SyntaxKind::Name || variable_named(rule, node) != nullptr) return;
  std::vector<std::string_view> names(rule.variables.size());
  std::ranges::transform(rule.variables, names.begin(), &VariableSyntax::name);
  const std::string hint = did_you_mean(node.text, names);
  throw Error(in_quotes(node.text) + " is unbound: it is not declared" +
                  (hint.empty() ? "; add " + in_quotes(std::string(node.text) + ": TYPE") +
                                      " to the rule's variables, and use it on the left side"
                                : hint),
              node.location, source);
}

/// Checks the direction in which `matched` is the pattern. `side` is "left" or "right".
void check_direction(const RuleSyntax& rule, const Syntax* matched, const Syntax* made, const std::string& side,
                     const Source& source) {
  const std::string one_way = side == "right" ? ", or write => for a one-way rule" : "";
  if (variable_named(rule, *matched) != nullptr) {
    throw Error("the " + side + " side is a bare variable, which would match everything; " +
                    (side == "right" ? "write => for a one-way rule" : "swap the sides, or match an operation on it"),
                matched->location, source);
  }
  std::vector<const Syntax*> bound;
  std::vector<const Syntax*> used;
  collect_uses(rule, matched, bound);
  bind_by_equations(rule, rule.equation.condition, bound);
  collect_uses(rule, made, used);
  collect_uses(rule, rule.equation.condition, used);
  for (const Syntax* lemma : rule.lemmas) collect_uses(rule, lemma, used);
  for (const Syntax* use : used) {
    if (std::ranges::find(bound, use->text, &Syntax::text) != bound.end()) continue;
    throw Error(in_quotes(use->text) + " is unbound: it does not occur on the " + side + " side; use it there" +
                    (one_way.empty() ? ", or remove it here" : one_way),
                use->location, source);
  }
}

}  // namespace

const VariableSyntax* variable_named(const RuleSyntax& rule, const Syntax& syntax) {
  if (syntax.kind != SyntaxKind::Name) return nullptr;
  const auto found = std::ranges::find(rule.variables, syntax.text, &VariableSyntax::name);
  return found == rule.variables.end() ? nullptr : &*found;
}

const OperatorSyntax* operator_named(const RuleSyntax& rule, std::string_view name) {
  const auto found = std::ranges::find(rule.operators, name, &OperatorSyntax::name);
  return found == rule.operators.end() ? nullptr : &*found;
}

bool calls_built_in(const RuleSyntax& rule, const Syntax& syntax, std::string_view name) {
  return text::calls_built_in(syntax, name, rule.functions) && operator_named(rule, name) == nullptr;
}

bool sees_width(Expr e) {
  if (is_defined_call(e)) return Definition::of(e).sees_width;
  return e.op() == Op::Call && is_index(e.type()) && tc::sees_width(e.function());
}

std::vector<TypeChoice> all_choices(const std::vector<TypeSet>& sets) {
  std::vector<TypeChoice> choices(1);
  for (const TypeSet& set : sets) {
    for (const TypeChoice& start : std::exchange(choices, {})) {
      for (const Type member : set.members) choices.emplace_back(start).push_back(member);
    }
  }
  return choices;
}

void check_expansion(Expr expr, Location location, const Source& source) {
  Context bodies;
  if (expr.depth() <= kDeepestExpansion && tree_size(expand_calls(bodies, expr)) <= kLargestExpansion) return;
  throw Error("this is too large once its calls are expanded: the limits are " + std::to_string(kLargestExpansion) +
                  " operations and " + std::to_string(kDeepestExpansion) + " levels",
              location, source);
}

void check_rule(const RuleSyntax& rule, const Source& source) {
  check_instance_count(rule, source);
  const EquationSyntax& equation = rule.equation;
  std::vector parts = {equation.left, equation.right, equation.condition};
  parts.insert(parts.end(), rule.lemmas.begin(), rule.lemmas.end());
  for (const Syntax* part : parts) check_depth(part, source);
  for (const EquationSyntax& example : rule.examples) {
    for (const Syntax* part : {example.left, example.right, example.condition}) check_depth(part, source);
  }

  const auto check_node = [&](const Syntax& node) {
    check_use_of_operators(rule, node, source);
    check_declared(rule, node, source);
  };
  for (const Syntax* part : parts) for_each_node(part, check_node);

  check_direction(rule, equation.left, equation.right, "left", source);
  if (rule.two_way) check_direction(rule, equation.right, equation.left, "right", source);
}

}  // namespace tc::rules
