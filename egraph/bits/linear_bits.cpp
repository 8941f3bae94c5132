#include <tc/egraph/bits/linear_bits.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

// Tile layouts and swizzles are linear maps over the two-element field: each bit of the result is an xor of bits of the
// inputs. Here such a map is stored by diagonals. All bits of one input that move by the same distance form a strand,
// which is also what one shift and one mask compute.
//
// Xor, masks and shifts keep a value linear. `a & b` is linear wherever one side is constant or the two are equal or
// opposite, and a sum wherever no carry can arrive. Every other position becomes unknown, so what is said is exact.
//
// For example, with t below 64, `(t / 16 + t / 2) % 2 * 16` has the strands `t & 16` and `(t << 3) & 16`. The sum has
// carries, but none reaches its lowest bit, and the remainder masks the others away.
namespace tc::egraph {

Mask LinearBits::varying() const {
  Mask all = unknown;
  for (const Strand& strand : strands) all |= strand.mask;
  return all;
}

Mask LinearBits::overlap() const {
  Mask seen = constant;
  Mask twice = 0;
  for (const Strand& strand : strands) {
    twice |= seen & strand.mask;
    seen |= strand.mask;
  }
  return twice;
}

LinearBits masked(LinearBits a, Mask mask) {
  a.constant &= mask;
  a.unknown &= mask;
  for (Strand& strand : a.strands) strand.mask &= mask;
  const auto is_empty = [](const Strand& strand) { return strand.mask == 0; };
  a.strands.erase(std::remove_if(a.strands.begin(), a.strands.end(), is_empty), a.strands.end());
  return a;
}

LinearBits forgetting(LinearBits a, Mask positions) {
  LinearBits rest = masked(std::move(a), ~positions);
  rest.unknown |= positions;
  return rest;
}

LinearBits shifted(LinearBits a, int shift) {
  constexpr int kFarthest = 62;
  bool is_lost = false;
  const auto move = [&](Mask& mask) {
    const Mask moved = shifted_mask(mask, shift);
    is_lost |= shift > 0 && (moved >> shift) != mask;
    mask = moved;
  };
  move(a.constant);
  move(a.unknown);
  for (Strand& strand : a.strands) {
    move(strand.mask);
    is_lost |= std::abs(strand.shift += shift) > kFarthest;
  }
  return is_lost ? LinearBits{.unknown = -1} : masked(std::move(a), -1);
}

LinearBits operator~(LinearBits a) {
  a.constant ^= ~a.unknown;
  return a;
}

LinearBits operator^(const LinearBits& a, const LinearBits& b) {
  LinearBits both{.constant = a.constant ^ b.constant, .strands = a.strands};
  const auto is_before = [](const Strand& x, const Strand& y) {
    return std::tie(x.atom, x.shift) < std::tie(y.atom, y.shift);
  };
  for (const Strand& strand : b.strands) {
    const auto at = std::lower_bound(both.strands.begin(), both.strands.end(), strand, is_before);
    if (at == both.strands.end() || is_before(strand, *at)) {
      if (both.strands.size() == both.strands.capacity()) return {.unknown = -1};
      both.strands.insert(at, strand);
    } else {
      at->mask ^= strand.mask;
    }
  }
  return forgetting(std::move(both), a.unknown | b.unknown);
}

LinearBits operator&(const LinearBits& a, const LinearBits& b) {
  if ((a.support() & b.support()) == 0) return {};
  const Mask both_vary = a.varying() & b.varying();
  const LinearBits difference = a ^ b;
  const Mask follows_a = (b.constant & ~b.varying()) | (both_vary & ~difference.support());
  const Mask follows_b = a.constant & ~a.varying() & b.varying();
  return forgetting(masked(a, follows_a) ^ masked(b, follows_b), both_vary & difference.varying());
}

LinearBits operator+(const LinearBits& a, const LinearBits& b) {
  LinearBits without_carries = a ^ b;
  if ((a.support() & b.support()) == 0) return without_carries;
  // A carry may start where both may be 1, and goes on where one may. A machine addition finds all that it reaches.
  const auto starts = static_cast<std::uint64_t>((a & b).support());
  const auto passes = static_cast<std::uint64_t>(without_carries.support()) | starts;
  const std::uint64_t beyond = starts & (std::uint64_t{1} << 63U);
  return forgetting(without_carries, static_cast<Mask>(((starts + passes) ^ starts ^ passes) | beyond));
}

LinearBits operator-(const LinearBits& a, const LinearBits& b) { return ~(~a + b); }

}  // namespace tc::egraph
