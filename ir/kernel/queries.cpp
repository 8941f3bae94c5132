#include <tc/ir/kernel/queries.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

constexpr std::size_t kLargestTerm = 200;

/// The same operation without sign, where it wraps.
Expr wrapping(Context& context, Expr e, std::vector<Expr> operands) {
  const Type type = unsigned_of(e.type());
  for (Expr& operand : operands) {
    operand = converted(context, operand, e.type());
    operand = operand.op() == Op::Cast && operand[0].type() == type ? operand[0] : context.cast(type, operand);
  }
  return context.cast(e.type(), context.with_operands(e, operands));
}

/// For an operation whose operands have the total forms `operands`.
Expr total_operation(Context& context, Expr e, std::vector<Expr> operands) {
  const Op op = e.op();
  const bool has_literal = operands.size() == 2 && e[1].op() == Op::Literal;
  const std::int64_t literal = has_literal ? e[1].value().as_int() : -1;
  if (is_shift(op) && (literal < 0 || literal >= static_cast<std::int64_t>(bit_width(e.type())))) return {};
  if (is_division(op) && (literal < 1 || bit_width(e.type()) < 32)) {
    if (!is_unsigned(e.type())) return {};
    operands[1] = context.binary(Op::Max, converted(context, operands[1], e.type()), context.integer(e.type(), 1));
  }
  const bool may_wrap = is_ring_operation(op) || op == Op::Shl;
  if (may_wrap && is_index(e.type())) return wrapping(context, e, std::move(operands));
  const bool is_total = may_wrap || is_shift(op) || is_division(op) || is_min_or_max(op) || op == Op::Cast ||
                        op == Op::BitAnd || op == Op::BitOr || op == Op::BitXor;
  return is_total ? context.with_operands(e, operands) : Expr();
}

}  // namespace

bool may_overlap(const Kernel& kernel, std::string_view a, std::string_view b, bool no_alias) {
  if (a == b || no_alias) return a == b;
  const auto first = std::ranges::find(kernel.parameters, a, &KernelParameter::name);
  const auto second = std::ranges::find(kernel.parameters, b, &KernelParameter::name);
  return first != kernel.parameters.end() && second != kernel.parameters.end() &&
         !(first->declared && second->declared);
}

Expr trip_count(Context& context, const For& loop) {
  const std::optional<std::int64_t> first = constant_in(loop.begin);
  const std::optional<std::int64_t> last = constant_in(loop.end);
  const Type type = first >= 0 ? loop.var.type() : Type::Int64;
  std::int64_t count = 0;
  if (first && last && !__builtin_sub_overflow(*last, *first, &count)) {
    return context.integer(type, std::max<std::int64_t>(count, 0));
  }
  const Expr end = context.binary(Op::Max, converted(context, loop.end, type), loop.begin);
  return first == 0 ? end : context.binary(Op::Sub, end, loop.begin);
}

Expr total_form(Context& context, const Kernel& kernel, Expr e) {
  if (!e || printed_size(e, kLargestTerm) == kLargestTerm) return {};
  return Rebuilder([&](Expr part, Operands operands) {
    if (!is_integer(part.type()) || std::ranges::count(operands, Expr()) > 0) return Expr();
    if (part.op() == Op::Literal) return part;
    if (part.op() != Op::Var) return total_operation(context, part, {operands.begin(), operands.end()});
    return std::ranges::count(kernel.parameters, part.text(), &KernelParameter::name) > 0 ? part : Expr();
  })(e);
}

}  // namespace tc
