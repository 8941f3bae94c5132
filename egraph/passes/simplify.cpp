#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/dead_branches.h>

namespace tc::egraph {
namespace {

class Simplifier : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  void change(Expr& e, Role role) override {
    if (e.operands().empty() || (pass_.keeps_settled && pass_.settled.contains(e))) return;
    statistics_.cost_before += engine_.cost(e).plain;
    replace(e, simplified(e, role));
    statistics_.cost_after += engine_.cost(e).plain;
    if (options_.level > 1) pass_.settled.insert(e);
  }

  void handle_all(Block& block) override {
    for (Stmt& stmt : block.stmts) visit(stmt);
    if (drop_dead_branches(block.stmts)) note_change();
  }
};

}  // namespace

bool simplify(PassContext& pass, Program& program) { return Simplifier(pass).run(program); }

}  // namespace tc::egraph
