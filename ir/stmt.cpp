#include <tc/ir/stmt.h>

#include <tc/ir/transform/edit.h>

namespace tc {

void for_each_block(const Stmt& stmt, const std::function<void(const Block&)>& visit) {
  std::visit(
      [&]<class Kind>(const Kind& node) {
        if constexpr (std::is_same_v<Kind, Block>) {
          visit(node);
        } else if constexpr (std::is_same_v<Kind, If>) {
          visit(node.then);
          if (node.otherwise) visit(*node.otherwise);
        } else if constexpr (requires { node.body; }) {
          visit(node.body);
        }
      },
      stmt.node);
}

void for_each_expr(const Stmt& stmt, const std::function<void(Expr)>& visit) {
  edit_exprs(const_cast<Stmt&>(stmt), [&](const Expr& e) { visit(e); });
}

void walk(const Stmt& stmt, const std::function<void(const Stmt&)>& visit) {
  visit(stmt);
  for_each_block(stmt, [&](const Block& block) { walk(block.stmts, visit); });
}

void walk(const std::vector<Stmt>& stmts, const std::function<void(const Stmt&)>& visit) {
  for (const Stmt& stmt : stmts) walk(stmt, visit);
}

}  // namespace tc
