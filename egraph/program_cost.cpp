#include <tc/egraph/program_cost.h>

#include <tc/egraph/scope/each_expression.h>
#include <tc/ir/conventions.h>
#include <tc/ir/transform/copier.h>

namespace tc {

ProgramCost cost_of(Program program, std::optional<Target> target) {
  Context context(dialect_of(program.stmts));
  Copier(context).copy(program.stmts);
  ProgramCost total;
  egraph::for_each_expression(context, std::move(program), {.target = target},
                              [&](const egraph::WalkContext& walk, Expr e, Location /*location*/) {
                                const egraph::Cost cost = walk.engine.cost(e);
                                total.plain += cost.plain;
                                total.weighted += cost.weighted;
                              });
  return total;
}

}  // namespace tc
