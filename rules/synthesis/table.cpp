#include <tc/rules/synthesis/table.h>

#include <array>
#include <cmath>

#include <tc/egraph/graph/integer_math.h>
#include <tc/ir/analysis/comparisons.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/functions.h>

namespace tc::synthesis {

Operation Operation::of(Expr e) {
  const Type domain = e.op() == Op::Cast ? e[0].type() : operand_type(e);
  return {e.op(), domain, e.type(), e.op() == Op::Call ? e.function() : Function::Abs};
}

int Operation::arity() const {
  if (op == Op::Cast) return 1;
  return op == Op::Call ? function_info(function).arity : op_info(op).arity;
}

Expr Operation::make(Context& context, Operands operands) const {
  if (op == Op::Cast) return context.cast(result, operands[0]);
  if (op == Op::Call) return context.call(function, result, operands);
  if (op == Op::Select) return context.select(operands[0], operands[1], operands[2]);
  if (is_comparison(op) && operands[0].op() == Op::Literal)
    return context.binary(is_ordering(op) ? mirrored(op) : op, operands[1], operands[0]);
  return is_unary(op) ? context.unary(op, operands[0]) : context.binary(op, operands[0], operands[1]);
}

Cell Operation::in_general(Cell a, Cell b, Cell c) const {
  if (is_lazy(op) && a == (op == Op::Or ? 1 : 0)) return a;
  if (a == kNoValue || b == kNoValue || c == kNoValue) return kNoValue;
  if (is_logical(op) || (is_index(domain) && op != Op::Call && op != Op::Cast)) {
    const std::optional<egraph::Wide> value = exact_value<egraph::Wide>(op, a, b);
    return value && egraph::fits_int64(*value) ? static_cast<Cell>(*value) : kNoValue;
  }
  if (is_division(op) && is_integer(domain) && b == 0) return is_remainder(op) ? a : 0;
  const std::array values = {Value::integer(domain, a), Value::integer(domain, b), Value::integer(domain, c)};
  const std::span operands(values.data(), static_cast<std::size_t>(arity()));
  std::optional<Value> value;
  if (op == Op::Cast) {
    value = convert(values[0], result);
  } else {
    value = op == Op::Call ? tc::apply(function, result, operands) : tc::apply(op, operands);
  }
  return value ? value->as_int() : kNoValue;
}

const Column& Table::operator[](Expr e) {
  const auto known = columns_.find(e);
  return known != columns_.end() ? known->second : columns_.emplace(e, compute(e)).first->second;
}

Column Table::compute(Expr e) {
  Column column(size(), e.value().as_int());
  work_.charge(std::ssize(column) + 16);
  if (e.op() == Op::Literal) return column;
  if (e.op() == Op::Var) {
    for (std::size_t i = 0; i < size(); ++i) column[i] = points_[i].find(e.text())->second.as_int();
    return column;
  }
  const Operation operation = Operation::of(e);
  const std::size_t last = e.operands().size() - 1;
  const Column& a = (*this)[e[0]];
  const Column& b = (*this)[e[std::min<std::size_t>(last, 1)]];
  const Column& c = (*this)[e[last]];
  for (std::size_t i = 0; i < size(); ++i) column[i] = operation(a[i], b[i], c[i]);
  return column;
}

bool is_same(Cell a, Cell b, Type type, bool within_rounding) {
  if (a == b || !within_rounding || !is_float(type)) return a == b;
  const double first = Value::integer(type, a).as_double();
  const double second = Value::integer(type, b).as_double();
  const double tolerance = is_half(type) ? 3e-2 : 1e-4;
  return std::isfinite(first - second) &&
         std::abs(first - second) <= tolerance * (std::abs(first) + std::abs(second) + 1e-2);
}

}  // namespace tc::synthesis
