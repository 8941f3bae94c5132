#include <utility>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/dead_branches.h>

namespace tc::egraph {
namespace {

class Simplifier : public ScopedWalk {
 public:
  explicit Simplifier(PassContext& pass) : ScopedWalk(pass), pass_(pass) {}

 private:
  /// Simplifies until nothing changes, so that a second run finds nothing to do.
  void change(Expr& e, Role role) override {
    constexpr int kMostTrips = 6;
    if (e.operands().empty() || (pass_.keeps_settled && pass_.settled.contains(e))) return;
    statistics_.cost_before += engine_.cost(e).plain;
    for (int trip = 0; trip < kMostTrips; ++trip) {
      const Expr simple = role == Role::Cell ? simplifier_.simplify_operands(e) : simplifier_.simplify(e, Width::Same);
      if (std::exchange(e, simple) == simple) break;
      note_change();
    }
    statistics_.cost_after += engine_.cost(e).plain;
    if (options_.level > 1) pass_.settled.insert(e);
  }

  void handle_all(Block& block) override {
    for (Stmt& stmt : block.stmts) visit(stmt);
    if (drop_dead_branches(block.stmts)) note_change();
  }

  PassContext& pass_;
  ExprSimplifier simplifier_{context_, engine_, scope_, tracer_};
};

}  // namespace

bool simplify(PassContext& pass, Program& program) { return Simplifier(pass).run(program); }

}  // namespace tc::egraph
