#include <utility>

#include <tc/ir/smt/encoder.h>

namespace tc::smt {
namespace {

constexpr std::uint64_t kHighestPower = 4;

/// The number that `term` is, if it is a plain one that is not negative.
bool is_natural(const z3::expr& term, std::uint64_t& number) {
  return term.is_numeral() && term.is_numeral_u64(number);
}

}  // namespace

z3::expr Encoder::power_of_two(unsigned exponent) {
  return exponent < 64 ? z3_.int_val(std::uint64_t{1} << exponent) : z3_.int_val("18446744073709551616");
}

z3::expr Encoder::within_type(const z3::expr& value, Type type) {
  if (!is_integer(type)) return value;
  if (!is_z3_int(type)) return bit_vector_wrap(value, type, type);
  const z3::expr end = power_of_two(bit_width(type) - (is_signed(type) ? 1 : 0));
  axioms_.push_back(value >= (is_signed(type) ? -end : z3_.int_val(0)));
  axioms_.push_back(value < end);
  return value;
}

z3::expr Encoder::integer_wrap(const z3::expr& value, Type type) {
  const z3::expr turns = unknown("turns!" + std::string(type_name(type)), type, {value});
  return within_type(value - turns * power_of_two(bit_width(type)), type);
}

// Z3's own `div` and `mod` get nowhere with a symbolic divisor. A quotient that is bounded through its remainder is
// only a product, about which ProductLemmas can reason.
z3::expr Encoder::integer_quotient(bool floors, const z3::expr& a, const z3::expr& b) {
  z3::expr quotient = unknown(floors ? "floordiv" : "div", Type::Int64, {a, b});
  const z3::expr rest = a - quotient * b;
  const auto given = [&](const z3::expr& premise, const z3::expr& fact) {
    axioms_.push_back(z3::implies(premise, fact));
  };
  const z3::expr positive = b > 0;
  const z3::expr negative = b < 0;
  given(b == 0, quotient == 0);
  given(positive, rest < b);
  given(negative, rest > b);
  if (floors) {
    given(positive, rest >= 0);
    given(negative, rest <= 0);
  } else {
    given(positive, rest > -b);
    given(negative, rest < -b);
    given(a >= 0, rest >= 0);
    given(a <= 0, rest <= 0);
  }
  divisors_.push_back(b);
  return quotient;
}

z3::expr Encoder::integer_pow2(const z3::expr& exponent) {
  if (std::uint64_t known = 0; is_natural(exponent, known) && known < kShiftLimit) {
    return power_of_two(static_cast<unsigned>(known));
  }
  if (encoding_.power_laws) return symbolic_pow2(exponent);
  z3::expr power = unknown("pow2", Type::Int64, {exponent});
  for (int i = 0; i < kShiftLimit; ++i) {
    const z3::expr value = power_of_two(i);
    axioms_.push_back(z3::implies(exponent >= i && exponent < kShiftLimit, power >= value));
    axioms_.push_back(z3::implies(exponent <= i && exponent >= 0, power <= value));
  }
  remember(powers_, power);
  return power;
}

z3::expr Encoder::integer_log2(const z3::expr& value) {
  if (encoding_.power_laws) return symbolic_log2(value);
  z3::expr logarithm = unknown("log2", Type::Int64, {value});
  for (int i = 0; i <= kShiftLimit; ++i) {
    axioms_.push_back(z3::implies(value >= 1, (logarithm >= i) == (value >= power_of_two(i))));
  }
  return logarithm;
}

z3::expr Encoder::integer_is_pow2(const z3::expr& value, int exponent_limit) {
  const z3::expr logarithm = integer_log2(value);
  const z3::expr power = integer_pow2(logarithm);
  return value >= 1 && logarithm < exponent_limit && value == power;
}

// Only that it divides both, which is what a rule uses it for. That it is the greatest to do so is left out.
z3::expr Encoder::integer_gcd(const z3::expr& a, const z3::expr& b) {
  z3::expr divisor = approximate(Function::Gcd, Type::Int64, {a, b});
  axioms_.push_back(a == unknown("gcd!first", Type::Int64, {a, b}) * divisor);
  axioms_.push_back(b == unknown("gcd!second", Type::Int64, {a, b}) * divisor);
  axioms_.push_back(divisor >= 0);
  axioms_.push_back((divisor == 0) == (a == 0 && b == 0));
  divisors_.push_back(divisor);
  return divisor;
}

z3::expr Encoder::integer_shift(Op op, Type type, const z3::expr& a, const z3::expr& count) {
  const z3::expr power = integer_pow2(count);
  z3::expr shifted = integer_operate(op == Op::Shl ? Op::Mul : Op::FloorDiv, type, a, power);
  const int limit = is_index(type) ? kShiftLimit : bit_width(type);
  if (std::uint64_t known = 0; is_natural(count, known) && std::cmp_less(known, limit)) return shifted;
  const std::string name = (op == Op::Shl ? "shl!" : "shr!") + std::string(is_index(type) ? "" : type_name(type));
  const z3::expr undefined = unknown(name, type, {a, count});
  return z3::ite(count >= 0 && count < limit, shifted, is_index(type) ? undefined : within_type(undefined, type));
}

z3::expr Encoder::exact_operate(Op op, const z3::expr& a, const z3::expr& b) {
  // A mask is known exactly only if it is a numeral.
  if (op == Op::BitNot) return a.is_numeral() ? (-a - 1).simplify() : -a - 1;
  if (is_bitwise(op)) return integer_bitwise(op, a, b);
  if (!is_division(op)) return ordered_ring(op, a, b);
  const z3::expr quotient = integer_quotient(is_floor(op), a, b);
  return is_remainder(op) ? a - quotient * b : quotient;
}

z3::expr Encoder::integer_operate(Op op, Type type, const z3::expr& a, const z3::expr& b) {
  if (is_shift(op)) return integer_shift(op, type, a, b);
  const z3::expr exact = exact_operate(op, a, b);
  const bool may_leave_range =
      can_overflow(op) || op == Op::BitNot || (is_signed(type) && (op == Op::Div || op == Op::FloorDiv));
  return may_leave_range && !is_index(type) ? integer_wrap(exact, type) : exact;
}

z3::expr Encoder::integer_call(Function function, Type type, const z3::expr& a, const z3::expr& b) {
  if (function >= Function::Gcd) {
    const z3::expr exact = function == Function::Gcd    ? integer_gcd(a, b)
                           : function == Function::Pow2 ? integer_pow2(a)
                                                        : integer_log2(a);
    return is_index(type) ? exact : integer_wrap(exact, type);
  }
  if (std::uint64_t exponent = 0; function == Function::Pow && is_natural(b, exponent) && exponent <= kHighestPower) {
    z3::expr power = z3_.int_val(1);
    for (; exponent > 0; --exponent) power = integer_operate(Op::Mul, type, power, a);
    return power;
  }
  z3::expr otherwise = approximate(function, type, {a, b});
  const z3::expr end = power_of_two(bit_width(type) - (is_signed(type) ? 1 : 0));
  if (function == Function::Popc && encoding_.power_laws) {
    const z3::expr is_power = integer_is_pow2(a, kShiftLimit);
    axioms_.push_back(z3::implies(a >= 0 && a < end, (otherwise == 1) == is_power));
  }
  if (function != Function::LogicalShr) return otherwise;
  const z3::expr shifted = integer_shift(Op::Shr, type, a, b);
  return z3::ite(a >= 0 && a < end && b >= 0 && b < bit_width(type), shifted, otherwise);
}

}  // namespace tc::smt
