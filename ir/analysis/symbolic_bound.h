#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include <tc/ir/context.h>

// Polynomials over atoms, which are parameters and the quotients, minimums and maximums of other polynomials. Each atom
// has a least value that holds everywhere. Writing it as that value plus an excess settles most comparisons:
//
//   S0 * S1 - S1, with S0 >= 1 and S1 >= 1
//   (1 + a) * (1 + b) - (1 + b) = a + a * b
//   no coefficient is negative, so S1 <= S0 * S1
namespace tc {

/// One end of an interval: a polynomial over the atoms of a BoundAlgebra, or unknown. Unknown absorbs arithmetic.
class Bound {
 public:
  /// Unknown.
  Bound() = default;
  Bound(std::int64_t number);  // NOLINT(google-explicit-constructor)

  bool known() const { return known_; }
  std::optional<std::int64_t> constant() const;
  /// Roughly, its value when every atom is `value`. Infinite if unknown.
  double at(double value) const;

  /// The larger coefficient of each term. For two results of `ceiling`, that is no smaller than either.
  friend Bound join(Bound a, const Bound& b);
  friend Bound operator+(Bound a, const Bound& b);
  friend Bound operator*(const Bound& a, const Bound& b);
  friend Bound operator-(const Bound& a) { return a * -1; }
  friend Bound operator-(const Bound& a, const Bound& b) { return a + -b; }

 private:
  friend class BoundAlgebra;
  /// The sorted numbers of the atoms in a product.
  using Monomial = std::vector<std::size_t>;

  Bound(Monomial monomial, std::int64_t coefficient);

  bool known_ = false;
  std::map<Monomial, std::int64_t> terms_;
};

/// Compares, divides and prints bounds. What is no polynomial becomes a new atom.
class BoundAlgebra {
 public:
  explicit BoundAlgebra(Context& context) : context_(context) {}

  /// `expr` is an integer over the kernel's scalar parameters, and never below `least`.
  Bound atom(Expr expr, std::optional<std::int64_t> least);

  /// Whether `a <= b` is certain here.
  bool at_most(const Bound& a, const Bound& b) const;

  /// From here on `bound` is at least 1, and so is each atom whose being 0 would rule that out: both of `S0 * S1`.
  void assume_positive(const Bound& bound);
  std::size_t fact_count() const { return positive_.size(); }
  void forget_after(std::size_t count) { positive_.resize(count); }

  /// The greatest of 0 and `ends`, each of which was found under facts of its own. Call it under none.
  Bound extent_over(const std::vector<Bound>& ends);

  Bound min(const Bound& a, const Bound& b);
  Bound max(const Bound& a, const Bound& b);
  /// `divisor` must be positive.
  Bound floor_div(const Bound& dividend, const Bound& divisor);

  /// A polynomial in the parameters alone, with no negative coefficient, that `bound` is nowhere above.
  Bound ceiling(const Bound& bound);

  /// An int64 expression. `bound` must be known.
  Expr to_expr(const Bound& bound) const;

 private:
  struct Atom {
    Expr expr;
    std::optional<std::int64_t> least;
    /// The operands of a quotient, a minimum or a maximum. Unknown for a parameter.
    Bound left = {};
    Bound right = {};
    /// What `reach` has found, downward and upward.
    std::array<std::optional<Bound>, 2> reaches = {};
  };

  /// An atom outlives the place where it is made, so what it is told of itself must hold `Everywhere`.
  enum class Place : std::uint8_t { Here, Everywhere };

  std::optional<std::int64_t> least(const Bound& bound, Place place = Place::Everywhere) const;
  Bound atom(Op op, const Bound& left, const Bound& right, std::optional<std::int64_t> least);
  Bound ceiling(Bound::Monomial monomial, std::int64_t coefficient);
  Bound reach(std::size_t number, bool is_upward);
  Bound ceiling_over(const Bound& dividend, const Bound& divisor) const;

  Context& context_;
  std::vector<Atom> atoms_;
  /// The atoms that may be 0 elsewhere, but not here.
  std::vector<std::size_t> positive_;
};

}  // namespace tc
