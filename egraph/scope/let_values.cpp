#include <tc/egraph/scope/let_values.h>

#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {

void LetValues::forget(Expr var) {
  values_.erase(var.text());
  const auto found = users_.find(var.text());
  if (found == users_.end()) return;
  for (const std::string_view user : found->second) values_.erase(user);
  users_.erase(found);
}

void LetValues::remember(Expr var, Expr value) {
  const Expr opened = put_in(value);
  if (opened.depth() <= kDeepest) value = opened;
  if (value.depth() > kDeepest) return;
  values_[var.text()] = value;
  for (const Expr part : parts_of(value)) {
    if (part.op() == Op::Var) users_[part.text()].push_back(var.text());
  }
}

Expr LetValues::put_in(Expr e) const {
  if (values_.empty()) return e;
  return Rebuilder([&](Expr original, Operands operands) {
    const auto found = original.op() == Op::Var ? values_.find(original.text()) : values_.end();
    const bool is_let = found != values_.end() && found->second.type() == original.type();
    return is_let ? found->second : context_.with_operands(original, operands);
  })(e);
}

}  // namespace tc::egraph
