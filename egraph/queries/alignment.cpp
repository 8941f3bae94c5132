#include <tc/egraph/queries/alignment.h>

#include <algorithm>
#include <bit>

#include <tc/egraph/bits/bit_analysis.h>
#include <tc/egraph/engine.h>

// A congruence, an interval and known bits each say something of the others: a value that is 4 modulo 8 ends in 100,
// and one in 16..23 starts with 10.
namespace tc::egraph {
namespace {

constexpr int kMostAlignedBits = 62;

std::uint64_t low_bits(int count) { return count < 64 ? (std::uint64_t{1} << count) - 1 : ~std::uint64_t{0}; }

void learn(KnownBits& bits, std::uint64_t positions, std::int64_t value) {
  bits.ones |= positions & static_cast<std::uint64_t>(value);
  bits.zeros |= positions & ~static_cast<std::uint64_t>(value);
}

Range congruence_of(const KnownBits& bits) {
  const int count = std::min(std::countr_one(bits.zeros | bits.ones), kMostAlignedBits);
  return Range::between(-kUnbounded, kUnbounded, std::int64_t{1} << count, bits.ones & low_bits(count));
}

}  // namespace

Digits digits_of(const Reasoner& reasoner, Operands forms, const IntegerBounds& bounds) {
  Engine& engine = reasoner.engine();
  KnownBits bits;
  Range range = bounds.max ? Range::between(bounds.min.value_or(0), *bounds.max) : Range();
  for (const Expr form : forms) {
    const Expr number = widened(form);
    range = intersect(range, reasoner.range(number));
    if (engine.graph().is_dead() || range.is_empty()) return {};
    BitAnalysis analysis(engine.graph());
    const LinearBits& linear = analysis.of(engine.loader().class_of(number));
    learn(bits, ~static_cast<std::uint64_t>(linear.varying()), linear.constant);
  }
  range = intersect(range, congruence_of(bits));
  if (range.is_empty()) return {};
  learn(bits, low_bits(std::countr_zero(static_cast<std::uint64_t>(range.modulus))), range.remainder);
  if (fits_int64(range.lo) && fits_int64(range.hi)) {
    const auto different = static_cast<std::uint64_t>(range.lo ^ range.hi);
    learn(bits, ~low_bits(64 - std::countl_zero(different)), static_cast<std::int64_t>(range.lo));
  }
  // A uint64 past int64 has only its bits in common with the number that was asked about.
  if (!bounds.max) range = congruence_of(bits);
  const std::uint64_t width = low_bits(bit_width(forms[0].type()));
  return {{range.modulus, range.remainder}, {bits.zeros & width, bits.ones & width}};
}

}  // namespace tc::egraph
