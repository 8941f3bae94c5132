#include <tc/ir/transform/edit.h>

#include <algorithm>

namespace tc {

void edit_blocks(Stmt& stmt, const std::function<void(Block&)>& edit) {
  for_each_block(stmt, [&](const Block& block) { edit(const_cast<Block&>(block)); });
}

void edit_exprs(Stmt& stmt, const std::function<void(Expr&)>& edit) {
  std::visit(
      [&]<class Kind>(Kind& node) {
        if constexpr (requires { node.begin; }) edit(node.begin);
        if constexpr (requires { node.end; }) edit(node.end);
        if constexpr (requires { node.condition; }) edit(node.condition);
        if constexpr (requires { node.step; }) edit(node.step);
        if constexpr (requires { node.target; }) edit(node.target);
        if constexpr (requires { node.value; }) {
          if (node.value) edit(node.value);
        }
        if constexpr (std::is_same_v<Kind, Allocate>) {
          for (Expr& extent : node.buffer.shape) edit(extent);
        }
        if constexpr (std::is_same_v<Kind, ScheduleBlock>) {
          for (Binding& binding : node.bindings) edit(binding.value);
        }
      },
      stmt.node);
}

void edit_declared(Stmt& stmt, const std::function<void(Expr&)>& edit) {
  if (auto* let = stmt.as<Let>()) edit(let->var);
  if (auto* loop = stmt.as<For>()) edit(loop->var);
  if (auto* loop = stmt.as<PolyFor>()) edit(loop->var);
  if (auto* block = stmt.as<ScheduleBlock>()) std::ranges::for_each(block->bindings, edit, &Binding::var);
}

void edit_header(Stmt& stmt, const std::function<void(Expr&)>& edit) {
  auto* function = stmt.as<FunctionDef>();
  if (function == nullptr) return;
  for (Parameter& parameter : function->parameters) {
    if (parameter.shape) std::ranges::for_each(*parameter.shape, edit);
  }
}

void edit_all(std::vector<Stmt>& stmts, const std::function<void(Stmt&)>& edit) {
  for (Stmt& stmt : stmts) {
    edit(stmt);
    edit_blocks(stmt, [&](Block& block) { edit_all(block.stmts, edit); });
  }
}

}  // namespace tc
