#include <tc/ir/error.h>
#include <tc/ir/smt/encoder.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace tc::smt {
namespace {

std::string name_for(std::string_view kind, int code, Type type) {
  return std::string(kind) + std::to_string(code) + '!' + std::string(type_name(type));
}

/// The bit-vectors of a division are cut to its operands' range if that takes no more bits than this.
constexpr unsigned kNarrowDivider = 32;

}  // namespace

z3::expr Encoder::term(Expr expr) {
  if (const auto found = places_.find(expr); found != places_.end()) return terms_[found->second];
  terms_.push_back(encode(expr));
  places_.emplace(expr, terms_.size() - 1);
  return terms_.back();
}

z3::expr Encoder::term_as(Expr expr, Type type) {
  if (expr.op() == Op::Literal && is_index(expr.type()) && is_float(type) && !encoding_.real_floats) {
    return wrap(
        Z3_mk_fpa_to_fp_signed(z3_, wrap(Z3_mk_fpa_rne(z3_)), z3_.bv_val(expr.value().as_int(), 64), sort_of(type)));
  }
  if (expr.op() == Op::Literal && is_integer(expr.type()) && is_integer(type)) {
    const bool fits_every_sign = std::cmp_less(std::bit_width(expr.value().bits), bit_width(type));
    if (fits_every_sign) return literal({type, expr.value().bits});
  }
  return convert(term(expr), expr.type(), type);
}

z3::expr Encoder::literal(Value value) {
  if (value.type == Type::Bool) return z3_.bool_val(value.bits != 0);
  if (is_float(value.type)) return float_literal(value.type, value.as_double());
  const std::string digits = is_signed(value.type) ? std::to_string(value.as_int()) : std::to_string(value.bits);
  return wrap(Z3_mk_numeral(z3_, digits.c_str(), sort_of(value.type)));
}

z3::sort Encoder::sort_of(Type type) {
  if (type == Type::Bool) return z3_.bool_sort();
  if (is_z3_int(type)) return z3_.int_sort();
  if (is_integer(type)) return z3_.bv_sort(is_index(type) ? encoding_.index_width() : bit_width(type));
  if (!is_known(type)) return z3_.uninterpreted_sort("unknown");
  if (encoding_.real_floats) return z3_.real_sort();
  if (type == Type::Float16) return z3_.fpa_sort(5, 11);
  if (type == Type::BFloat16) return z3_.fpa_sort(8, 8);
  return type == Type::Float32 ? z3_.fpa_sort(8, 24) : z3_.fpa_sort(11, 53);
}

z3::expr Encoder::encode(Expr expr) {
  const Op op = expr.op();
  if (op == Op::Literal) return literal(expr.value());
  if (op == Op::Var || op == Op::Load) return variable(expr);
  if (op == Op::Not) return !truth(expr[0]);
  if (op == Op::And || op == Op::Or) {
    const z3::expr first = truth(expr[0]);
    return op == Op::And ? first && truth(expr[1]) : first || truth(expr[1]);
  }
  const Type type = operand_type(expr);
  if (!is_known(type)) return untyped(expr);

  Terms operands;
  for (const Expr operand : expr.operands()) {
    operands.push_back(op == Op::Select && operands.empty() ? truth(operand) : term_as(operand, type));
  }
  if (op == Op::Cast) return operands[0];
  if (op == Op::Select) return z3::ite(operands[0], operands[1], operands[2]);
  if (is_call_of(expr, Function::BitCast)) return bit_cast(operands[0], type, expr.type());
  if (op == Op::Call) return call(expr.function(), type, operands);
  if (encoding_.widths != nullptr && is_index(type) && is_division(op)) {
    // A divider grows with the square of its width. Few widths are used, so that equal divisions stay one term.
    const unsigned width =
        std::bit_ceil(std::max(encoding_.widths->of.at(expr[0]), encoding_.widths->of.at(expr[1])) + 1);
    if (width <= kNarrowDivider) {
      const z3::expr dividend = resize(operands[0], true, width);
      return resize(operate(op, type, dividend, resize(operands[1], true, width)), true, encoding_.index_width());
    }
  }
  return operate(op, type, operands.front(), operands.back());
}

z3::expr Encoder::variable(Expr expr) {
  Terms indices;
  for (const Expr index : expr.operands()) indices.push_back(term(index));
  const Type type = expr.type();
  const std::string name =
      std::string(expr.text()) + (expr.op() == Op::Load ? "[]!" : "!") + std::string(type_name(type));
  if (!is_index(type) || encoding_.typed_variables) return within_type(unknown(name, type, indices), type);
  if (is_z3_int(type)) return unknown(name, type, indices);
  return resize(unknown(name, type, indices).extract(encoding_.variable_width - 1, 0), true, encoding_.index_width());
}

z3::expr Encoder::unknown(const std::string& name, Type result, const Terms& arguments) {
  z3::sort_vector domain(z3_);
  for (const z3::expr& argument : arguments) domain.push_back(argument.get_sort());
  return z3_.function(name.c_str(), domain, sort_of(result))(static_cast<unsigned>(arguments.size()), arguments.data());
}

/// What holds in every type: a choice gives one of its operands, and a comparison has its mirror image.
z3::expr Encoder::untyped(Expr expr) {
  const Op op = expr.op();
  const auto operand = [&](std::size_t i) {
    const z3::expr value = term(expr[i]);
    const Type type = expr[i].type();
    if (is_known(type)) return unknown("from!" + std::string(type_name(type)), Type::Unknown, {value});
    // The other operand may be the wider one.
    const std::size_t last = expr.operands().size() - 1;
    const Expr other = expr[i == last ? last - 1 : last];
    const std::uint32_t gained = is_plain_number(other) ? 0 : shares_.of(other) & ~shares_.of(expr[i]);
    return gained == 0 ? value : unknown("beside!" + std::to_string(gained), Type::Unknown, {value});
  };
  if (op == Op::Select) {
    const z3::expr condition = truth(expr[0]);
    const z3::expr then = operand(1);
    return z3::ite(condition, then, operand(2));
  }
  if (!is_comparison(op) && !is_min_or_max(op)) return unknown_operation(expr);
  const z3::expr a = operand(0);
  return operate(op, Type::Unknown, a, operand(1));
}

z3::expr Encoder::unknown_operation(Expr expr) {
  std::string name = expr.op() == Op::Call ? name_for("call", static_cast<int>(expr.function()), expr.type())
                                           : name_for("op", static_cast<int>(expr.op()), expr.type());
  Terms operands;
  for (const Expr operand : expr.operands()) {
    operands.push_back(term(operand));
    name.append("!").append(type_name(operand.type()));
  }
  return unknown(name, expr.type(), operands);
}

z3::expr Encoder::approximate(Op op, Type type, const Terms& arguments) {
  is_precise_ = false;
  return unknown(name_for("op", static_cast<int>(op), type), type, arguments);
}

z3::expr Encoder::approximate(Function function, Type type, const Terms& arguments) {
  is_precise_ = false;
  return unknown(name_for("call", static_cast<int>(function), type), type, arguments);
}

z3::expr Encoder::convert(const z3::expr& value, Type from, Type to) {
  if (from == to || (from == Type::Int32 && to == Type::Int64)) return value;
  if (!is_known(from)) return within_type(unknown("as!" + std::string(type_name(to)), to, {value}), to);
  const auto number = [&](Type type, int whole) {
    return literal(is_float(type) ? Value::real(type, whole) : Value::integer(type, whole));
  };
  if (to == Type::Bool) return operate(Op::Ne, from, value, number(from, 0));
  if (from == Type::Bool) {
    const z3::expr one = number(to, 1);
    return z3::ite(value, one, number(to, 0));
  }
  if (is_float(to)) return float_from(value, from, to);
  if (is_float(from)) return float_to_integer(value, from, to);
  if (!is_z3_int(from)) return bit_vector_wrap(value, from, to);
  const bool always_fits = !is_index(from) && bit_width(from) < bit_width(to) && (is_unsigned(from) || is_signed(to));
  return always_fits ? value : integer_wrap(value, to);
}

z3::expr Encoder::ordered_ring(Op op, const z3::expr& a, const z3::expr& b) {
  if (op == Op::Neg) return -a;
  if (op == Op::Mul) return a * b;
  if (is_comparison(op)) return op == Op::Lt ? a < b : a <= b;
  if (!is_ring_operation(op)) throw Error("Z3 has no encoding of '" + std::string(op_info(op).name) + "'");
  return op == Op::Add ? a + b : a - b;
}

z3::expr Encoder::operate(Op op, Type type, const z3::expr& a, const z3::expr& b) {
  if (op == Op::Gt || op == Op::Ge) return operate(op == Op::Gt ? Op::Lt : Op::Le, type, b, a);
  if (op == Op::Ne) return !operate(Op::Eq, type, a, b);
  if (op == Op::Min) return z3::ite(operate(Op::Lt, type, a, b), a, b);
  if (op == Op::Max) return z3::ite(operate(Op::Lt, type, a, b), b, a);
  if (!is_known(type)) {
    is_precise_ = false;
    return unknown(name_for("op", static_cast<int>(op), type), Type::Bool, {a, b});
  }
  if (is_float(type) && !encoding_.real_floats) return float_operate(op, type, a, b);
  if (op == Op::Eq) return a == b;
  if (is_float(type)) return real_operate(op, type, a, b);
  // An equation can be substituted, which a pair of bounds cannot.
  if (std::uint64_t bound = 0; op == Op::Le && is_unsigned(type) && b.is_numeral() && b.is_numeral_u64(bound)) {
    if (bound == 0) return a == b;
  }
  if (is_z3_int(type)) return integer_operate(op, type, a, b);
  if (type != Type::Bool) return bit_vector_operate(op, type, a, b);

  // A bool computes as an unsigned integer of one bit.
  const z3::expr one = z3_.bv_val(1, 1);
  const z3::expr zero = z3_.bv_val(0, 1);
  const z3::expr first = z3::ite(a, one, zero);
  const z3::expr result = bit_vector_operate(op, type, first, z3::ite(b, one, zero));
  return result.is_bool() ? result : result == one;
}

z3::expr Encoder::is_pow2(Type type, const z3::expr& value) {
  if (is_float(type)) return float_is_pow2(type, value);
  if (is_z3_int(type)) return integer_is_pow2(value, is_index(type) ? kShiftLimit - 1 : bit_width(type));
  const z3::expr is_positive = is_signed(type) ? value > 0 : value != 0;
  const z3::expr fits = is_index(type) ? bit_vector_wrap(value, type, Type::Int64) == value : z3_.bool_val(true);
  return is_positive && fits && (value & (value - 1)) == 0;
}

z3::expr Encoder::call(Function function, Type type, const Terms& arguments) {
  if (function == Function::IsPow2) return is_pow2(type, arguments.front());
  if (is_float(type)) {
    return encoding_.real_floats ? real_call(function, type, arguments) : float_call(function, type, arguments);
  }
  const z3::expr& a = arguments.front();
  const z3::expr& b = arguments.back();
  if (function >= Function::IsNan && function <= Function::IsFinite)
    return z3_.bool_val(function == Function::IsFinite);
  if (function >= Function::Floor && function <= Function::Trunc) return a;
  if (function == Function::Remainder) return operate(Op::Mod, type, a, b);
  if (function == Function::Mod) return operate(Op::FloorMod, type, a, b);
  if (type == Type::Bool) return approximate(function, type, arguments);
  if (function == Function::Abs) return is_signed(type) ? z3::ite(a < 0, operate(Op::Neg, type, a, a), a) : a;
  return is_z3_int(type) ? integer_call(function, type, a, b) : bit_vector_call(function, type, a, b);
}

}  // namespace tc::smt
