#include <tc/egraph/graph/folding.h>

#include <array>

#include <tc/ir/eval/exact.h>
#include <tc/ir/eval/operations.h>

namespace tc::egraph {
namespace {

constexpr std::size_t kMostOperands = 3;

std::optional<Value> evaluate_typed(const Shape& shape, std::span<const std::int64_t> operands) {
  const bool is_narrow_call = shape.op == Op::Call && shape.exact == Type::Int32;
  std::array<Value, kMostOperands> values;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (is_narrow_call && !fits_int32(operands[i])) return std::nullopt;
    values[i] = Value::integer(is_narrow_call ? Type::Int32 : shape.domain, operands[i]);
  }
  const std::span<const Value> arguments(values.data(), operands.size());
  if (shape.op == Op::Cast) return convert(values[0], shape.exact);
  if (shape.op != Op::Call) return apply(shape.op, arguments);
  const auto function = static_cast<Function>(shape.payload);
  return is_exact(function) ? apply(function, shape.exact, arguments) : std::nullopt;
}

}  // namespace

std::optional<std::int64_t> evaluate(const Shape& shape, std::span<const std::int64_t> operands) {
  if (!is_known(shape.sort) || !is_known(shape.domain) || shape.is_leaf()) return std::nullopt;
  if (shape.op == Op::Select) return operands[operands[0] != 0 ? 1 : 2];
  if (is_logical(shape.op) || (shape.domain == kInt && shape.op != Op::Cast && shape.op != Op::Call)) {
    const std::optional<Wide> value = exact_value<Wide>(shape.op, operands.front(), operands.back());
    return value && fits_int64(*value) ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
  }
  const std::optional<Value> value = evaluate_typed(shape, operands);
  return value && !(shape.is_number() && is_unsigned(shape.domain) && value->as_int() < 0)
             ? std::optional(value->as_int())
             : std::nullopt;
}

std::optional<Form> fold(EGraph& graph, const Shape& shape, std::span<const Form> operands) {
  if (shape.is_leaf()) return std::nullopt;
  std::array<std::int64_t, kMostOperands> bits{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Form& operand = operands[i];
    const bool is_literal = operand.is_atom() && graph.head(operand[0].id).shape.op == Op::Literal;
    if (!is_literal && !operand.is_constant()) return std::nullopt;
    bits[i] = is_literal ? static_cast<std::int64_t>(graph.head(operand[0].id).shape.payload) : operand.constant;
  }
  const std::optional<std::int64_t> value = evaluate(shape, {bits.data(), operands.size()});
  if (!value) return std::nullopt;
  if (shape.sort == kInt) return Form::of_constant(*value);
  return graph.atom(graph.literal(Value::integer(shape.sort, *value)));
}

}  // namespace tc::egraph
