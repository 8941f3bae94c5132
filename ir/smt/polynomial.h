#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <map>
#include <optional>

namespace tc::smt {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// A product of numbered unknowns, in ascending order and with repeats. Empty is 1.
using Monomial = boost::container::small_vector<int, 4>;

/// By degree first, so that a polynomial's last term is of its highest degree.
struct MonomialOrder {
  bool operator()(const Monomial& a, const Monomial& b) const {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
};

Monomial product(const Monomial& a, const Monomial& b);

/// `whole / part`, if `part` divides `whole`.
std::optional<Monomial> quotient(const Monomial& whole, const Monomial& part);

/// Thrown when multiplying out gives too many terms, or refining takes too many lemmas.
struct TooLarge {};

/// A polynomial over the integers, multiplied out. No coefficient is 0.
class Polynomial {
 public:
  using Terms = std::map<Monomial, Integer, MonomialOrder>;

  Polynomial() = default;
  explicit Polynomial(const Integer& constant) { add({}, constant); }
  explicit Polynomial(const Monomial& monomial) { add(monomial, 1); }

  const Terms& terms() const { return terms_; }
  std::size_t degree() const { return terms_.empty() ? 0 : terms_.rbegin()->first.size(); }

  void add(const Monomial& monomial, const Integer& coefficient);

  /// This or its negation, whichever has a positive last term.
  Polynomial up_to_sign() const;

  /// The sum of the terms that `coefficient * monomial` divides, divided by it.
  Polynomial cofactor(const Monomial& monomial, const Integer& coefficient) const;

  Polynomial with_unknown_replaced(int unknown, const Polynomial& replacement) const;

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator-(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend bool operator==(const Polynomial& a, const Polynomial& b) { return a.terms_ == b.terms_; }
  friend bool operator<(const Polynomial& a, const Polynomial& b);

 private:
  Terms terms_;
};

}  // namespace tc::smt
