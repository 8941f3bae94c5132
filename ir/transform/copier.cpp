#include <tc/ir/transform/copier.h>

#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/edit.h>

namespace tc {

template <class Kind>
void Copier::copy_fields(Kind& node) {
  if constexpr (requires { node.var; }) copy(node.var);
  if constexpr (requires { node.begin; }) copy(node.begin);
  if constexpr (requires { node.end; }) copy(node.end);
  if constexpr (requires { node.condition; }) copy(node.condition);
  if constexpr (requires { node.step; }) copy(node.step);
  if constexpr (requires { node.target; }) copy(node.target);
  if constexpr (requires { node.value; }) copy(node.value);
  if constexpr (requires { node.buffer; }) copy(node.buffer.shape);
  if constexpr (requires { node.bindings; }) {
    for (Binding& binding : node.bindings) copy_fields(binding);
  }
  if constexpr (requires { node.parameters; }) {
    for (Parameter& parameter : node.parameters) {
      if (parameter.shape) copy(*parameter.shape);
    }
  }
}

void Copier::copy(std::vector<Expr>& exprs) {
  for (Expr& e : exprs) copy(e);
}

void Copier::copy(std::vector<Stmt>& stmts) {
  for (Stmt& stmt : stmts) {
    std::visit([this](auto& node) { copy_fields(node); }, stmt.node);
    edit_blocks(stmt, [this](Block& body) { copy(body.stmts); });
  }
}

void Copier::copy(Expr& e) {
  if (e) with_stack_for(e.depth(), [&] { e = copy_of(e); });
}

Expr Copier::copy_of(Expr e) {
  if (const auto found = copies_.find(e); found != copies_.end()) return found->second;
  std::vector<Expr> operands;
  operands.reserve(e.operands().size());
  for (const Expr operand : e.operands()) operands.push_back(copy_of(operand));
  return copies_.emplace(e, destination_.with_operands(e, operands)).first->second;
}

}  // namespace tc
