#pragma once

#include <cstdint>

#include <tc/egraph/graph/integer_math.h>

namespace tc::egraph {

/// Stands for an infinite bound. It lies just outside int64, so that the product of two bounds fits a Wide.
inline constexpr Wide kUnbounded = (Wide{1} << 63) + 1;

/// An interval and a congruence that hold for an integer. Each is kept as tight as the other allows.
struct Range {
  Wide lo = -kUnbounded;
  Wide hi = kUnbounded;
  /// The value is `remainder` plus a multiple of `modulus`. A modulus of 0 makes it exactly `remainder`.
  std::int64_t modulus = 1;
  std::int64_t remainder = 0;

  static Range exactly(std::int64_t value) { return {value, value, 0, value}; }
  static Range between(Wide lo, Wide hi, std::int64_t modulus = 1, Wide remainder = 0);
  static Range of_type(Type type);

  bool is_point() const { return modulus == 0 && lo == hi; }
  bool is_empty() const { return lo > hi; }
  bool has_lo() const { return lo > -kUnbounded; }
  bool has_hi() const { return hi < kUnbounded; }
  bool within(const Range& outer) const { return lo >= outer.lo && hi <= outer.hi; }
  /// Whether `type`, an integer, holds every value. No bound can say that of a uint64 past int64.
  bool fits(Type type) const { return has_hi() && within(of_type(type)); }
  bool contains(std::int64_t value) const;

  bool operator==(const Range&) const = default;
};

Range intersect(const Range& a, const Range& b);
Range hull(const Range& a, const Range& b);

/// `sum + coefficient * term`.
Range add_scaled(const Range& sum, const Range& term, std::int64_t coefficient);

inline Range negated(const Range& a) { return add_scaled(Range::exactly(0), a, -1); }

/// A binary operator from Mul to Shr, in the total meaning.
Range range_of(Op op, const Range& a, const Range& b);

}  // namespace tc::egraph
