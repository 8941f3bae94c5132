#include <tc/ir/transform/copier.h>

#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/edit.h>

namespace tc {

Copier::Copier(Context& destination)
    : copy_of_([&destination](Expr e, Operands operands) { return destination.with_operands(e, operands); }, true) {}

void Copier::copy(std::vector<Expr>& exprs) {
  for (Expr& e : exprs) copy(e);
}

void Copier::copy(std::vector<Stmt>& stmts) {
  edit_all(stmts, [this](Stmt& stmt) {
    edit_exprs(stmt, [this](Expr& e) { copy(e); });
    edit_declared(stmt, [this](Expr& e) { copy(e); });
    edit_header(stmt, [this](Expr& e) { copy(e); });
  });
}

void Copier::copy(Expr& e) {
  if (e) with_stack_for(e.depth(), [&] { e = copy_of_(e); });
}

}  // namespace tc
