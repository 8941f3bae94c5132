#include <tc/ir/portable.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include <tc/ir/definition.h>
#include <tc/ir/error.h>
#include <tc/ir/limits.h>
#include <tc/ir/rewrite.h>

namespace tc {
namespace {

/// Whether `e` is seen, within `depth` levels, to be neither NaN nor -0.0.
bool is_ordinary(Expr e, int depth) {
  if (is_known(e.type()) && !is_float(e.type())) return true;
  if (e.op() == Op::Literal) {
    const double number = e.value().as_double();
    return !std::isnan(number) && (number != 0 || !std::signbit(number));
  }
  // A narrowing cast may round a small negative number to -0.0.
  const bool passes_on = e.op() == Op::Min || e.op() == Op::Max || e.op() == Op::Select ||
                         (e.op() == Op::Cast && (!is_float(e[0].type()) || e.type() == Type::Float64));
  return passes_on && depth > 0 &&
         std::all_of(e.operands().begin() + (e.op() == Op::Select ? 1 : 0), e.operands().end(),
                     [&](Expr operand) { return is_ordinary(operand, depth - 1); });
}

bool can_fault(Expr e) {
  if (is_defined_call(e)) return true;
  const bool divides = is_division(e.op()) || (e.op() == Op::Call && e.function() == Function::Mod);
  if (!divides || is_float(e.type())) return false;
  return e[1].op() != Op::Literal || e[1].value().as_int() == 0 || e[1].value().as_int() == -1 ||
         bit_width(e.type()) < bit_width(e[1].type());
}

void require_repeatable(Expr e) {
  if (e.has_extern()) throw Error("writing this division in CINN's forms would repeat an unknown call");
}

/// CINN prints a uint32 literal as an int32, which would read back as one.
Expr as_cast(Context& context, Value value) {
  const bool is_wide = value.as_int() > std::numeric_limits<std::int32_t>::max();
  return context.cast(value.type, context.integer(is_wide ? Type::Int64 : Type::Int32, value.as_int()));
}

Expr remainder_by_quotient(Context& context, Expr a, Expr b) {
  require_repeatable(a);
  return context.binary(Op::Sub, a, context.binary(Op::Mul, context.binary(Op::Div, a, b), b));
}

/// The truncated quotient is one too high where it is inexact and negative. No step of this can overflow.
Expr floor_quotient(Context& context, Expr a, Expr b, Type type) {
  require_repeatable(a);
  require_repeatable(b);
  const auto number = [&](int value) { return context.integer(is_known(type) ? type : Type::Int32, value); };
  const auto operand = [&](Expr e) { return is_index(e.type()) && is_index(type) ? e : converted(context, e, type); };
  if (is_known(type)) std::tie(a, b) = std::pair(operand(a), operand(b));
  const Expr quotient = context.binary(Op::Div, a, b);
  const Expr product = context.binary(Op::Mul, quotient, b);
  Expr is_high = context.binary(Op::Gt, product, a);
  if (b.op() != Op::Literal || b.value().as_int() <= 0) {
    is_high = context.select(context.binary(Op::Gt, b, number(0)), is_high, context.binary(Op::Lt, product, a));
  }
  return context.binary(Op::Sub, quotient, context.select(is_high, number(1), number(0)));
}

/// As a real number, since sharing makes it exponential.
double printed_operations(Expr root) {
  std::unordered_map<Expr, double> counts;
  for (const Expr e : parts_of(root)) {
    double count = 1;
    for (const Expr operand : e.operands()) count += counts[operand];
    counts[e] = count;
  }
  return counts[root];
}

}  // namespace

bool is_foreign_to_cinn(Expr e) {
  if (e.op() == Op::Call) return e.function() == Function::Fma || e.function() == Function::Defined;
  return e.op() == Op::FloorDiv || e.op() == Op::FloorMod;
}

bool depends_on_nan_convention(Expr e) {
  constexpr int kDepth = 4;
  return (e.op() == Op::Min || e.op() == Op::Max) && !is_ordinary(e, kDepth);
}

bool may_need_guard(Expr e) {
  return e.has_load() || (!e.operands().empty() && std::ranges::any_of(parts_of(e), can_fault));
}

Expr in_cinn_forms(Context& context, Expr e, const std::function<bool(Expr)>& is_misread) {
  bool has_grown = false;
  const Expr result = Rebuilder([&](Expr original, Operands operands) {
    const Op op = original.op();
    const Type type = original.type();
    if (op == Op::Literal && type == Type::UInt32) return as_cast(context, original.value());
    if (is_misread && is_misread(original)) {
      has_grown = true;
      return remainder_by_quotient(context, operands[0], operands[1]);
    }
    if ((op != Op::FloorDiv && op != Op::FloorMod) || type == Type::Opaque)
      return context.with_operands(original, operands);
    if (is_unsigned(type) || type == Type::Bool)
      return context.binary(op == Op::FloorDiv ? Op::Div : Op::Mod, operands[0], operands[1]);
    if (op == Op::FloorMod) return context.call(Function::Mod, type, operands);
    has_grown = true;
    return floor_quotient(context, operands[0], operands[1], type);
  })(expand_calls(context, e));
  if (has_grown && printed_operations(result) > static_cast<double>(kMaxTokens) / 4)
    throw Error("this expression is too long once its divisions are written in CINN's forms");
  return result;
}

}  // namespace tc
