#include <tc/egraph/graph/range.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

namespace tc::egraph {
namespace {

constexpr Wide kMin = std::numeric_limits<std::int64_t>::min();
constexpr Wide kMax = std::numeric_limits<std::int64_t>::max();

std::string text_of(Wide n) {
  if (n < 0) return "-" + text_of(-n);
  return (n < 10 ? "" : text_of(n / 10)) + static_cast<char>('0' + (n % 10));
}

std::string text_of(const Range& r) {
  return "[" + text_of(r.lo) + ", " + text_of(r.hi) + "] = " + text_of(r.remainder) + " mod " + text_of(r.modulus);
}

/// Unlike Range::contains, this takes values beyond int64, which the graph's integers can have.
bool holds(const Range& range, Wide value) {
  if ((range.has_lo() && value < range.lo) || (range.has_hi() && value > range.hi)) return false;
  return range.modulus == 0 ? value == range.remainder : (value - range.remainder) % range.modulus == 0;
}

/// The total meaning, written apart from the engine's. Empty where it is unknown or too large to hold.
std::optional<Wide> meaning(Op op, Wide a, Wide b) {
  const Wide truncated = b == 0 ? 0 : a / b;
  const Wide floored = truncated - (b != 0 && a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  const bool is_count = b >= 0 && b < 64;
  switch (op) {
      // clang-format off
    case Op::Mul: return a * b;
    case Op::Div: return truncated;
    case Op::Mod: return a - (truncated * b);
    case Op::FloorDiv: return floored;
    case Op::FloorMod: return a - (floored * b);
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::BitAnd: return a & b;
    case Op::BitOr: return a | b;
    case Op::BitXor: return a ^ b;
    case Op::Shl: return is_count ? std::optional(a * (Wide{1} << b)) : std::nullopt;
    case Op::Shr: return is_count ? std::optional(a >> b) : std::nullopt;
    default: return std::nullopt;
      // clang-format on
  }
}

/// A range, and values that met the description it was made from.
struct Sample {
  Range range;
  std::vector<Wide> members;
};

using Congruences = std::vector<std::pair<std::int64_t, std::int64_t>>;

std::vector<Sample> samples(const std::vector<Wide>& ends, const Congruences& congruences,
                            const std::vector<Wide>& values) {
  std::vector<Sample> all;
  for (const Wide lo : ends) {
    for (const Wide hi : ends) {
      for (const auto& [modulus, remainder] : congruences) {
        Sample sample{Range::between(lo, hi, modulus, remainder), {}};
        for (const Wide value : values) {
          if (holds({lo, hi, modulus, remainder}, value)) sample.members.push_back(value);
        }
        const auto is_known = [&](const Sample& other) { return other.range == sample.range; };
        if (!sample.members.empty() && std::none_of(all.begin(), all.end(), is_known)) all.push_back(sample);
      }
    }
  }
  return all;
}

std::vector<Sample> small_samples() {
  std::vector<Wide> values;
  for (int value = -9; value <= 9; ++value) values.push_back(value);
  return samples({-9, -4, -1, 0, 1, 3, 9}, {{1, 0}, {2, 0}, {2, 1}, {3, 2}, {4, 1}, {6, 0}}, values);
}

std::vector<Sample> extreme_samples() {
  constexpr Wide kHalf = Wide{1} << 62;
  return samples({-kUnbounded, kMin, -1, 0, 2, 63, kMax, kUnbounded},
                 {{1, 0}, {2, 1}, {4, 0}, {std::int64_t{1} << 62, 0}, {std::numeric_limits<std::int64_t>::max(), 0}},
                 {kMin - 4, kMin, kMin + 1, -kHalf, -2, -1, 0, 1, 2, 63, kHalf, kMax - 1, kMax, kMax + 1, kMax + 6});
}

/// The first pair of members whose result `abstract` leaves out, or nothing.
template <class Abstract, class Concrete>
std::string first_escape(const std::vector<Sample>& all, Abstract abstract, Concrete concrete) {
  for (const Sample& a : all) {
    for (const Sample& b : all) {
      const Range result = abstract(a.range, b.range);
      for (const Wide x : a.members) {
        for (const Wide y : b.members) {
          const std::optional<Wide> value = concrete(x, y);
          if (!value || holds(result, *value)) continue;
          return text_of(x) + " in " + text_of(a.range) + " and " + text_of(y) + " in " + text_of(b.range) + " give " +
                 text_of(*value) + ", outside " + text_of(result);
        }
      }
    }
  }
  return "";
}

class RangeSoundness : public testing::TestWithParam<bool> {
 protected:
  std::vector<Sample> all_ = GetParam() ? extreme_samples() : small_samples();
};

TEST_P(RangeSoundness, TighteningLosesNoMember) {
  ASSERT_GT(all_.size(), 50);
  for (const Sample& sample : all_) {
    for (const Wide member : sample.members) EXPECT_TRUE(holds(sample.range, member)) << text_of(sample.range);
  }
}

TEST_P(RangeSoundness, EveryOperatorHoldsEveryResult) {
  for (const Op op : {Op::Mul, Op::Div, Op::Mod, Op::FloorDiv, Op::FloorMod, Op::Min, Op::Max, Op::BitAnd, Op::BitOr,
                      Op::BitXor, Op::Shl, Op::Shr}) {
    const auto abstract = [op](const Range& a, const Range& b) { return range_of(op, a, b); };
    EXPECT_EQ(first_escape(all_, abstract, [op](Wide a, Wide b) { return meaning(op, a, b); }), "")
        << "operator " << static_cast<int>(op);
  }
}

TEST_P(RangeSoundness, ScaledSumsHoldEveryResult) {
  for (const Wide scale : {kMin, Wide{-3}, Wide{-1}, Wide{0}, Wide{1}, Wide{2}, kMax}) {
    const auto abstract = [scale](const Range& a, const Range& b) {
      return add_scaled(a, b, static_cast<std::int64_t>(scale));
    };
    EXPECT_EQ(first_escape(all_, abstract, [scale](Wide a, Wide b) { return a + (b * scale); }), "") << text_of(scale);
  }
}

TEST_P(RangeSoundness, HullHoldsBothAndIntersectionWhatIsShared) {
  EXPECT_EQ(first_escape(all_, hull, [](Wide a, Wide) { return a; }), "");
  EXPECT_EQ(first_escape(all_, hull, [](Wide, Wide b) { return b; }), "");
  EXPECT_EQ(first_escape(all_, intersect, [](Wide a, Wide b) { return a == b ? std::optional(a) : std::nullopt; }), "");
}

INSTANTIATE_TEST_SUITE_P(Values, RangeSoundness, testing::Bool(),
                         [](const auto& choice) { return choice.param ? "NearTheLimits" : "Small"; });

TEST(Range, IntervalAndCongruenceTightenEachOther) {
  EXPECT_EQ(text_of(Range::between(1, 14, 4, 0)), "[4, 12] = 0 mod 4");
  EXPECT_EQ(Range::between(1, 7, 4, 0), Range::exactly(4));
  EXPECT_TRUE(Range::between(1, 3, 4, 0).is_empty());
  EXPECT_EQ(text_of(intersect(Range::between(0, 40, 4, 1), Range::between(0, 40, 6, 3))), "[9, 33] = 9 mod 12");
  EXPECT_TRUE(intersect(Range::between(0, 40, 4, 1), Range::between(0, 40, 6, 2)).is_empty());
}

TEST(Range, IndexArithmeticIsExact) {
  const Range index = Range::between(0, 127);
  EXPECT_EQ(range_of(Op::Div, index, Range::exactly(32)), Range::between(0, 3));
  EXPECT_EQ(range_of(Op::Mod, index, Range::exactly(32)), Range::between(0, 31));
  EXPECT_EQ(range_of(Op::Mod, {}, Range::exactly(4)), Range::between(-3, 3));
  EXPECT_EQ(range_of(Op::FloorMod, {}, Range::exactly(-4)), Range::between(-3, 0));
  EXPECT_EQ(range_of(Op::Div, index, Range::exactly(0)), Range::exactly(0));
  EXPECT_EQ(range_of(Op::BitAnd, {}, Range::exactly(7)), Range::between(0, 7));
  EXPECT_EQ(add_scaled(Range::exactly(1), index, 4), Range::between(1, 509, 4, 1));
}

}  // namespace
}  // namespace tc::egraph
