#include <tc/codegen/cuda/narrow/magnitude.h>

#include <algorithm>
#include <cmath>

namespace tc::cuda {
namespace {

constexpr std::size_t kMostTerms = 32;
constexpr int kHighestPower = 16;

/// The sum or product of two such cannot overflow.
bool is_small(Magnitude::Coefficient number) {
  return number.numerator() <= kInt32Max && number.denominator() <= kInt32Max;
}

Magnitude::Powers product(Magnitude::Powers a, const Magnitude::Powers& b) {
  for (const auto& [size, power] : b) {
    a[size] += power;
    if (a[size] == 0) a.erase(size);
  }
  return a;
}

bool divides(const Magnitude::Powers& a, const Magnitude::Powers& b) {
  return std::ranges::all_of(a, [&](const auto& factor) {
    const auto found = b.find(factor.first);
    return found != b.end() && found->second >= factor.second;
  });
}

}  // namespace

Magnitude Magnitude::constant(std::int64_t number) {
  Magnitude result;
  result.known_ = true;
  if (number != 0) result.add({}, number);
  return result;
}

Magnitude Magnitude::size(std::size_t number) {
  Magnitude result = constant(0);
  result.add({{number, 1}}, 1);
  return result;
}

void Magnitude::add(const Powers& powers, Coefficient coefficient) {
  const bool is_modest =
      std::ranges::all_of(powers, [](const auto& factor) { return std::abs(factor.second) <= kHighestPower; });
  if (known_ && is_modest && is_small(coefficient)) {
    const Coefficient total = terms_[powers] += coefficient;
    if (is_small(total) && terms_.size() <= kMostTerms) return;
  }
  *this = {};
}

bool Magnitude::is_constant() const {
  return known_ && std::ranges::all_of(terms_, [](const auto& term) { return term.first.empty(); });
}

double Magnitude::at(double size) const {
  double sum = known_ ? 0 : HUGE_VAL;
  for (const auto& [powers, coefficient] : terms_) {
    int degree = 0;
    for (const auto& factor : powers) degree += factor.second;
    sum += boost::rational_cast<double>(coefficient) * std::pow(size, degree);
  }
  return sum;
}

Magnitude Magnitude::rounded_up() const {
  Magnitude result = known_ ? constant(0) : Magnitude();
  for (const auto& [powers, coefficient] : terms_) {
    Powers kept = powers;
    std::erase_if(kept, [](const auto& factor) { return factor.second < 0; });
    result.add(kept, coefficient);
  }
  for (auto& [powers, coefficient] : result.terms_) {
    coefficient = (coefficient.numerator() + coefficient.denominator() - 1) / coefficient.denominator();
  }
  return result;
}

bool Magnitude::covers(const Magnitude& other) const {
  // Each of the other's terms is paid for out of multiples of it. The constant, which any term can pay for, goes last.
  Terms left = terms_;
  for (auto term = other.terms_.rbegin(); term != other.terms_.rend(); ++term) {
    Coefficient owed = term->second;
    for (auto& [powers, coefficient] : left) {
      if (!divides(term->first, powers)) continue;
      const Coefficient paid = std::min(owed, coefficient);
      owed -= paid;
      coefficient -= paid;
    }
    if (owed.numerator() != 0) return false;
  }
  return true;
}

Magnitude operator+(Magnitude a, const Magnitude& b) {
  if (!b.known_) return {};
  for (const auto& [powers, coefficient] : b.terms_) a.add(powers, coefficient);
  return a;
}

Magnitude operator*(const Magnitude& a, const Magnitude& b) {
  Magnitude result = a.known_ && b.known_ ? Magnitude::constant(0) : Magnitude();
  for (const auto& x : a.terms_) {
    for (const auto& y : b.terms_) result.add(product(x.first, y.first), x.second * y.second);
  }
  return result;
}

Magnitude operator/(const Magnitude& a, const Magnitude& b) {
  if (b.terms_.size() != 1) return {};
  auto [powers, coefficient] = std::pair<Magnitude::Powers, Magnitude::Coefficient>(*b.terms_.begin());
  for (auto& factor : powers) factor.second = -factor.second;
  Magnitude inverse = Magnitude::constant(0);
  inverse.add(powers, {coefficient.denominator(), coefficient.numerator()});
  return a * inverse;
}

Magnitude join(Magnitude a, const Magnitude& b) {
  if (!b.known_) return {};
  for (const auto& [powers, coefficient] : b.terms_) {
    const auto found = a.terms_.find(powers);
    if (found == a.terms_.end()) {
      a.add(powers, coefficient);
    } else {
      found->second = std::max(found->second, coefficient);
    }
  }
  return a;
}

}  // namespace tc::cuda
