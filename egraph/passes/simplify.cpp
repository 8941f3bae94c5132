#include <tc/egraph/passes/simplify.h>

#include <tc/ir/transform/dead_branches.h>

namespace tc::egraph {

/// Simplifies until nothing changes, so that a second run finds nothing to do.
void ProgramRewriter::change(Expr& e, Role role) {
  constexpr int kMostPasses = 6;
  if (e.operands().empty() || (keeps_settled_ && settled_.contains(e))) return;
  statistics_.cost_before += engine_.cost(e).plain;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const Expr before =
        std::exchange(e, role == Role::Cell ? simplifier_.simplify_operands(e) : simplifier_.simplify(e, Width::Same));
    if (e == before) break;
    note_change();
  }
  statistics_.cost_after += engine_.cost(e).plain;
  if (options_.level > 1) settled_.insert(e);
}

void ProgramRewriter::handle_all(Block& block) {
  for (Stmt& stmt : block.stmts) visit(stmt);
  if (drop_dead_branches(block.stmts)) note_change();
}

}  // namespace tc::egraph
