#pragma once

#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include <tc/ir/expr.h>

// Arithmetic on the graph's unbounded integers, as far as they can be held.
namespace tc::egraph {

using Wide = __int128;

/// Thrown where a step outgrows what the engine can hold, above all where a coefficient would leave int64. Whoever
/// catches it gives the step up, so nothing ever wraps.
struct TooLarge {};

inline std::int64_t checked_add(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw TooLarge();
  return sum;
}

inline std::int64_t checked_mul(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) throw TooLarge();
  return product;
}

inline std::int64_t checked_abs(std::int64_t a) { return a < 0 ? checked_mul(a, -1) : a; }

inline std::int64_t checked_gcd(std::int64_t a, std::int64_t b) {
  return a == 1 || b == 1 || a == -1 || b == -1 ? 1 : std::gcd(checked_abs(a), checked_abs(b));
}

inline bool fits_int64(Wide n) { return n == static_cast<std::int64_t>(n); }
inline bool fits_int32(Wide n) { return n == static_cast<std::int32_t>(n); }
inline Wide magnitude(Wide n) { return n < 0 ? -n : n; }

/// `b` is not 0. Most operands fit a machine word, where division is many times faster.
inline Wide trunc_div(Wide a, Wide b) {
  if (b == 1 || b == -1) return b == 1 ? a : -a;
  if (fits_int64(a) && fits_int64(b)) return static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b);
  return a / b;
}

inline Wide floor_div(Wide a, Wide b) {
  const Wide quotient = trunc_div(a, b);
  return (a < 0) != (b < 0) && quotient * b != a ? quotient - 1 : quotient;
}

inline Wide ceil_div(Wide a, Wide b) { return -floor_div(-a, b); }
inline Wide floor_mod(Wide a, Wide b) { return a - (floor_div(a, b) * b); }

/// Whether `n` is a multiple of the nonzero `divisor`, with a quotient that fits.
inline bool divides(std::int64_t divisor, std::int64_t n) {
  return divisor == -1 ? n != std::numeric_limits<std::int64_t>::min() : n % divisor == 0;
}

}  // namespace tc::egraph
