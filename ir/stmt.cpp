#include <tc/ir/stmt.h>

#include <algorithm>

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
  for_each_block(stmt, [&](const Block& block) {
    for (const Stmt& inner : block.stmts) walk(inner, visit);
  });
}

std::size_t depth_of(const Program& program) {
  std::size_t depth = 0;
  const auto note = [&](Expr e) { depth = std::max<std::size_t>(depth, e.depth()); };
  for (const Stmt& outer : program.stmts) {
    walk(outer, [&](const Stmt& stmt) {
      for_each_expr(stmt, note);
      const auto* function = stmt.as<FunctionDef>();
      if (function == nullptr) return;
      for (const Parameter& parameter : function->parameters) {
        if (parameter.shape) std::ranges::for_each(*parameter.shape, note);
      }
    });
  }
  return depth;
}

}  // namespace tc
