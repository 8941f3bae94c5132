#include <tc/rules/synthesis/naming.h>

#include <algorithm>
#include <set>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/functions.h>

namespace tc::synthesis {
namespace {

std::string word_for(Expr e) {
  return std::string(e.op() == Op::Call ? function_info(e.function()).name : op_info(e.op()).name);
}

/// The first of `letters` that is not in `used`, or a numbered one. It is then used.
std::string take_name(std::string_view letters, std::set<std::string>& used) {
  for (std::size_t i = 0;; ++i) {
    const std::string name = i < letters.size() ? std::string(1, letters[i]) : letters[0] + std::to_string(i);
    if (used.insert(name).second) return name;
  }
}

}  // namespace

std::string describe_shape(const RuleInstance& rule) {
  std::string name = word_for(rule.left);
  std::string last;
  for (const Expr operand : rule.left.operands()) {
    if (operand.operands().empty() || word_for(operand) == last) continue;
    name += (last.empty() ? "_of_" : "_and_") + word_for(operand);
    last = word_for(operand);
  }
  const std::vector<Expr> used = variables_in({rule.right});
  if (std::ranges::all_of(used, [&](Expr e) { return std::ranges::count(rule.constants, e) != 0; }))
    return name + "_to_constant";
  return name + "_to_" + (rule.right.op() == Op::Var ? "operand" : word_for(rule.right));
}

Pattern with_short_names(Context& context, const Pattern& pattern) {
  std::set<std::string> used;
  for (const Expr variable : pattern.rule.variables) {
    if (variable.text().size() == 1) used.emplace(variable.text());
  }
  Pattern named = pattern;
  named.meanings.clear();
  std::unordered_map<Expr, Expr> names;
  for (const Expr variable : pattern.rule.variables) {
    const bool is_constant = std::ranges::count(pattern.rule.constants, variable) != 0;
    const std::string_view letters = is_constant ? "cdefgh" : (variable.type() == Type::Bool ? "pqrs" : "xyzuvw");
    const Expr short_named =
        variable.text().size() == 1 ? variable : context.var(take_name(letters, used), variable.type());
    names.emplace(variable, short_named);
    named.meanings.emplace(short_named, pattern.meanings.at(variable));
  }
  Rebuilder renamed = substitution(context, names);
  for (Expr* side : {&named.rule.left, &named.rule.right, &named.rule.condition})
    *side = *side ? renamed(*side) : *side;
  for (auto* list : {&named.rule.variables, &named.rule.constants})
    std::ranges::transform(*list, list->begin(), std::ref(renamed));
  return named;
}

std::optional<Equation> named_after(Context& context, const Pattern& pattern, const Equation& example) {
  std::vector<Expr> variables = variables_in({example.left, example.facts});
  std::vector<Expr> spare = pattern.rule.variables;
  std::set<std::string> used;
  for (const Expr variable : variables) used.emplace(variable.text());
  for (const Expr variable : spare) used.emplace(variable.text());
  std::erase_if(spare, [&](Expr own) { return is_index(own.type()) || std::erase(variables, own) != 0; });

  std::unordered_map<Expr, Expr> names;
  for (const Expr variable : variables) {
    if (is_index(variable.type())) {
      const auto own = std::ranges::find(pattern.rule.variables, variable.text(), &Expr::text);
      if (variable.text().starts_with("term_") || (own != pattern.rule.variables.end() && !is_index(own->type())))
        names.emplace(variable, context.var(take_name("ijkmn", used), variable.type()));
      continue;
    }
    const auto own = std::ranges::find(spare, variable.type(), &Expr::type);
    if (own == spare.end()) return std::nullopt;
    names.emplace(variable, *own);
    spare.erase(own);
  }
  Rebuilder renamed = substitution(context, names);
  return Equation{renamed(example.left), {}, example.facts ? renamed(example.facts) : Expr()};
}

}  // namespace tc::synthesis
