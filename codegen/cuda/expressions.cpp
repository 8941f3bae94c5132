#include <tc/codegen/cuda/expressions.h>

#include <cmath>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/error.h>
#include <tc/ir/eval/operations.h>

namespace tc::cuda {
namespace {

constexpr std::size_t kMostNodesInLine = 80;

/// The value of a literal, as an operand of `type`.
std::optional<Value> literal_as(Expr expr, Type type) {
  return expr.op() == Op::Literal ? convert(expr.value(), type) : std::nullopt;
}

}  // namespace

bool may_divide_by_zero(Expr expr) {
  if (!is_dividing(expr) || is_float(expr.type())) return false;
  const std::optional<Value> divisor = literal_as(expr[1], expr.type());
  return !divisor || divisor->bits == 0;
}

Code Expressions::code(Expr expr, Type type) {
  const Steps::Scope scope(steps_);
  return operand(expr, type);
}

Code Expressions::cell(Expr access) {
  const Steps::Scope scope(steps_);
  return element(access);
}

bool Expressions::fits_line(Expr expr) { return printed_size(expr, kMostNodesInLine + 1) <= kMostNodesInLine; }

bool Expressions::is_input(Expr expr) {
  const Op op = expr.op();
  if (!is_float(expr.type()) || !fits_line(expr)) return false;
  if (op == Op::Var) {
    const Variable* variable = variables.find(expr.text());
    return variable != nullptr && variable->is_input;
  }
  if (op == Op::Load) {
    const Memory* memory = buffers.find(expr.text());
    return memory != nullptr && memory->is_input;
  }
  if (op != Op::Cast && op != Op::Div && !is_ring_operation(op)) return false;
  bool has_input = false;
  for (const Expr inner : expr.operands()) {
    if (inner.op() == Op::Literal) continue;
    if (!is_input(inner)) return false;
    has_input = true;
  }
  return has_input;
}

Code Expressions::operand(Expr expr, Type type) {
  if (expr.op() == Op::Literal) {
    if (const std::optional<Value> converted = convert(expr.value(), type)) return scalars_.literal(*converted);
  }
  return scalars_.convert(fits_line(expr) ? spell(expr) : Code{step(expr)}, expr.type(), type);
}

std::string Expressions::step(Expr expr) {
  if (const std::string* known = steps_.find(expr)) return *known;
  std::string name;
  if (is_lazy(expr.op())) {
    name = lazy_step(expr);
  } else {
    const Code value = spell(expr);
    name = writer_.declare("t");
    writer_.line("const " + scalars_.type(expr.type()) + ' ' + name + " = " + value.text + ';');
  }
  steps_.add(expr, name);
  return name;
}

std::string Expressions::lazy_step(Expr expr) {
  const Code condition = operand(expr[0], Type::Bool);
  std::string name = writer_.declare("t");
  const auto arm = [&](const std::string& heading, Expr value) {
    const Steps::Scope scope(steps_);
    writer_.braced(heading, [&] { writer_.line(name + " = " + operand(value, expr.type()).text + ';'); });
  };
  if (expr.op() == Op::Select) {
    writer_.line(scalars_.type(expr.type()) + ' ' + name + ';');
    arm("if (" + condition.text + ')', expr[1]);
    arm("else", expr[2]);
  } else {
    writer_.line("bool " + name + " = " + condition.text + ';');
    arm((expr.op() == Op::And ? "if (" : "if (!") + name + ')', expr[1]);
  }
  return name;
}

Code Expressions::spell(Expr expr) {
  const Op op = expr.op();
  if (op == Op::Literal) return scalars_.literal(expr.value());
  if (op == Op::Load) return element(expr);
  if (op == Op::Cast) return operand(expr[0], expr.type());
  if (expr.is_pure_call()) return by_multiplier(expr);
  if (is_foreign(op)) throw Error("an expression has no meaning in CUDA");
  if (op == Op::Var) {
    const Variable* found = variables.find(expr.text());
    if (found == nullptr) throw Error("'" + std::string(expr.text()) + "' is not declared");
    return scalars_.convert({found->name}, found->type, expr.type());
  }
  if (is_ordering(op)) return order(expr, Expr());
  if (is_min_or_max(op)) return order(expr, expr[op == Op::Min ? 1 : 0]);
  const Type type = operand_type(expr);
  if (op == Op::Select) {
    const Code condition = is_ordering(expr[0].op()) ? order(expr[0], expr[2]) : operand(expr[0], Type::Bool);
    return {condition.operand() + " ? " + infix(operand(expr[1], type), ":", operand(expr[2], type)).text, true};
  }
  const Code x = operand(expr[0], type);
  const bool is_binary = expr.operands().size() > 1;
  Code y = is_binary ? operand(expr[1], type) : Code{};
  if (check_divisor && may_divide_by_zero(expr)) y = check_divisor(y);
  if (op == Op::And || op == Op::Or) return infix(x, op == Op::And ? "&&" : "||", y);
  if (is_call_of(expr, Function::Fma)) return scalars_.fma(type, x, y, operand(expr[2], type));
  if (is_call_of(expr, Function::BitCast)) return scalars_.bit_cast(x, type, expr.type());
  if (op == Op::Call) return scalars_.call(expr.function(), type, x, y);
  return is_binary ? scalars_.binary(op, type, x, y) : scalars_.unary(op, type, x);
}

/// The only pure calls in a kernel are those of ir/kernel/multipliers.h.
Code Expressions::by_multiplier(Expr call) {
  scalars_.require(Helper::Multipliers);
  std::string arguments;
  for (const Expr each : call.operands())
    arguments += (arguments.empty() ? "" : ", ") + operand(each, each.type()).text;
  return {"tc::" + std::string(call.text()) + '(' + arguments + ')'};
}

/// An ordering, a `min` or a `max`. `otherwise`, if it is known, is what is chosen when the comparison fails.
Code Expressions::order(Expr expr, Expr otherwise) {
  const Op op = expr.op();
  const Type type = operand_type(expr);
  const Code x = operand(expr[0], type);
  const Code y = operand(expr[1], type);
  const std::size_t smaller = op == Op::Gt || op == Op::Ge ? 1 : 0;
  const bool is_plain =
      !is_float(type) || is_folded_rightly(expr[smaller], expr[1 - smaller], op != Op::Le && op != Op::Ge, otherwise);
  return scalars_.binary(op, type, x, y, !is_plain);
}

// NVIDIA's compilers fold a comparison with a constant, and the select or `if` that it steers, into one instruction.
// With a zero they err: `x < 0 ? x : 0` becomes a `min`, which gives -0.0 for -0.0, and `0 < x ? x : 0` around a
// `min` with 1 becomes a saturation, which gives 0 for NaN. The zero may reach the comparison through a let, a buffer
// or an unrolled loop, so a comparison stays visible only where that is known to do no harm.
bool Expressions::is_folded_rightly(Expr smaller, Expr larger, bool is_strict, Expr otherwise) {
  const Type type = common_type(smaller.type(), larger.type());
  const std::optional<Value> low = literal_as(smaller, type);
  const std::optional<Value> high = literal_as(larger, type);
  if (!low && !high) return is_input(smaller) && is_input(larger);
  const double constant = (low ? low : high)->as_double();
  const Expr other = low ? larger : smaller;
  if (constant != 0 || (is_strict && otherwise == other)) return true;
  // `x > 0` and `x <= 0` put both zeros on the side of the smaller, as the instructions do when the constant is +0.0.
  return !std::signbit(constant) && is_strict == low.has_value() && is_input(other);
}

Code Expressions::element(Expr access) {
  const Memory* memory = buffers.find(access.text());
  if (memory == nullptr) throw Error("'" + std::string(access.text()) + "' is not a buffer");
  if (access.operands().size() == 1 && access[0].type() == Type::Int32) {
    return {memory->name + '[' + operand(access[0], Type::Int32).text + ']'};
  }
  Code offset{"0"};
  for (std::size_t axis = 0; axis < access.operands().size(); ++axis) {
    const Code index = operand(access[axis], memory->offset_type);
    offset = axis == 0 ? index : infix(infix(offset, "*", memory->extents[axis]), "+", index);
  }
  return {memory->name + '[' + offset.text + ']'};
}

}  // namespace tc::cuda
