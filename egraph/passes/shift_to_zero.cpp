#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/split.h>

namespace tc::egraph {

/// A piece of a loop from 0 starts between 0 and its end, or at 0 if that is negative. So its length fits its type.
bool shift_pieces_to_zero(PassContext& pass, Program& program) {
  bool has_changed = false;
  edit_all(program.stmts, [&](Stmt& stmt) {
    For* loop = stmt.as<For>();
    if (loop == nullptr || constant_in(loop->begin) == 0 || pass.whole.contains(loop->var.text())) return;
    shift_to_zero(pass.context, *loop);
    has_changed = true;
  });
  return has_changed;
}

}  // namespace tc::egraph
