#include <tc/egraph/graph/term_writer.h>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/definition.h>
#include <algorithm>

namespace tc::egraph {

Expr TermWriter::integer(std::int64_t value) {
  return context_.integer(style_ == Style::ForPeople && fits_int32(value) ? Type::Int32 : kInt, value);
}

Expr TermWriter::of_class(ClassId id) {
  const ClassId key = style_ == Style::ForPeople ? graph_.find(id) : id;
  const auto [known, is_new] = spelled_.try_emplace(key);
  if (!is_new && known->second) return known->second;
  // Heads can lead in a circle, and origins cannot.
  const bool by_head = is_new && style_ == Style::ForPeople;
  const Node& node = by_head ? graph_.head(id) : graph_.node(graph_.origin(key));
  Expr e = of_node(node);
  if (node.shape.is_leaf()) leaves_.emplace_back(e, node.owner);
  if (style_ == Style::ForZ3 && e.type() == Type::Int32) e = context_.cast(kInt, e);
  return spelled_[key] = e;
}

Expr TermWriter::plus(Expr sum, Wide constant) {
  if (!sum) return integer(static_cast<std::int64_t>(constant));
  if (constant == 0) return sum;
  const bool subtracts = constant < 0 && fits_int64(-constant);
  return context_.binary(subtracts ? Op::Sub : Op::Add, sum,
                         integer(static_cast<std::int64_t>(subtracts ? -constant : constant)));
}

/// Appends the terms whose coefficient has `sign`. With no `sum` yet, they are written without their sign.
Expr TermWriter::of_terms(const Form& form, int sign, Expr sum) {
  const Op op = sign < 0 && sum ? Op::Sub : Op::Add;
  for (const Term& term : form) {
    if ((term.coefficient < 0) != (sign < 0)) continue;
    Expr e = of_class(term.id);
    const Wide size = magnitude(term.coefficient);
    if (size != 1)
      e = context_.binary(Op::Mul, e, integer(fits_int64(size) ? static_cast<std::int64_t>(size) : term.coefficient));
    if (!fits_int64(size)) e = context_.unary(Op::Neg, e);
    sum = sum ? context_.binary(op, sum, e) : e;
  }
  return sum;
}

Expr TermWriter::of_form(const Form& form) {
  if (const Expr added = of_terms(form, 1, {})) return plus(of_terms(form, -1, added), form.constant);
  if (form.constant != 0 || form.is_constant()) return of_terms(form, -1, integer(form.constant));
  return context_.unary(Op::Neg, of_terms(form, -1, {}));
}

Expr TermWriter::of_test(Op op, ClassId tested) {
  const Node& sum = graph_.head(tested);
  if (style_ == Style::ForZ3 || !sum.shape.is_sum() || !fits_int32(sum.operands.constant)) {
    return context_.binary(op, of_class(tested), integer(0));
  }
  const Expr more = of_terms(sum.operands, 1, {});
  const Expr less = of_terms(sum.operands, -1, {});
  const std::int64_t constant = sum.operands.constant;
  if (!less) return context_.binary(op, plus(more, 0), integer(-constant));
  return op == Op::Ge ? context_.binary(Op::Lt, less, plus(more, constant + 1))
                      : context_.binary(op, plus(more, constant), less);
}

/// No cast gives it, but in the total meaning a sum may pass int64.
Expr TermWriter::number_of_uint64(Expr value) {
  const Expr low = context_.cast(kInt, value);
  if (style_ == Style::ForPeople) return low;
  const Expr quarters = context_.select(context_.binary(Op::Lt, low, integer(0)), integer(4), integer(0));
  return context_.binary(Op::Add, low, context_.binary(Op::Mul, quarters, integer(std::int64_t{1} << 62)));
}

Expr TermWriter::of_node(const Node& node) {
  const Shape& shape = node.shape;
  if (shape.is_linear()) return of_form(node.operands);
  if (shape.is_integer_test()) return of_test(shape.op, node.operands[0].id);
  std::vector<Expr> operands;
  for (const Term& operand : node.operands) operands.push_back(of_class(operand.id));
  if (shape.commutes() && operands.front().op() == Op::Literal)
    std::rotate(operands.begin(), operands.begin() + 1, operands.end());
  switch (shape.op) {
    case Op::Literal:
      return context_.literal({shape.sort, shape.payload});
    case Op::Var:
      return loader_.symbol(shape.payload);
    case Op::Load:
      if (const Expr call = loader_.symbol(shape.payload); call.is_pure_call() && style_ == Style::ForZ3) {
        return context_.load(callee_key(call.text()), call.type(), operands);
      }
      return context_.with_operands(loader_.symbol(shape.payload), operands);
    case Op::Cast:
      if (shape.is_number() && shape.domain == Type::UInt64) return number_of_uint64(operands[0]);
      return style_ == Style::ForPeople && shape.sort == Type::Unknown ? operands[0]
                                                                       : context_.cast(shape.exact, operands[0]);
    case Op::Call:
      if (static_cast<Function>(shape.payload) == Function::Defined) {
        return context_.call(Definition::of(shape.payload), operands);
      }
      return context_.call(static_cast<Function>(shape.payload), shape.exact, operands);
    case Op::Select:
      return context_.select(operands[0], operands[1], operands[2]);
    default:
      break;
  }
  Expr e = operands.size() == 1 ? context_.unary(shape.op, operands[0]) : operands[0];
  for (std::size_t i = 1; i < operands.size(); ++i) e = context_.binary(shape.op, e, operands[i]);
  return e;
}

}  // namespace tc::egraph
