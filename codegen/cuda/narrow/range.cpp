#include <tc/codegen/cuda/narrow/range.h>

#include <algorithm>
#include <optional>

namespace tc::cuda {
namespace {

constexpr double kTypicalSize = 1024;
/// A larger interval comes from a type's limits, and as a magnitude would only make tests that no real size passes.
constexpr Wide kLargestUsefulEnd = 65536;

Wide absolute(const Range& a) { return std::max(-a.low, a.high); }

Magnitude constant(Wide number) {
  return number <= kInt32Max ? Magnitude::constant(static_cast<std::int64_t>(number)) : Magnitude();
}

Range negated(const Range& a) { return {-a.high, -a.low, a.most, a.least}; }

/// The `least` of `a + b`, as far as `a` tells it.
Magnitude least_of_sum(const Range& a, const Range& b) {
  if (a.low < 1) return Magnitude::constant(1);
  // With k = -b.low, a <= |a + b| + k <= |a + b| * (1 + k).
  const Magnitude least = b.is_natural() ? a.least : a.least / constant(1 - b.low);
  return least.known() ? least : Magnitude::constant(1);
}

Range sum(const Range& a, const Range& b) {
  const bool cancels = (a.is_natural() && b.high <= 0) || (b.is_natural() && a.high <= 0);
  const Magnitude from_a = least_of_sum(a, b);
  const Magnitude from_b = least_of_sum(b, a);
  return {a.low + b.low, a.high + b.high, cancels ? join(a.most, b.most) : a.most + b.most,
          from_a.at(kTypicalSize) < from_b.at(kTypicalSize) ? from_b : from_a};
}

Range product(const Range& a, const Range& b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high, a.most * b.most, a.least * b.least};
}

Range quotient(const Range& a, const Range& b, bool floors) {
  const Wide smallest = std::max<Wide>(b.low, 1);
  const Magnitude most = a.most / b.least;
  if (a.is_natural() && b.is_natural()) {
    const Wide largest = std::max<Wide>(b.high, 1);
    // Rounding down to a number other than 0 loses less than half.
    const Magnitude least = b.low == b.high ? a.least / constant(2 * largest) : Magnitude();
    return {a.low / largest, a.high / smallest, most, least};
  }
  const Wide rounding = floors ? 1 : 0;
  const Wide end = (absolute(a) / smallest) + rounding;
  return {-end, end, most + constant(rounding)};
}

Range remainder(const Range& a, const Range& b, bool floors) {
  const Wide end = std::max<Wide>(absolute(b) - 1, 0);
  if (floors && !(a.is_natural() && b.is_natural())) return {b.is_natural() ? 0 : -end, end, b.most};
  return {std::clamp<Wide>(a.low, -end, 0), std::clamp<Wide>(a.high, 0, end), tighter(a.most, b.most)};
}

std::optional<Range> power_of_two(const Range& count) {
  constexpr int kHighestCount = 62;
  if (count.low < 0 || count.high > kHighestCount) return std::nullopt;
  const Wide low = Wide{1} << static_cast<int>(count.low);
  const Wide high = Wide{1} << static_cast<int>(count.high);
  return Range{low, high, constant(high), constant(low)};
}

std::optional<Range> shifted(Op op, const Range& a, const Range& count) {
  const std::optional<Range> factor = power_of_two(count);
  if (!factor) return std::nullopt;
  return op == Op::Shl ? product(a, *factor) : quotient(a, *factor, true);
}

std::optional<Range> masked(const Range& a, const Range& b) {
  if (a.is_natural() && b.is_natural()) return Range{0, std::min(a.high, b.high), tighter(a.most, b.most)};
  const Range& mask = a.is_natural() ? a : b;
  return mask.is_natural() ? std::optional(Range{0, mask.high, mask.most}) : std::nullopt;
}

/// In unbounded integers.
std::optional<Range> exact_range(Op op, const Range& a, const Range& b) {
  const bool are_natural = a.is_natural() && b.is_natural();
  // clang-format off
  switch (op) {
    case Op::Neg: return negated(a);
    case Op::BitNot: return sum(negated(a), Range::exactly(-1));
    case Op::Add: return sum(a, b);
    case Op::Sub: return sum(a, negated(b));
    case Op::Mul: return product(a, b);
    case Op::Div: case Op::FloorDiv: return quotient(a, b, op == Op::FloorDiv);
    case Op::Mod: case Op::FloorMod: return remainder(a, b, op == Op::FloorMod);
    case Op::Min:
      return Range{std::min(a.low, b.low), std::min(a.high, b.high),
                   are_natural ? tighter(a.most, b.most) : join(a.most, b.most)};
    case Op::Max: return Range{std::max(a.low, b.low), std::max(a.high, b.high), join(a.most, b.most)};
    case Op::BitAnd: return masked(a, b);
    case Op::BitOr: case Op::BitXor:
      return are_natural ? std::optional(Range{0, a.high + b.high, a.most + b.most}) : std::nullopt;
    case Op::Shl: case Op::Shr: return shifted(op, a, b);
    default: return std::nullopt;
  }
  // clang-format on
}

bool may_leave_its_type(Op op) { return can_overflow(op) || op == Op::BitNot; }

Range tidied(Range range) {
  if (!range.least.known()) range.least = Magnitude::constant(1);
  if (absolute(range) <= kLargestUsefulEnd) range.most = tighter(range.most, constant(absolute(range)));
  return range;
}

}  // namespace

Magnitude tighter(const Magnitude& a, const Magnitude& b) { return a.at(kTypicalSize) < b.at(kTypicalSize) ? a : b; }

Range Range::exactly(Wide number) {
  const Wide size = std::max(number, -number);
  return tidied({number, number, constant(size), constant(std::max<Wide>(size, 1))});
}

Range Range::of(Type type) {
  const Wide count = Wide{1} << (is_integer(type) ? bit_width(type) : 1);
  return tidied(is_signed(type) ? Range{-count / 2, (count / 2) - 1} : Range{0, count - 1});
}

bool Range::lies_in(Type type) const {
  const Range whole = of(type);
  return low >= whole.low && high <= whole.high;
}

Range either(const Range& a, const Range& b) {
  return tidied({std::min(a.low, b.low), std::max(a.high, b.high), join(a.most, b.most)});
}

Range between(const Range& begin, const Range& end) {
  return tidied(
      {begin.low, std::max(begin.low, end.high - 1), begin.is_natural() ? end.most : join(begin.most, end.most)});
}

Range result_range(Op op, Type type, const Range& a, const Range& b) {
  Range whole = Range::of(type);
  // Only int32 and int64 never wrap: for them, leaving the type is undefined.
  if (!is_index(type) && (bit_width(type) < 32 || may_leave_its_type(op))) return whole;
  std::optional<Range> range = exact_range(op, a, b);
  if (!range) return whole;
  range->low = std::clamp(range->low, whole.low, whole.high);
  range->high = std::clamp(range->high, whole.low, whole.high);
  return tidied(*range);
}

}  // namespace tc::cuda
