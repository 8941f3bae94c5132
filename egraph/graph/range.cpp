#include <tc/egraph/graph/range.h>
#include <tc/ir/eval/exact.h>

#include <algorithm>
#include <bit>

// The graph has a range analysis of its own, beside ir/analysis/intervals.h: it runs on each new node and each merge,
// so its ends are plain numbers, and it works on classes in the total meaning.
namespace tc::egraph {
namespace {

constexpr Range kEmpty = {1, 0, 1, 0};

/// A modulus that divides both. 1 is always true, and stands in for one that does not fit.
std::int64_t common_modulus(Wide a, Wide b) {
  a = magnitude(a);
  b = magnitude(b);
  if (a == 1 || b == 1 || !fits_int64(a) || !fits_int64(b)) return 1;
  return std::gcd(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b));
}

Range with_interval(const Range& congruence, Wide lo, Wide hi) {
  return Range::between(lo, hi, congruence.modulus, congruence.remainder);
}

Range product(const Range& a, const Range& b) {
  const auto [lo, hi] = std::minmax({a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi});
  const std::int64_t cross = common_modulus(Wide{a.modulus} * b.remainder, Wide{b.modulus} * a.remainder);
  return Range::between(lo, hi, common_modulus(Wide{a.modulus} * b.modulus, cross), Wide{a.remainder} * b.remainder);
}

/// The quotient by divisors from `lo` to `hi`, which have one sign.
Range quotient_by_one_sign(Op op, const Range& x, Wide lo, Wide hi) {
  const auto divide = [op](Wide n, Wide d) {
    if (magnitude(n) == kUnbounded) return d > 0 ? n : -n;
    return total_division<Wide>(op, n, d);
  };
  if (lo != hi) {
    const auto [least, most] = std::minmax({divide(x.lo, lo), divide(x.lo, hi), divide(x.hi, lo), divide(x.hi, hi)});
    return Range::between(least, most);
  }
  const auto [least, most] = std::minmax({divide(x.lo, lo), divide(x.hi, lo)});
  const bool rounds_down = is_floor(op) || (x.lo >= 0 && lo > 0) || floor_mod(x.remainder, lo) == 0;
  if (x.modulus <= 1 || !rounds_down || floor_mod(x.modulus, lo) != 0) return Range::between(least, most);
  return Range::between(least, most, static_cast<std::int64_t>(x.modulus / magnitude(lo)), floor_div(x.remainder, lo));
}

Range quotient(Op op, const Range& x, const Range& d) {
  Range result = d.contains(0) ? Range::exactly(0) : kEmpty;
  if (d.hi > 0) result = hull(result, quotient_by_one_sign(op, x, std::max<Wide>(d.lo, 1), d.hi));
  if (d.lo < 0) result = hull(result, quotient_by_one_sign(op, x, d.lo, std::min<Wide>(d.hi, -1)));
  return result;
}

Range remainder(Op op, const Range& x, const Range& d) {
  if (d.is_point() && d.lo != 0) {
    const Range whole = quotient(is_floor(op) ? Op::FloorDiv : Op::Div, x, d);
    if (whole.is_point() && fits_int64(-whole.lo)) return add_scaled(x, d, static_cast<std::int64_t>(-whole.lo));
  }
  const Wide above = d.has_hi() ? std::max<Wide>(d.hi - 1, 0) : kUnbounded;
  const Wide below = d.has_lo() ? std::min<Wide>(d.lo + 1, 0) : -kUnbounded;
  Wide lo = below;
  Wide hi = x.lo >= 0 ? std::min(above, x.hi) : above;
  if (!is_floor(op)) {
    const Wide reach = std::max(above, -below);
    lo = std::clamp<Wide>(x.lo, -reach, 0);
    hi = std::clamp<Wide>(x.hi, 0, reach);
  }
  if (d.contains(0)) {
    lo = std::min(lo, x.lo);
    hi = std::max(hi, x.hi);
  }
  return Range::between(lo, hi, common_modulus(x.modulus, common_modulus(d.modulus, d.remainder)), x.remainder);
}

Range bitwise_interval(Op op, const Range& a, const Range& b) {
  if (op == Op::BitAnd && (a.lo >= 0 || b.lo >= 0)) {
    return Range::between(0, std::min(a.lo >= 0 ? a.hi : kUnbounded, b.lo >= 0 ? b.hi : kUnbounded));
  }
  const Wide reach = std::max({a.hi, b.hi, -a.lo - 1, -b.lo - 1});
  const Wide all_ones =
      fits_int64(reach) ? (Wide{1} << std::bit_width(static_cast<std::uint64_t>(reach))) - 1 : kUnbounded;
  if (a.lo < 0 || b.lo < 0) return Range::between(-all_ones - 1, all_ones);
  return Range::between(op == Op::BitOr ? std::max(a.lo, b.lo) : 0, all_ones);
}

/// The low bits are known as far as they are in both operands, and for `&` as far as they are 0 in either.
Range bitwise(Op op, const Range& a, const Range& b) {
  const auto zeros = [](std::int64_t n) { return std::min(std::countr_zero(static_cast<std::uint64_t>(n)), 62); };
  int known = zeros(a.modulus | b.modulus);
  if (op == Op::BitAnd) known = std::max({known, zeros(a.modulus | a.remainder), zeros(b.modulus | b.remainder)});
  const Range interval = bitwise_interval(op, a, b);
  return Range::between(interval.lo, interval.hi, std::int64_t{1} << known,
                        *exact_value<Wide>(op, a.remainder, b.remainder));
}

Range shifted(Op op, const Range& x, const Range& count) {
  if (count.lo < 0 || count.hi > 63) return {};
  const Range factor = Range::between(Wide{1} << count.lo, Wide{1} << count.hi);
  return op == Op::Shl ? product(x, factor) : quotient(Op::FloorDiv, x, factor);
}

}  // namespace

Range Range::between(Wide lo, Wide hi, std::int64_t modulus, Wide remainder) {
  Range range{std::clamp(lo, -kUnbounded, kUnbounded - 1), std::clamp(hi, -kUnbounded + 1, kUnbounded), 1, 0};
  if (modulus == 0 && fits_int64(remainder)) {
    return remainder < range.lo || remainder > range.hi ? kEmpty : exactly(static_cast<std::int64_t>(remainder));
  }
  if (modulus > 1) {
    range.modulus = modulus;
    range.remainder = static_cast<std::int64_t>(floor_mod(remainder, modulus));
    if (range.has_lo()) range.lo = std::min(range.lo + floor_mod(range.remainder - range.lo, modulus), kUnbounded - 1);
    if (range.has_hi()) range.hi = std::max(range.hi - floor_mod(range.hi - range.remainder, modulus), 1 - kUnbounded);
  }
  return range.lo == range.hi && fits_int64(range.lo) ? exactly(static_cast<std::int64_t>(range.lo)) : range;
}

Range Range::of_type(Type type) {
  const int width = bit_width(type);
  if (is_signed(type)) return {-(Wide{1} << (width - 1)), (Wide{1} << (width - 1)) - 1, 1, 0};
  if (is_unsigned(type) || type == Type::Bool) return {0, std::min((Wide{1} << width) - 1, kUnbounded), 1, 0};
  return {};
}

bool Range::contains(std::int64_t value) const {
  return value >= lo && value <= hi && (modulus <= 1 || floor_mod(value, modulus) == remainder);
}

Range intersect(const Range& a, const Range& b) {
  const Wide lo = std::max(a.lo, b.lo);
  const Wide hi = std::min(a.hi, b.hi);
  if (lo > hi) return kEmpty;
  if (a.modulus == 1 || b.modulus == 1) return with_interval(a.modulus == 1 ? b : a, lo, hi);
  const std::int64_t shared = common_modulus(a.modulus, b.modulus);
  if (shared != 0 && floor_mod(Wide{a.remainder} - b.remainder, shared) != 0) return kEmpty;
  if (a.modulus == 0 || b.modulus == 0) return with_interval(a.modulus == 0 ? a : b, lo, hi);

  // Step through the coarser congruence until the finer one holds too, if that is a short walk.
  constexpr std::int64_t kLongestWalk = 64;
  const Range& coarse = a.modulus > b.modulus ? a : b;
  const Range& fine = a.modulus > b.modulus ? b : a;
  const std::int64_t steps = fine.modulus / shared;
  if (steps > kLongestWalk || !fits_int64(Wide{coarse.modulus} * steps)) return with_interval(coarse, lo, hi);
  std::int64_t both = coarse.remainder;
  while (both % fine.modulus != fine.remainder) both += coarse.modulus;
  return Range::between(lo, hi, coarse.modulus * steps, both);
}

Range hull(const Range& a, const Range& b) {
  if (a.is_empty() || b.is_empty()) return a.is_empty() ? b : a;
  const std::int64_t modulus = common_modulus(common_modulus(a.modulus, b.modulus), Wide{a.remainder} - b.remainder);
  return Range::between(std::min(a.lo, b.lo), std::max(a.hi, b.hi), modulus, a.remainder);
}

Range add_scaled(const Range& sum, const Range& term, std::int64_t coefficient) {
  if (coefficient == 0) return sum;
  if (coefficient == 1 && sum.modulus == 0 && sum.remainder == 0) return term;
  const bool flips = coefficient < 0;
  const bool has_lo = sum.has_lo() && (flips ? term.has_hi() : term.has_lo());
  const bool has_hi = sum.has_hi() && (flips ? term.has_lo() : term.has_hi());
  return Range::between(has_lo ? sum.lo + ((flips ? term.hi : term.lo) * coefficient) : -kUnbounded,
                        has_hi ? sum.hi + ((flips ? term.lo : term.hi) * coefficient) : kUnbounded,
                        common_modulus(sum.modulus, Wide{term.modulus} * coefficient),
                        sum.remainder + (Wide{term.remainder} * coefficient));
}

Range range_of(Op op, const Range& a, const Range& b) {
  switch (op) {
    case Op::Mul:
      return product(a, b);
    case Op::Div:
    case Op::FloorDiv:
      return quotient(op, a, b);
    case Op::Mod:
    case Op::FloorMod:
      return remainder(op, a, b);
    case Op::Min:
      return with_interval(hull(a, b), std::min(a.lo, b.lo), std::min(a.hi, b.hi));
    case Op::Max:
      return with_interval(hull(a, b), std::max(a.lo, b.lo), std::max(a.hi, b.hi));
    case Op::Shl:
    case Op::Shr:
      return shifted(op, a, b);
    default:
      return is_bitwise(op) ? bitwise(op, a, b) : Range();
  }
}

}  // namespace tc::egraph
