#include <tc/ir/check.h>

#include <algorithm>
#include <cmath>
#include <string>

#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/transform/edit.h>

namespace tc {
namespace {

bool is_exact(Value value) {
  const int width = bit_width(value.type);
  if (!is_known(value.type)) return false;
  if (width == 64) return true;
  if (is_signed(value.type)) return (value.bits + (std::uint64_t{1} << (width - 1))) >> width == 0;
  if (!is_float(value.type)) return value.bits >> width == 0;
  const double number = value.as_double();
  if (!std::isfinite(number)) return true;
  const bool is_half = value.type == Type::Float16;
  const int digits = is_half ? 11 : (value.type == Type::BFloat16 ? 8 : 24);
  int exponent = 0;
  std::frexp(number, &exponent);
  const double units = std::ldexp(number, digits - std::max(exponent, is_half ? -13 : -125));
  return units == std::trunc(units) && exponent <= (is_half ? 16 : 128);
}

bool has_float_operand(Expr e) { return std::ranges::any_of(e.operands(), is_float, &Expr::type); }

std::string_view fault_of_call(Expr e) {
  if (is_defined_call(e)) {
    const auto takes = [](Type parameter, Type argument) {
      return parameter == argument || (is_index(parameter) && is_index(argument));
    };
    const bool fits =
        std::ranges::equal(Definition::of(e).total.parameters, e.operands(), takes, &Expr::type, &Expr::type);
    return fits ? "" : "an argument does not have the type of the function's parameter";
  }
  const FunctionInfo& info = function_info(e.function());
  if (std::ssize(e.operands()) != info.arity) return "a call has the wrong number of arguments";
  if (is_known(e.type()) && info.returns_bool != (e.type() == Type::Bool)) return "a call has the wrong type of result";
  const Type type = operand_type(e);
  if (e.function() == Function::BitCast && !can_bit_cast(type, e.type()))
    return "a bit cast is between a float and the unsigned type of its width";
  if (info.domain == Domain::Integer && (is_float(type) || has_float_operand(e))) return "a call needs integers";
  const bool needs_floats = info.domain == Domain::Float && !info.returns_bool;
  return needs_floats && is_known(type) && !is_float(type) ? "a call needs floats" : "";
}

void check_statement(const Context& context, const Stmt& stmt) {
  for_each_expr(stmt, [&](Expr e) { check(context, e); });
  for_each_in_header(stmt, [&](Expr e) { check(context, e); });
  for_each_declared(stmt, [&](Expr var) {
    check(context, var);
    if (var.op() != Op::Var) throw Error("a statement declares something that is no variable");
  });
  if (const auto* loop = stmt.as<For>()) {
    if (is_float(loop->var.type()) || is_float(loop->begin.type()) || is_float(loop->end.type()))
      throw Error("a loop's variable or bound is a float");
  } else if (const auto* store = stmt.as<Store>()) {
    check(context, store->value);
    if (store->target.op() != Op::Load && store->target.op() != Op::Verbatim)
      throw Error("a store's target is no load");
  } else if (const auto* statement = stmt.as<Evaluate>()) {
    check(context, statement->value);
  }
}

}  // namespace

std::string_view fault_of(Expr e) {
  if (e.op() == Op::Literal) return is_exact(e.value()) ? "" : "a literal's type does not hold its value";
  if (e.op() == Op::Call) return fault_of_call(e);
  if (e.is_pure_call() && (!is_known(e.type()) || !std::ranges::all_of(e.operands(), is_known, &Expr::type)))
    return "a pure function takes and gives scalars of known types";
  if (e.op() == Op::Load) return has_float_operand(e) ? "an index is a float" : "";
  return needs_integers(e.op()) && has_float_operand(e) ? "a remainder, floor division or bit operator has a float"
                                                        : "";
}

void check_call(Expr e) {
  if (e.op() != Op::Call) return;
  if (const std::string_view fault = fault_of_call(e); !fault.empty()) throw Error(std::string(fault));
}

void check(const Context& context, Expr e) {
  if (!e) throw Error("an expression is missing");
  while (context.owns(e)) {
    if (!e.has_fault()) return;
    if (const std::string_view fault = fault_of(e); !fault.empty()) throw Error(std::string(fault));
    const Operands operands = e.operands();
    e = *std::ranges::find_if(operands, [&](Expr operand) { return operand.has_fault() || !context.owns(operand); });
  }
  throw Error("an expression belongs to another context");
}

void check(const Context& context, const Program& program) {
  walk(program.stmts, [&](const Stmt& stmt) {
    try {
      check_statement(context, stmt);
    } catch (const Error& error) {
      throw Error(error.cause(), stmt.location);
    }
  });
}

}  // namespace tc
