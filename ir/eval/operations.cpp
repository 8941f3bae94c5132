#include <tc/ir/eval/operations.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <tc/ir/eval/exact.h>
#include <tc/ir/eval/floats.h>
#include <tc/ir/functions.h>

namespace tc {
namespace {

/// Holds every integer of the IR, and every product of two signed ones.
using Wide = __int128;
using Result = std::optional<Value>;

Wide widen(Value value) { return is_signed(value.type) ? Wide{value.as_int()} : Wide{value.bits}; }

std::uint64_t magnitude(Value value) { return widen(value) < 0 ? 0 - value.bits : value.bits; }

std::uint64_t low_bits(Type type, std::uint64_t bits) { return bits & (~std::uint64_t{0} >> (64 - bit_width(type))); }

Value wrap(Type type, Wide number) {
  const auto bits = static_cast<std::uint64_t>(number);
  if (!is_signed(type)) return {type, low_bits(type, bits)};
  const int spare = 64 - bit_width(type);
  return Value::integer(type, static_cast<std::int64_t>(bits << spare) >> spare);
}

Result if_fits(Type type, Wide number) {
  const Value wrapped = wrap(type, number);
  return widen(wrapped) == number ? Result(wrapped) : std::nullopt;
}

/// The result of arithmetic whose exact answer is `number`.
Result arithmetic(Type type, Wide number) { return is_index(type) ? if_fits(type, number) : wrap(type, number); }

Value rounded(Type type, double number) { return Value::real(type, round_to(type, number)); }

bool is_shift_count(Type type, Wide count) { return count >= 0 && count < bit_width(type); }

Result integer_operation(Op op, Value left, Value right) {
  const Type type = left.type;
  const Wide a = widen(left);
  const Wide b = widen(right);
  // The remainder is undefined wherever the quotient is.
  if (is_division(op) && (b == 0 || (b == -1 && !arithmetic(type, -a)))) return std::nullopt;
  if (is_shift(op) && !is_shift_count(type, b)) return std::nullopt;
  if (op == Op::Mul && type == Type::UInt64) return Value{type, left.bits * right.bits};
  const std::optional<Wide> exact = exact_value(op, a, b);
  if (!exact) return std::nullopt;
  return is_comparison(op) ? Value::boolean(*exact != 0) : arithmetic(type, *exact);
}

double floor_mod(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// A double has more than twice the digits of any narrower float, so rounding through it is the same as rounding once.
Result float_operation(Op op, Value left, Value right) {
  const Type type = left.type;
  const double a = left.as_double();
  const double b = right.as_double();
  if (is_comparison(op)) return Value::boolean(compare(op, a, b));
  // clang-format off
  switch (op) {
    case Op::Neg: return Value::real(type, -a);
    case Op::Add: return rounded(type, a + b);
    case Op::Sub: return rounded(type, a - b);
    case Op::Mul: return rounded(type, a * b);
    case Op::Div: return rounded(type, a / b);
    case Op::Mod: return rounded(type, std::fmod(a, b));
    case Op::FloorDiv: return rounded(type, std::floor(round_to(type, a / b)));
    case Op::FloorMod: return rounded(type, floor_mod(a, b));
    case Op::Min: return a < b ? left : right;
    case Op::Max: return a < b ? right : left;
    default: return std::nullopt;
  }
  // clang-format on
}

template <class Real>
std::optional<double> math(Function function, Real x, Real y) {
  // clang-format off
  switch (function) {
    case Function::Exp: return std::exp(x);
    case Function::Log: return std::log(x);
    case Function::Log2: return std::log2(x);
    case Function::Log10: return std::log10(x);
    case Function::Sqrt: return std::sqrt(x);
    case Function::Rsqrt: return 1 / std::sqrt(x);
    case Function::Cbrt: return std::cbrt(x);
    case Function::Pow: return std::pow(x, y);
    case Function::Erf: return std::erf(x);
    case Function::Sigmoid: return 1 / (1 + std::exp(-x));
    case Function::Sin: return std::sin(x);
    case Function::Cos: return std::cos(x);
    case Function::Tan: return std::tan(x);
    case Function::Asin: return std::asin(x);
    case Function::Acos: return std::acos(x);
    case Function::Atan: return std::atan(x);
    case Function::Sinh: return std::sinh(x);
    case Function::Cosh: return std::cosh(x);
    case Function::Tanh: return std::tanh(x);
    case Function::Asinh: return std::asinh(x);
    case Function::Acosh: return std::acosh(x);
    case Function::Atanh: return std::atanh(x);
    case Function::Abs: return std::abs(x);
    case Function::Floor: return std::floor(x);
    case Function::Ceil: return std::ceil(x);
    case Function::Round: return std::round(x);
    case Function::Rint: return std::rint(x);
    case Function::Trunc: return std::trunc(x);
    case Function::Remainder: return std::remainder(x, y);
    case Function::Mod: return floor_mod(x, y);
    default: return std::nullopt;
  }
  // clang-format on
}

Result float_call(Function function, Value x, Value y) {
  const std::optional<double> result =
      x.type == Type::Float64 ? math(function, x.as_double(), y.as_double())
                              : math(function, static_cast<float>(x.as_double()), static_cast<float>(y.as_double()));
  return result ? Result(rounded(x.type, *result)) : std::nullopt;
}

/// Like any call on 16-bit floats, it computes in float32.
Value fused(Value x, Value y, Value z) {
  if (x.type == Type::Float64) return Value::real(x.type, std::fma(x.as_double(), y.as_double(), z.as_double()));
  const auto single = [](Value value) { return static_cast<float>(value.as_double()); };
  return rounded(x.type, std::fma(single(x), single(y), single(z)));
}

/// By repeated squaring. No factor is formed that the result does not need, so only a true overflow is undefined.
Result integer_power(Value base, Wide exponent) {
  if (exponent < 0) return std::nullopt;
  if (exponent == 0) return Value::integer(base.type, 1);
  if (exponent == 1) return base;
  const Result square = integer_operation(Op::Mul, base, base);
  const Result even_part = square ? integer_power(*square, exponent / 2) : std::nullopt;
  return even_part && exponent % 2 == 1 ? integer_operation(Op::Mul, *even_part, base) : even_part;
}

Result integer_call(Function function, Value x, Value y) {
  const Type type = x.type;
  const Wide a = widen(x);
  const Wide b = widen(y);
  const std::uint64_t pattern = low_bits(type, x.bits);
  const auto length = static_cast<int>(std::bit_width(pattern));
  // clang-format off
  switch (function) {
    case Function::Abs: return arithmetic(type, magnitude(x));
    case Function::Floor: case Function::Ceil: case Function::Round: case Function::Trunc: return x;
    case Function::Pow: return integer_power(x, b);
    case Function::Remainder: return integer_operation(Op::Mod, x, y);
    case Function::Mod: return integer_operation(Op::FloorMod, x, y);
    case Function::LogicalShr: return is_shift_count(type, b) ? Result(wrap(type, pattern >> y.bits)) : std::nullopt;
    case Function::Clz: return wrap(type, bit_width(type) - length);
    case Function::Ctz: return wrap(type, std::min(std::countr_zero(pattern), bit_width(type)));
    case Function::Popc: return wrap(type, std::popcount(pattern));
    case Function::Gcd: return if_fits(type, std::gcd(magnitude(x), magnitude(y)));
    case Function::Pow2: return a >= 0 && a < 63 ? if_fits(type, Wide{1} << a) : std::nullopt;
    case Function::ILog2: return a >= 1 ? Result(wrap(type, length - 1)) : std::nullopt;
    default: return std::nullopt;
  }
  // clang-format on
}

Value classify(Function function, Value x) {
  const double number = is_float(x.type) ? x.as_double() : 0;
  if (function == Function::IsNan) return Value::boolean(std::isnan(number));
  return Value::boolean(function == Function::IsInf ? std::isinf(number) : std::isfinite(number));
}

bool is_power_of_two(Value x) {
  int exponent = 0;
  return is_float(x.type) ? std::frexp(x.as_double(), &exponent) == 0.5 : widen(x) > 0 && std::has_single_bit(x.bits);
}

Result bit_cast(Value x, Type type) {
  if (!can_bit_cast(x.type, type)) return std::nullopt;
  return is_float(type) ? Value::real(type, decode_float(type, x.bits))
                        : Value{type, encode_float(x.type, x.as_double())};
}

}  // namespace

std::optional<Value> convert(Value value, Type type) {
  if (!is_known(type) || !is_known(value.type)) return std::nullopt;
  if (value.type == type) return value;
  if (type == Type::Bool) return Value::boolean(is_true(value));
  if (!is_float(value.type)) {
    if (!is_float(type)) return wrap(type, widen(value));
    return Value::real(type, round_to(type, widen(value) < 0, magnitude(value)));
  }
  const double number = value.as_double();
  if (is_float(type)) return rounded(type, number);
  return std::abs(number) < 0x1p64 ? if_fits(type, static_cast<Wide>(number)) : std::nullopt;
}

std::optional<Value> apply(Op op, std::span<const Value> operands) {
  const Type type = common_type(operands.front().type, operands.back().type);
  const Result a = convert(operands.front(), type);
  const Result b = convert(operands.back(), type);
  if (!a || !b) return std::nullopt;
  if (op == Op::Not) return Value::boolean(!is_true(*a));
  return is_float(type) ? float_operation(op, *a, *b) : integer_operation(op, *a, *b);
}

std::optional<Value> apply(Function function, Type result, std::span<const Value> arguments) {
  if (function >= Function::IsNan && function <= Function::IsFinite) return classify(function, arguments.front());
  if (function == Function::IsPow2) return Value::boolean(is_power_of_two(arguments.front()));
  if (function == Function::BitCast) return bit_cast(arguments.front(), result);
  const Result x = convert(arguments.front(), result);
  const Result y = convert(arguments.back(), result);
  if (!x || !y) return std::nullopt;
  if (function == Function::Fma) {
    const Result middle = convert(arguments[1], result);
    return middle && is_float(result) ? Result(fused(*x, *middle, *y)) : std::nullopt;
  }
  return is_float(result) ? float_call(function, *x, *y) : integer_call(function, *x, *y);
}

bool is_exact(Function function) {
  return function == Function::Sqrt || (function >= Function::Abs && function != Function::Defined);
}

}  // namespace tc
