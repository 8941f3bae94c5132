#include <tc/egraph/trace/replay.h>

#include <algorithm>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/text/printer.h>

namespace tc::egraph {

Expr spell_template(const Replay& replay, TermWriter& writer, Instance& instance, TemplateId id) {
  const Template& step = instance.program().templates[id];
  const bool is_value = step.arity == 0 || (step.is_linear && is_index(step.expr.type()));
  if (is_value) return writer.of_form(instance.build(id));
  std::vector<Expr> operands;
  operands.reserve(step.arity);
  for (std::size_t i = 0; i < step.arity; ++i)
    operands.push_back(spell_template(replay, writer, instance, step.operands[i]));
  // The graph folds this, so a message must not price it as an operation.
  const bool is_constant = std::ranges::all_of(operands, [](Expr e) { return e.op() == Op::Literal; });
  if (is_constant && is_index(step.expr.type())) return writer.of_form(instance.build(id));
  return replay.context.with_operands(step.expr, operands);
}

std::string describe(Expr e) {
  constexpr double kLargestShown = 100'000;
  return tree_size(e) <= kLargestShown ? to_string(e) : "(a very large term)";
}

}  // namespace tc::egraph
