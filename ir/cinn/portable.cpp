#include <tc/ir/cinn/portable.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include <tc/ir/definition.h>
#include <tc/ir/error.h>
#include <tc/ir/support/limits.h>
#include <tc/ir/transform/rewrite.h>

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

bool is_narrow(Type type) { return is_integer(type) && bit_width(type) < 32; }

/// C compares and divides these by value, where here the signed one converts first.
bool mixes_narrow_signs(Expr e) {
  if (is_logical(e.op()) || (op_info(e.op()).arity < 2 && e.op() != Op::Call)) return false;
  const Type type = operand_type(e);
  return is_narrow(type) && is_unsigned(type) && std::ranges::any_of(value_operands(e), is_signed, &Expr::type);
}

/// Whether `e` is seen, within `depth` levels, to lie in its type's range although C computes it in `int`.
bool stays_in_range(Expr e, int depth) {
  const Op op = e.op();
  if (!is_narrow(e.type()) || (op_info(op).arity == 0 && op != Op::Call)) return true;
  if (can_overflow(op) || op == Op::BitNot || op == Op::Call || mixes_narrow_signs(e)) return false;
  const bool may_be_minus_one = e[1].op() != Op::Literal || e[1].value().as_int() == -1;
  if (op == Op::Div && is_signed(e.type()) && may_be_minus_one) return false;
  return depth > 0 &&
         std::ranges::all_of(value_operands(e), [&](Expr operand) { return stays_in_range(operand, depth - 1); });
}

bool is_ambiguous_call(Expr e) {
  // The CPU truncates.
  if (e.function() == Function::Mod) return !is_unsigned(e.type());
  // The GPU takes halves to even, and has no other name for doing so.
  return (e.function() == Function::Round || e.function() == Function::Rint) && e.type() == Type::BFloat16;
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

/// The truncated quotient is one too high where it is inexact and negative, and the remainder then lacks one divisor.
/// No step of this can overflow.
Expr floor_by_truncation(Context& context, Op op, Expr a, Expr b) {
  require_repeatable(a);
  require_repeatable(b);
  const Type type = common_type(a.type(), b.type());
  const auto number = [&](int value) { return context.integer(is_known(type) ? type : Type::Int32, value); };
  const Expr quotient = context.binary(Op::Div, a, b);
  const Expr product = context.binary(Op::Mul, quotient, b);
  Expr is_high = context.binary(Op::Gt, product, a);
  if (b.op() == Op::Literal && b.value().as_int() < 0) {
    is_high = context.binary(Op::Lt, product, a);
  } else if (b.op() != Op::Literal) {
    const auto where = [&](Op sign, Expr holds) {
      return context.binary(Op::And, context.binary(sign, b, number(0)), holds);
    };
    is_high = context.binary(Op::Or, where(Op::Gt, is_high), where(Op::Lt, context.binary(Op::Lt, product, a)));
  }
  const Expr excess = context.cast(number(0).type(), is_high);
  if (op == Op::FloorDiv) return context.binary(Op::Sub, quotient, excess);
  return context.binary(Op::Add, context.binary(Op::Sub, a, product), context.binary(Op::Mul, excess, b));
}

/// `floordiv` or `floormod` of `a` and `b`, which computes in `type`.
Expr without_floor(Context& context, Op op, Type type, Expr a, Expr b) {
  if (!is_known(type)) return floor_by_truncation(context, op, a, b);
  const bool has_sign = is_signed(type);
  const Type wide = has_sign && is_narrow(type) ? Type::Int32 : type;
  for (Expr* operand : {&a, &b}) {
    if (is_index(operand->type()) && is_index(type)) continue;
    if (may_skip_wrapping(*operand)) *operand = context.cast(operand->type(), *operand);
    const bool is_number = has_sign && operand->op() == Op::Literal;
    *operand = is_number ? context.integer(wide, operand->value().as_int()) : converted(context, *operand, wide);
  }
  if (!has_sign) return context.binary(op == Op::FloorDiv ? Op::Div : Op::Mod, a, b);
  if (op == Op::FloorMod && b.op() == Op::Literal && b.value().as_int() > 0 && std::has_single_bit(b.value().bits)) {
    const Expr mask = context.integer(wide, b.value().as_int() - 1);
    return converted(context, context.binary(Op::BitAnd, converted(context, a, wide), mask), type);
  }
  return converted(context, floor_by_truncation(context, op, a, b), type);
}

}  // namespace

bool is_foreign_to_cinn(Expr e) {
  const Op op = e.op();
  const Type type = e.type();
  if (is_shift(op)) return type != Type::Int32;
  if (is_bitwise(op)) return !is_signed(type) && type != Type::UInt8 && type != Type::Bool;
  if (op != Op::Call) return op == Op::FloorDiv || op == Op::FloorMod;
  if (e.function() == Function::Fma || e.function() == Function::Defined) return true;
  if (e.function() == Function::Ctz || e.function() == Function::BitCast) return true;
  if (e.function() == Function::LogicalShr) return type != Type::Int32;
  return is_integer(type) && !is_index(type);
}

bool may_skip_wrapping(Expr e) {
  constexpr int kDepth = 6;
  return !stays_in_range(e, kDepth);
}

bool depends_on_back_end(Expr e) {
  constexpr int kDepth = 4;
  if ((e.op() == Op::Min || e.op() == Op::Max) && !is_ordinary(e, kDepth)) return true;
  if (e.op() == Op::Call && is_ambiguous_call(e)) return true;
  return may_skip_wrapping(e) || mixes_narrow_signs(e) || std::ranges::any_of(e.operands(), may_skip_wrapping);
}

bool may_need_guard(Expr e) {
  return e.has_load() || e.has_pure_call() || (!e.operands().empty() && std::ranges::any_of(parts_of(e), can_fault));
}

Expr in_cinn_forms(Context& context, Expr e, const std::function<bool(Expr)>& is_misread) {
  const Expr expanded = expand_calls(context, e);
  bool has_grown = expanded != e;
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
    has_grown = true;
    return without_floor(context, op, type, operands[0], operands[1]);
  })(expanded);
  if (has_grown && tree_size(result) > static_cast<double>(kMaxTokens) / 4)
    throw Error("this expression is too long once its divisions and calls are written in CINN's forms");
  return result;
}

}  // namespace tc
