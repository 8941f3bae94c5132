#include <tc/egraph/program_cost.h>

#include <tc/egraph/parallel.h>
#include <tc/egraph/scope/scoped_walk.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/copier.h>

namespace tc {
namespace {

class CostWalk : public egraph::ScopedWalk {
 public:
  using ScopedWalk::ScopedWalk;

  ProgramCost total;

 private:
  void change(Expr& e, Role /*role*/) override {
    if (e.operands().empty()) return;
    const egraph::Cost cost = engine_.cost(e);
    total.plain += cost.plain;
    total.weighted += cost.weighted;
  }
};

}  // namespace

ProgramCost cost_of(Program program, std::optional<Target> target) {
  Context context(dialect_of(program.stmts));
  Copier(context).copy(program.stmts);
  const Options options{.target = target};
  const std::size_t depth = nesting_depth(program.stmts);
  std::vector<egraph::Part> parts;
  egraph::split_program(std::move(program), options, parts);

  const RuleSet no_rules;
  Statistics statistics;
  egraph::Scope scope;
  const egraph::LevelOf level_of = [&scope](Expr leaf) { return scope.level_of(leaf); };
  egraph::Engine engine(no_rules, statistics);
  CostWalk walk({context, engine, scope, options, statistics, nullptr});
  with_stack_for(depth, [&] {
    for (egraph::Part& part : parts) {
      engine.start(context, options, part.target, level_of);
      walk.run(part.program);
    }
  });
  return walk.total;
}

}  // namespace tc
