#include <tc/egraph/optimizer.h>

#include <algorithm>

#include <tc/egraph/scope/dead_branches.h>
#include <tc/egraph/scope/program_rewriter.h>
#include <tc/ir/deep_stack.h>

namespace tc {
namespace {

std::size_t depth_of(const std::vector<Expr>& exprs) {
  std::size_t depth = 0;
  for (const Expr e : exprs) depth = std::max<std::size_t>(depth, e.depth());
  return depth;
}

std::size_t depth_of(const Program& program) {
  std::size_t depth = 0;
  for (const Stmt& outer : program.stmts) {
    walk(outer, [&](const Stmt& stmt) {
      for_each_expr(stmt, [&](Expr e) { depth = std::max<std::size_t>(depth, e.depth()); });
    });
  }
  return depth;
}

}  // namespace

struct Optimizer::State {
  explicit State(RuleSet given) : rules(std::move(given)) {}

  RuleSet rules;
  Statistics statistics;
  egraph::Scope scope;
  egraph::LevelOf level_of = [this](Expr leaf) { return scope.level_of(leaf); };
  egraph::Engine engine{rules, statistics};
};

Optimizer::Optimizer(RuleSet rules) : state_(std::make_unique<State>(std::move(rules))) {}
Optimizer::Optimizer(Optimizer&&) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&&) noexcept = default;
Optimizer::~Optimizer() = default;

const Statistics& Optimizer::statistics() const { return state_->statistics; }

Expr Optimizer::simplify(Context& context, Expr expr, const Options& options) {
  if (options.level == 0) return expr;
  State& state = *state_;
  with_stack_for(std::max<std::size_t>(expr.depth(), depth_of(options.assumptions)), [&] {
    state.engine.start(context, options, options.target.value_or(Target::Generic), state.level_of);
    const egraph::Scope::Nested nested(state.scope);
    for (const Expr assumption : options.assumptions) {
      if (!expr.has_extern() || !assumption.has_load()) state.scope.assume({assumption, true, false});
    }
    state.statistics.cost_before += state.engine.cost(expr).plain;
    expr = egraph::ExprSimplifier(context, state.engine, state.scope).simplify(expr, egraph::Width::Same);
    state.statistics.cost_after += state.engine.cost(expr).plain;
  });
  return expr;
}

Program Optimizer::optimize(Context& context, Program program, const Options& options) {
  if (options.level == 0) return program;
  State& state = *state_;
  const bool has_threads = std::any_of(program.stmts.begin(), program.stmts.end(), egraph::binds_threads);
  with_stack_for(std::max(depth_of(program), depth_of(options.assumptions)), [&] {
    state.engine.start(context, options, options.target.value_or(has_threads ? Target::Cuda : Target::Cpu),
                       state.level_of);
    egraph::ProgramRewriter(context, state.engine, state.scope, options, state.statistics).rewrite(program);
  });
  return program;
}

}  // namespace tc
