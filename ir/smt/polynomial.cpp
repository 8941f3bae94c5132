#include <tc/ir/smt/polynomial.h>

#include <algorithm>
#include <iterator>

// Apart from ir/analysis/symbolic_bound.h, since this checks the narrowing that rests on that, and needs coefficients
// of any size.
namespace tc::smt {

Monomial product(const Monomial& a, const Monomial& b) {
  Monomial result;
  std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result));
  return result;
}

std::optional<Monomial> quotient(const Monomial& whole, const Monomial& part) {
  if (!std::includes(whole.begin(), whole.end(), part.begin(), part.end())) return std::nullopt;
  Monomial result;
  std::set_difference(whole.begin(), whole.end(), part.begin(), part.end(), std::back_inserter(result));
  return result;
}

void Polynomial::add(const Monomial& monomial, const Integer& coefficient) {
  const auto term = terms_.try_emplace(monomial).first;
  term->second += coefficient;
  if (term->second == 0) terms_.erase(term);
}

Polynomial Polynomial::up_to_sign() const {
  return terms_.empty() || terms_.rbegin()->second > 0 ? *this : Polynomial() - *this;
}

Polynomial Polynomial::cofactor(const Monomial& monomial, const Integer& coefficient) const {
  Polynomial result;
  for (const auto& [whole, multiple] : terms_) {
    const std::optional<Monomial> rest = quotient(whole, monomial);
    if (rest && multiple % coefficient == 0) result.add(*rest, multiple / coefficient);
  }
  return result;
}

Polynomial Polynomial::with_unknown_replaced(int unknown, const Polynomial& replacement) const {
  const Monomial old = {unknown};
  const Polynomial factor = cofactor(old, 1);
  if (factor.terms_.empty()) return *this;
  return *this - factor * Polynomial(old) + factor.with_unknown_replaced(unknown, replacement) * replacement;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
  return a;
}

Polynomial operator-(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, -coefficient);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  constexpr std::size_t kMostProducts = 1 << 14;
  if (a.terms_.size() * b.terms_.size() > kMostProducts) throw TooLarge();
  Polynomial result;
  for (const auto& [left, left_coefficient] : a.terms_) {
    for (const auto& [right, right_coefficient] : b.terms_) {
      result.add(product(left, right), left_coefficient * right_coefficient);
    }
  }
  return result;
}

bool operator<(const Polynomial& a, const Polynomial& b) {
  if (a.terms_.size() != b.terms_.size()) return a.terms_.size() < b.terms_.size();
  return std::lexicographical_compare(
      a.terms_.begin(), a.terms_.end(), b.terms_.begin(), b.terms_.end(), [](const auto& x, const auto& y) {
        return x.first != y.first ? MonomialOrder()(x.first, y.first) : x.second < y.second;
      });
}

}  // namespace tc::smt
