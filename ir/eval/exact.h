#pragma once

#include <optional>

#include <tc/ir/op.h>

// What the operators give on integers without bounds. The interpreter wraps the result or finds that it overflows;
// constant folding and the evaluation of rules take it as it is. `Int` must hold the result.
namespace tc {

template <class Number>
bool compare(Op op, const Number& a, const Number& b) {
  if (!is_ordering(op)) return (a == b) == (op == Op::Eq);
  if (op == Op::Lt || op == Op::Le) return op == Op::Lt ? a < b : a <= b;
  return op == Op::Gt ? a > b : a >= b;
}

/// A divisor of 0 gives the quotient 0, and so leaves all of `a`.
template <class Int>
Int total_division(Op op, const Int& a, const Int& b) {
  Int quotient = b == 0 ? b : a / b;
  if (is_floor(op) && b != 0 && (a < 0) != (b < 0) && quotient * b != a) --quotient;
  return is_remainder(op) ? a - (quotient * b) : quotient;
}

/// Truth is 0 or 1, and a unary operator ignores `b`. Empty for a shift count that no type allows.
template <class Int>
std::optional<Int> exact_value(Op op, const Int& a, const Int& b) {
  if (is_comparison(op)) return Int(compare(op, a, b));
  if (is_division(op)) return total_division(op, a, b);
  if (is_shift(op) && (b < 0 || b >= 64)) return std::nullopt;
  // clang-format off
  switch (op) {
    case Op::Neg: return -a;
    case Op::Not: return Int(a == 0);
    case Op::BitNot: return -a - 1;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Min: return a < b ? a : b;
    case Op::Max: return a < b ? b : a;
    case Op::BitAnd: return a & b;
    case Op::BitOr: return a | b;
    case Op::BitXor: return a ^ b;
    case Op::Shl: return a * (Int(1) << static_cast<int>(b));
    case Op::Shr: return total_division<Int>(Op::FloorDiv, a, Int(1) << static_cast<int>(b));
    case Op::And: return Int(a != 0 && b != 0);
    case Op::Or: return Int(a != 0 || b != 0);
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace tc
