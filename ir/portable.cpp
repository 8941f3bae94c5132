#include <tc/ir/portable.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include <tc/ir/definition.h>
#include <tc/ir/edit.h>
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

/// The truncated quotient is one too high where it is inexact and negative. No step of this can overflow.
Expr floor_quotient(Context& context, Expr a, Expr b, Type type) {
  if (a.has_extern() || b.has_extern())
    throw Error("CINN has no floordiv, and writing this one out would repeat an unknown call");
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

Expr in_cinn_forms(Context& context, Expr e) {
  if (std::ranges::none_of(parts_of(e), is_foreign_to_cinn)) return e;
  const Expr result = Rebuilder([&](Expr original, Operands operands) {
    const Op op = original.op();
    const Type type = original.type();
    if ((op != Op::FloorDiv && op != Op::FloorMod) || type == Type::Opaque)
      return context.with_operands(original, operands);
    if (is_unsigned(type) || type == Type::Bool)
      return context.binary(op == Op::FloorDiv ? Op::Div : Op::Mod, operands[0], operands[1]);
    if (op == Op::FloorMod) return context.call(Function::Mod, type, operands);
    return floor_quotient(context, operands[0], operands[1], type);
  })(expand_calls(context, e));
  if (printed_operations(result) > static_cast<double>(kMaxTokens) / 4)
    throw Error("CINN has no floordiv, and this expression is too long once that is written out");
  return result;
}

bool use_cinn_forms(Context& context, Program& program) {
  bool has_changed = false;
  edit_all(program.stmts, [&](Stmt& stmt) {
    if (auto* assumption = stmt.as<Assume>()) assumption->builtin = true;
    try {
      edit_exprs(stmt, [&](Expr& e) {
        const Expr before = std::exchange(e, in_cinn_forms(context, e));
        has_changed |= e != before;
      });
    } catch (const Error& error) {
      throw Error(error.cause(), stmt.location);
    }
  });
  return has_changed;
}

}  // namespace tc
