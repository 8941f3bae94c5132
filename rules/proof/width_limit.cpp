#include <tc/rules/proof/width_limit.h>

#include <algorithm>

#include <tc/ir/smt/theorem.h>
#include <tc/ir/transform/conditions.h>

namespace tc::rules {

Expr variables_fit(Context& context, const RuleInstance& instance) {
  // No literal holds the bound itself, so it is put on the high bits.
  constexpr unsigned kLowBits = 32;
  constexpr std::int64_t kEnd = std::int64_t{1} << (smt::kPatternVariableWidth - 1 - kLowBits);
  const auto number = [&](std::int64_t value) { return context.integer(Type::Int64, value); };
  Expr all;
  for (const Expr variable : instance.variables) {
    if (!is_index(variable.type()) || std::ranges::count(instance.constants, variable) != 0) continue;
    const Expr high = context.binary(Op::FloorDiv, variable, number(std::int64_t{1} << kLowBits));
    all = conjoin(context, all, context.binary(Op::Ge, high, number(-kEnd)));
    all = conjoin(context, all, context.binary(Op::Lt, high, number(kEnd)));
  }
  return all;
}

void limit_width(std::vector<Rule>& rules, const std::string& name) {
  const auto rule = std::ranges::find(rules, name, &Rule::name);
  if (rule == rules.end()) return;
  const auto context = std::make_shared<Context>();
  *rule = copied_into(context, *rule);
  for (RuleInstance& instance : rule->instances)
    instance.condition = conjoin(*context, instance.condition, variables_fit(*context, instance));
}

}  // namespace tc::rules
