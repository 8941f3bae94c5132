#include <tc/egraph/scope/each_expression.h>

#include <tc/egraph/parallel.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/support/deep_stack.h>

namespace tc::egraph {
namespace {

class ExpressionWalk : public ScopedWalk {
 public:
  ExpressionWalk(const WalkContext& walk, std::function<void(Expr, Location)> visit)
      : ScopedWalk(walk), visit_(std::move(visit)) {}

 private:
  void handle_all(Block& block) override {
    for (Stmt& stmt : block.stmts) {
      location_ = stmt.location;
      visit(stmt);
    }
  }

  void change(Expr& e, Role /*role*/) override {
    if (!e.operands().empty()) visit_(e, location_);
  }

  std::function<void(Expr, Location)> visit_;
  Location location_;
};

}  // namespace

void for_each_expression(Context& context, Program program, const Options& options,
                         const std::function<void(const WalkContext&, Expr, Location)>& visit) {
  const std::size_t depth = nesting_depth(program.stmts);
  std::vector<Part> parts;
  split_program(std::move(program), options, parts);

  const RuleSet no_rules;
  Statistics statistics;
  Scope scope;
  const LevelOf level_of = [&scope](Expr leaf) { return scope.level_of(leaf); };
  Engine engine(no_rules, statistics);
  const WalkContext walk{context, engine, scope, options, statistics, nullptr};
  ExpressionWalk expressions(walk, [&](Expr e, Location location) { visit(walk, e, location); });
  with_stack_for(depth, [&] {
    for (Part& part : parts) {
      engine.start(context, options, part.target, level_of);
      expressions.run(part.program);
    }
  });
}

}  // namespace tc::egraph
