#pragma once

#include <bit>
#include <cstdint>
#include <memory>

#include <tc/egraph/graph/integer_math.h>

namespace tc::egraph {

/// The unknowns of one question, as bits.
using Unknowns = std::uint64_t;
inline constexpr int kMostUnknowns = 64;

constexpr Unknowns bit_of(int unknown) { return Unknowns{1} << unknown; }

template <class Visit>
void for_each_unknown(Unknowns set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
}

/// `constant + sum of coefficient * unknown`, and as a constraint the claim that this is at least 0, or is 0.
struct Row {
  Unknowns positive;
  Unknowns negative;
  Wide constant;
  bool is_equation;
  /// By unknown, in the row's pool. Only those of `unknowns()` are set.
  std::int64_t* coefficients;

  Unknowns unknowns() const { return positive | negative; }
  std::int64_t operator[](int unknown) const { return (unknowns() & bit_of(unknown)) != 0 ? coefficients[unknown] : 0; }

  void add(int unknown, std::int64_t amount) {
    const std::int64_t total = checked_add((*this)[unknown], amount);
    coefficients[unknown] = total;
    positive = (positive & ~bit_of(unknown)) | (total > 0 ? bit_of(unknown) : 0);
    negative = (negative & ~bit_of(unknown)) | (total < 0 ? bit_of(unknown) : 0);
  }

  void add_constant(Wide amount, std::int64_t scale = 1) {
    if (fits_int64(amount)) [[likely]] {
      constant += Wide{static_cast<std::int64_t>(amount)} * scale;
      if (fits_int64(constant)) [[likely]]
        return;
      amount = 0;
    }
    add_wide_constant(amount, scale);
  }

  [[gnu::cold]] void add_wide_constant(Wide amount, std::int64_t scale) {
    constexpr Wide kLargest = Wide{1} << 100;
    if (amount != 0 && magnitude(scale) > kLargest / magnitude(amount)) throw TooLarge();
    constant += amount * scale;
    if (magnitude(constant) > kLargest) throw TooLarge();
  }

  void add(const Row& other, std::int64_t scale) {
    add_constant(other.constant, scale);
    for_each_unknown(other.unknowns(), [&](int u) { add(u, checked_mul(other.coefficients[u], scale)); });
  }

  /// Divides by the gcd of the coefficients and rounds, which is where integers say more than reals do.
  /// An equation without an integer solution becomes `-1 >= 0`.
  void tighten() {
    std::int64_t common = 0;
    for (Unknowns set = unknowns(); set != 0 && common != 1; set &= set - 1) {
      common = checked_gcd(common, checked_abs(coefficients[std::countr_zero(set)]));
    }
    if (common <= 1) return;
    const Wide rounded = floor_div(constant, common);
    if (is_equation && rounded * common != constant) {
      positive = negative = 0;
      constant = -1;
      return;
    }
    constant = rounded;
    for_each_unknown(unknowns(), [&](int u) { coefficients[u] /= common; });
  }

  /// For a row without unknowns.
  bool is_false() const { return is_equation ? constant != 0 : constant < 0; }
};

/// Rows that never move, freed last in, first out.
class RowPool {
 public:
  /// Frees all rows. Later ones may have only the unknowns below `width`, which keeps them close together.
  void clear(std::size_t width) {
    used_ = 0;
    width_ = width;
  }

  Row& make(Wide constant = 0) {
    if (used_ == kCapacity) throw TooLarge();
    Row& row = rows_[used_];
    row.coefficients = &coefficients_[width_ * used_++];
    row.positive = row.negative = 0;
    row.constant = constant;
    row.is_equation = false;
    return row;
  }

  /// `a * a_scale + b * b_scale + constant`.
  Row& combine(const Row& a, std::int64_t a_scale, const Row& b, std::int64_t b_scale, Wide constant = 0) {
    Row& row = make(constant);
    row.add_constant(a.constant, a_scale);
    row.add_constant(b.constant, b_scale);
    Unknowns positive = 0;
    Unknowns negative = 0;
    for (Unknowns set = a.unknowns() | b.unknowns(); set != 0; set &= set - 1) {
      const int u = std::countr_zero(set);
      const std::int64_t total = checked_add(checked_mul(a[u], a_scale), checked_mul(b[u], b_scale));
      row.coefficients[u] = total;
      positive |= Unknowns{total > 0} << u;
      negative |= Unknowns{total < 0} << u;
    }
    row.positive = positive;
    row.negative = negative;
    return row;
  }

  Row& scaled(const Row& a, std::int64_t scale, Wide constant = 0) {
    Row& row = make(constant);
    if (scale == 0) return row;
    row.add_constant(a.constant, scale);
    row.positive = scale > 0 ? a.positive : a.negative;
    row.negative = scale > 0 ? a.negative : a.positive;
    for_each_unknown(a.unknowns(), [&](int u) { row.coefficients[u] = checked_mul(a.coefficients[u], scale); });
    return row;
  }

  std::size_t mark() const { return used_; }
  void release(std::size_t mark) { used_ = mark; }

 private:
  static constexpr std::size_t kCapacity = 4096;
  std::unique_ptr<Row[]> rows_ = std::make_unique_for_overwrite<Row[]>(kCapacity);
  std::unique_ptr<std::int64_t[]> coefficients_ =
      std::make_unique_for_overwrite<std::int64_t[]>(kCapacity * kMostUnknowns);
  std::size_t width_ = kMostUnknowns;
  std::size_t used_ = 0;
};

}  // namespace tc::egraph
