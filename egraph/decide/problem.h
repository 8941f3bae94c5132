#pragma once

#include <array>
#include <boost/container/static_vector.hpp>
#include <initializer_list>
#include <span>
#include <vector>

#include <tc/egraph/decide/row.h>

namespace tc::egraph {

using FormulaId = std::uint32_t;

/// One question to the bounds procedure: linear constraints on integers under `and` and `or`.
class Problem {
 public:
  struct Formula {
    /// Null for a list.
    const Row* row;
    bool is_any;
    std::uint32_t first;
    std::uint32_t count;
    /// The unknowns that help to satisfy it by growing, and by shrinking.
    Unknowns rising;
    Unknowns falling;
  };

  /// The unknowns that an unknown is the product of, sorted.
  using Factors = boost::container::static_vector<std::uint8_t, 8>;

  /// An unknown's definition comes in two halves, and the search adds only those that it needs: a minimum that only
  /// helps by growing needs no case split.
  struct Unknown {
    FormulaId ceiling = kAlways;
    FormulaId floor = kAlways;
    Factors factors;
  };

  static constexpr FormulaId kAlways = 0;
  static constexpr FormulaId kNever = 1;

  void clear();

  RowPool& rows() { return rows_; }
  const Formula& operator[](FormulaId id) const { return formulas_[id]; }
  std::span<const FormulaId> parts(const Formula& list) const { return {parts_.data() + list.first, list.count}; }

  /// `row` is tightened in place, and must not change afterwards.
  FormulaId at_least_zero(Row& row);
  FormulaId is_zero(Row& row);
  FormulaId all(std::span<const FormulaId> parts) { return list(parts, false); }
  FormulaId any(std::span<const FormulaId> parts) { return list(parts, true); }
  FormulaId all(std::initializer_list<FormulaId> parts) { return list({parts.begin(), parts.size()}, false); }
  FormulaId any(std::initializer_list<FormulaId> parts) { return list({parts.begin(), parts.size()}, true); }

  int add_unknown();
  Unknown& unknown(int index) { return unknowns_[index]; }

  /// The unknowns that stand for products.
  Unknowns products() const { return products_; }

  /// The unknown with these factors, or -1.
  int find_product(const Factors& factors) const;
  int product(int a, int b);

  /// The factors of `a * b`; empty if there are too many.
  Factors merged_factors(const Factors& a, const Factors& b) const;

 private:
  FormulaId list(std::span<const FormulaId> parts, bool is_any);

  RowPool rows_;
  std::vector<Formula> formulas_;
  std::vector<FormulaId> parts_;
  boost::container::static_vector<Unknown, kMostUnknowns> unknowns_;
  Unknowns products_ = 0;
};

}  // namespace tc::egraph
