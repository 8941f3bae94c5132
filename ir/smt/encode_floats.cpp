#include <cmath>

#include <tc/ir/eval/floats.h>
#include <tc/ir/smt/encoder.h>

namespace tc::smt {

z3::expr Encoder::wrap(Z3_ast ast) {
  z3_.check_error();
  return {z3_, ast};
}

z3::expr Encoder::float_literal(Type type, double number) {
  if (encoding_.real_floats && !std::isfinite(number)) return unknown("real!" + std::to_string(number), type, {});
  const z3::expr bits = z3_.bv_val(Value::real(Type::Float64, number).bits, 64);
  const z3::expr wide = wrap(Z3_mk_fpa_to_fp_bv(z3_, bits, z3_.fpa_sort(11, 53)));
  if (encoding_.real_floats) return wrap(Z3_mk_fpa_to_real(z3_, wide)).simplify();
  return (type == Type::Float64 ? wide : float_from(wide, Type::Float64, type)).simplify();
}

z3::expr Encoder::float_from(const z3::expr& value, Type from, Type to) {
  if (encoding_.real_floats) {
    if (is_float(from)) return value;
    return z3::to_real(value.is_bv() ? z3::bv2int(value, is_signed(from)) : value);
  }
  if (is_z3_int(from)) return approximate(Op::Cast, to, {value});
  const z3::expr nearest = wrap(Z3_mk_fpa_rne(z3_));
  if (is_float(from)) return wrap(Z3_mk_fpa_to_fp_float(z3_, nearest, value, sort_of(to)));
  return wrap(is_signed(from) ? Z3_mk_fpa_to_fp_signed(z3_, nearest, value, sort_of(to))
                              : Z3_mk_fpa_to_fp_unsigned(z3_, nearest, value, sort_of(to)));
}

z3::expr Encoder::float_to_integer(const z3::expr& value, Type from, Type to) {
  z3::expr undefined = within_type(unknown("as!" + std::string(type_name(to)), to, {value}), to);
  if (encoding_.real_floats || is_z3_int(to)) {
    is_precise_ = false;
    return undefined;
  }
  const auto bits = static_cast<unsigned>(bit_width(to));
  const z3::expr toward_zero = wrap(Z3_mk_fpa_rtz(z3_));
  const z3::expr wide = convert(value, from, Type::Float64);
  const z3::expr whole = wrap(Z3_mk_fpa_round_to_integral(z3_, toward_zero, wide));
  const double end = std::ldexp(1.0, bit_width(to) - (is_signed(to) ? 1 : 0));
  const z3::expr above = wrap(Z3_mk_fpa_geq(z3_, whole, float_literal(Type::Float64, is_signed(to) ? -end : 0.0)));
  const z3::expr below = wrap(Z3_mk_fpa_lt(z3_, whole, float_literal(Type::Float64, end)));
  // One more bit than the type has holds an unsigned number as a signed one.
  const z3::expr number = wrap(Z3_mk_fpa_to_sbv(z3_, toward_zero, wide, bits + 1));
  return z3::ite(above && below, bit_vector_wrap(number, to, to), undefined);
}

z3::expr Encoder::bit_cast(const z3::expr& value, Type from, Type to) {
  if (encoding_.real_floats || encoding_.widths == nullptr) {
    is_precise_ = false;
    return within_type(unknown("bits!" + std::string(type_name(from)).append(type_name(to)), to, {value}), to);
  }
  if (is_float(to)) return wrap(Z3_mk_fpa_to_fp_bv(z3_, value, sort_of(to)));
  const z3::expr nan_bits = literal({to, encode_float(from, std::nan(""))});
  return z3::ite(wrap(Z3_mk_fpa_is_nan(z3_, value)), nan_bits, value.mk_to_ieee_bv());
}

z3::expr Encoder::float_is_pow2(Type type, const z3::expr& value) {
  if (encoding_.real_floats) {
    is_precise_ = false;
    return value > 0 && unknown("is_pow2", Type::Bool, {value});
  }
  const z3::expr fraction = value.mk_to_ieee_bv().extract(sort_of(type).fpa_sbits() - 2, 0);
  const z3::expr is_normal = wrap(Z3_mk_fpa_is_normal(z3_, value));
  const z3::expr is_subnormal = wrap(Z3_mk_fpa_is_subnormal(z3_, value));
  return wrap(Z3_mk_fpa_is_positive(z3_, value)) &&
         ((is_normal && fraction == 0) || (is_subnormal && (fraction & (fraction - 1)) == 0));
}

z3::expr Encoder::float_operate(Op op, Type type, const z3::expr& a, const z3::expr& b) {
  if (encoding_.opaque_arithmetic && is_binary(op) && is_arithmetic(op)) return approximate(op, type, {a, b});
  const z3::expr nearest = wrap(Z3_mk_fpa_rne(z3_));
  // clang-format off
  switch (op) {
    case Op::Neg: return wrap(Z3_mk_fpa_neg(z3_, a));
    case Op::Add: return wrap(Z3_mk_fpa_add(z3_, nearest, a, b));
    case Op::Sub: return wrap(Z3_mk_fpa_sub(z3_, nearest, a, b));
    case Op::Mul: return wrap(Z3_mk_fpa_mul(z3_, nearest, a, b));
    case Op::Div: return wrap(Z3_mk_fpa_div(z3_, nearest, a, b));
    case Op::FloorDiv: return float_call(Function::Floor, type, {float_operate(Op::Div, type, a, b)});
    case Op::Eq: return wrap(Z3_mk_fpa_eq(z3_, a, b));
    case Op::Lt: return wrap(Z3_mk_fpa_lt(z3_, a, b));
    case Op::Le: return wrap(Z3_mk_fpa_leq(z3_, a, b));
    default: return approximate(op, type, {a, b});
  }
  // clang-format on
}

z3::expr Encoder::float_call(Function function, Type type, const Terms& arguments) {
  if (encoding_.opaque_arithmetic && (function == Function::Sqrt || function == Function::Fma)) {
    return approximate(function, type, arguments);
  }
  const z3::expr& x = arguments.front();
  // Z3 4.8.12 cannot round a bfloat16 to a whole number. A float32 holds the number, and a bfloat16 the result.
  if (type == Type::BFloat16 && function >= Function::Floor && function <= Function::Trunc) {
    return convert(float_call(function, Type::Float32, {convert(x, type, Type::Float32)}), Type::Float32, type);
  }
  if (function == Function::Fma) {
    const Type wide = type == Type::Float64 ? type : Type::Float32;
    Terms wider;
    for (const z3::expr& argument : arguments) wider.push_back(convert(argument, type, wide));
    return convert(wrap(Z3_mk_fpa_fma(z3_, wrap(Z3_mk_fpa_rne(z3_)), wider[0], wider[1], wider[2])), wide, type);
  }
  const auto rounded = [&](Z3_ast mode) { return wrap(Z3_mk_fpa_round_to_integral(z3_, wrap(mode), x)); };
  const auto is = [&](Function kind) { return float_call(kind, type, arguments); };
  // clang-format off
  switch (function) {
    case Function::Abs: return wrap(Z3_mk_fpa_abs(z3_, x));
    case Function::Sqrt: return wrap(Z3_mk_fpa_sqrt(z3_, wrap(Z3_mk_fpa_rne(z3_)), x));
    case Function::Floor: return rounded(Z3_mk_fpa_rtn(z3_));
    case Function::Ceil: return rounded(Z3_mk_fpa_rtp(z3_));
    case Function::Round: return rounded(Z3_mk_fpa_rna(z3_));
    case Function::Rint: return rounded(Z3_mk_fpa_rne(z3_));
    case Function::Trunc: return rounded(Z3_mk_fpa_rtz(z3_));
    case Function::IsNan: return wrap(Z3_mk_fpa_is_nan(z3_, x));
    case Function::IsInf: return wrap(Z3_mk_fpa_is_infinite(z3_, x));
    case Function::IsFinite: { const z3::expr is_nan = is(Function::IsNan); return !is_nan && !is(Function::IsInf); }
    default: return approximate(function, type, arguments);
  }
  // clang-format on
}

z3::expr Encoder::real_operate(Op op, Type type, const z3::expr& a, const z3::expr& b) {
  if (!is_division(op))
    return is_ring_operation(op) || is_comparison(op) ? ordered_ring(op, a, b) : approximate(op, type, {a, b});
  z3::expr ratio = z3::ite(b == 0, z3_.real_val(0), a / b);
  if (op == Op::Div) return ratio;
  const z3::expr whole = real_call(is_floor(op) ? Function::Floor : Function::Trunc, type, {ratio});
  return is_remainder(op) ? a - whole * b : whole;
}

z3::expr Encoder::real_call(Function function, Type type, const Terms& arguments) {
  if (encoding_.exp_laws && is_exponential(function)) return exponential_call(function, type, arguments);
  const z3::expr& x = arguments.front();
  const auto floor = [&](const z3::expr& y) { return z3::to_real(wrap(Z3_mk_real2int(z3_, y))); };
  const auto away_from_zero_by = [&](const z3::expr& step) {
    return z3::ite(x < 0, -floor(step - x), floor(x + step));
  };
  // clang-format off
  switch (function) {
    case Function::Abs: return z3::ite(x < 0, -x, x);
    case Function::Floor: return floor(x);
    case Function::Ceil: return -floor(-x);
    case Function::Trunc: return away_from_zero_by(z3_.real_val(0));
    case Function::Round: return away_from_zero_by(z3_.real_val(1, 2));
    case Function::IsNan: case Function::IsInf: return z3_.bool_val(false);
    case Function::IsFinite: return z3_.bool_val(true);
    case Function::Fma: return (x * arguments[1]) + arguments[2];
    case Function::Mod: return real_operate(Op::FloorMod, type, x, arguments.back());
    case Function::Rsqrt: return real_operate(Op::Div, type, z3_.real_val(1), real_call(Function::Sqrt, type, arguments));
    default: break;
  }
  // clang-format on
  z3::expr result = approximate(function, type, arguments);
  if (function == Function::Sqrt) axioms_.push_back(z3::implies(x >= 0, result >= 0 && result * result == x));
  if (function == Function::Exp) axioms_.push_back(result > 0);
  return result;
}

}  // namespace tc::smt
