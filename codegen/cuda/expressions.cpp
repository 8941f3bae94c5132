#include <tc/codegen/cuda/expressions.h>

#include <tc/ir/error.h>
#include <tc/ir/eval/operations.h>

namespace tc::cuda {
namespace {

constexpr std::size_t kMostNodesInLine = 80;

}  // namespace

Code Expressions::code(Expr expr, Type type) {
  const Steps::Scope scope(steps_);
  return operand(expr, type);
}

Code Expressions::cell(Expr access) {
  const Steps::Scope scope(steps_);
  return element(access);
}

bool Expressions::fits_line(Expr expr) { return tree_size(expr) <= kMostNodesInLine; }

std::size_t Expressions::tree_size(Expr expr) {
  if (expr.depth() > kMostNodesInLine) return kMostNodesInLine + 1;
  if (const auto found = tree_sizes_.find(expr); found != tree_sizes_.end()) return found->second;
  std::size_t size = 1;
  for (const Expr inner : expr.operands()) size += tree_size(inner);
  return tree_sizes_[expr] = std::min(size, kMostNodesInLine + 1);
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
  if (op == Op::Extern || op == Op::Verbatim) throw Error("an expression has no meaning in CUDA");
  if (op == Op::Var) {
    const Variable* found = variables.find(expr.text());
    if (found == nullptr) throw Error("'" + std::string(expr.text()) + "' is not declared");
    return scalars_.convert({found->name}, found->type, expr.type());
  }
  const Type type = operand_type(expr);
  const Code x = operand(expr[0], op == Op::Select ? Type::Bool : type);
  if (op == Op::Select)
    return {x.operand() + " ? " + infix(operand(expr[1], type), ":", operand(expr[2], type)).text, true};
  const bool is_binary = expr.operands().size() > 1;
  const Code y = is_binary ? operand(expr[1], type) : Code{};
  if (op == Op::And || op == Op::Or) return infix(x, op == Op::And ? "&&" : "||", y);
  if (op == Op::Call && expr.function() == Function::Fma) return scalars_.fma(type, x, y, operand(expr[2], type));
  if (op == Op::Call) return scalars_.call(expr.function(), type, x, y);
  return is_binary ? scalars_.binary(op, type, x, y) : scalars_.unary(op, type, x);
}

Code Expressions::element(Expr access) {
  const Memory* memory = buffers.find(std::string(access.text()));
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
