#include <tc/rules/proof/width_limit.h>

#include <algorithm>

#include <tc/ir/smt/theorem.h>
#include <tc/ir/transform/copier.h>

namespace tc::rules {
namespace {

Expr both(Context& context, Expr a, Expr b) { return a && b ? context.binary(Op::And, a, b) : (a ? a : b); }

void limit_width(Rule& rule) {
  const auto context = std::make_shared<Context>();
  Copier copier(*context);
  const auto copy = [&](Expr& expr) {
    if (!expr) return;
    std::vector one = {expr};
    copier.copy(one);
    expr = one[0];
  };
  for (RuleInstance& instance : rule.instances) {
    for (Expr* expr : {&instance.left, &instance.right, &instance.condition}) copy(*expr);
    for (std::vector<Expr>* exprs : {&instance.variables, &instance.constants, &instance.lemmas}) copier.copy(*exprs);
    instance.condition = both(*context, instance.condition, variables_fit(*context, instance));
  }
  for (RuleExample& example : rule.examples) {
    for (Expr* expr : {&example.input, &example.expected, &example.facts}) copy(*expr);
  }
  rule.context = context;
}

}  // namespace

Expr variables_fit(Context& context, const RuleInstance& instance) {
  // No literal holds the bound itself, so it is put on the high bits.
  constexpr unsigned kLowBits = 32;
  constexpr std::int64_t kEnd = std::int64_t{1} << (smt::kPatternVariableWidth - 1 - kLowBits);
  const auto number = [&](std::int64_t value) { return context.integer(Type::Int64, value); };
  Expr all;
  for (const Expr variable : instance.variables) {
    if (!is_index(variable.type()) || std::ranges::count(instance.constants, variable) != 0) continue;
    const Expr high = context.binary(Op::FloorDiv, variable, number(std::int64_t{1} << kLowBits));
    all = both(context, all, context.binary(Op::Ge, high, number(-kEnd)));
    all = both(context, all, context.binary(Op::Lt, high, number(kEnd)));
  }
  return all;
}

void limit_width(std::vector<Rule>& rules, const std::string& name) {
  if (const auto rule = std::ranges::find(rules, name, &Rule::name); rule != rules.end()) limit_width(*rule);
}

}  // namespace tc::rules
