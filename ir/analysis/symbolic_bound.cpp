#include <tc/ir/analysis/symbolic_bound.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <utility>

namespace tc {
namespace {

// Past these sizes a bound is unknown, so that no input can make it grow without end.
constexpr std::size_t kMaxTerms = 256;
constexpr std::size_t kMaxDegree = 8;
constexpr std::uint32_t kMaxAtomDepth = 64;

std::int64_t floor_quotient(std::int64_t a, std::int64_t positive) {
  return (a / positive) - (a % positive < 0 ? 1 : 0);
}

}  // namespace

Bound::Bound(std::int64_t number) : Bound({}, number) {}

Bound::Bound(Monomial monomial, std::int64_t coefficient) : known_(true) {
  if (coefficient != 0) terms_.emplace(std::move(monomial), coefficient);
}

std::optional<std::int64_t> Bound::constant() const {
  if (!known_ || (!terms_.empty() && !terms_.rbegin()->first.empty())) return std::nullopt;
  return terms_.empty() ? 0 : terms_.begin()->second;
}

double Bound::at(double value) const {
  double sum = known_ ? 0 : HUGE_VAL;
  for (const auto& [monomial, coefficient] : terms_) {
    sum += static_cast<double>(coefficient) * std::pow(value, monomial.size());
  }
  return sum;
}

Bound join(Bound a, const Bound& b) {
  if (!a.known_ || !b.known_) return {};
  for (const auto& [monomial, coefficient] : b.terms_) a.terms_[monomial] = std::max(a.terms_[monomial], coefficient);
  return a;
}

Bound operator+(Bound a, const Bound& b) {
  if (!a.known_ || !b.known_) return {};
  for (const auto& [monomial, coefficient] : b.terms_) {
    std::int64_t& sum = a.terms_[monomial];
    if (__builtin_add_overflow(sum, coefficient, &sum)) return {};
    if (sum == 0) a.terms_.erase(monomial);
  }
  if (a.terms_.size() > kMaxTerms) return {};
  return a;
}

Bound operator*(const Bound& a, const Bound& b) {
  if (!a.known_ || !b.known_) return {};
  Bound product = 0;
  for (const auto& [left, left_coefficient] : a.terms_) {
    for (const auto& [right, right_coefficient] : b.terms_) {
      Bound::Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial));
      std::int64_t coefficient = 0;
      if (__builtin_mul_overflow(left_coefficient, right_coefficient, &coefficient)) return {};
      if (monomial.size() > kMaxDegree) return {};
      product = std::move(product) + Bound(std::move(monomial), coefficient);
    }
  }
  return product;
}

Bound BoundAlgebra::atom(Expr expr, std::optional<std::int64_t> least) {
  if (expr.depth() > kMaxAtomDepth) return {};
  const auto number = static_cast<std::size_t>(std::ranges::find(atoms_, expr, &Atom::expr) - atoms_.begin());
  if (number == atoms_.size()) atoms_.push_back({expr, least});
  return {{number}, 1};
}

Bound BoundAlgebra::atom(Op op, const Bound& left, const Bound& right, std::optional<std::int64_t> least) {
  Expr second = to_expr(right);
  // A divisor may be positive only here, and the atom be evaluated elsewhere.
  if (op == Op::FloorDiv && this->least(right).value_or(0) < 1) second = context_.binary(Op::Max, second, to_expr(1));
  Bound made = atom(context_.binary(op, to_expr(left), second), least);
  if (!made.known()) return made;
  Atom& entry = atoms_[made.terms_.begin()->first[0]];
  entry.left = left;
  entry.right = right;
  return made;
}

std::optional<std::int64_t> BoundAlgebra::least(const Bound& bound, Place place) const {
  if (!bound.known()) return std::nullopt;
  Bound shifted = 0;
  for (const auto& [monomial, coefficient] : bound.terms_) {
    Bound term = coefficient;
    for (const std::size_t number : monomial) {
      const bool is_positive = place == Place::Here && std::ranges::count(positive_, number) > 0;
      const std::optional<std::int64_t> start = is_positive ? 1 : atoms_[number].least;
      if (!start) return std::nullopt;
      term = term * (Bound({number}, 1) + *start);
    }
    shifted = std::move(shifted) + term;
  }
  const auto falls = [](const auto& term) { return !term.first.empty() && term.second < 0; };
  if (!shifted.known() || std::ranges::any_of(shifted.terms_, falls)) return std::nullopt;
  return shifted.terms_[{}];
}

// Failing the direct way, a quotient is traded for its dividend: 8 * floordiv(n + 7, 8) >= (n + 7) - 7.
bool BoundAlgebra::at_most(const Bound& a, const Bound& b) const {
  const Bound gap = b - a;
  if (least(gap, Place::Here).value_or(-1) >= 0) return true;
  return std::ranges::any_of(gap.terms_, [&](const auto& term) {
    const auto& [monomial, coefficient] = term;
    if (monomial.size() != 1 || coefficient < 0) return false;
    const Atom& quotient = atoms_[monomial[0]];
    const std::int64_t divisor = quotient.right.constant().value_or(0);
    if (quotient.expr.op() != Op::FloorDiv || divisor < 1) return false;
    const Bound others = (gap - Bound(monomial, coefficient)) * divisor;
    return least(others + ((quotient.left - divisor + 1) * coefficient), Place::Here) > -divisor;
  });
}

void BoundAlgebra::assume_positive(const Bound& bound) {
  for (const auto& [monomial, coefficient] : bound.terms_) {
    for (const std::size_t number : monomial) {
      if (atoms_[number].least != 0 || std::ranges::count(positive_, number) > 0) continue;
      Bound at_zero = bound;
      std::erase_if(at_zero.terms_, [&](const auto& term) { return std::ranges::count(term.first, number) > 0; });
      if (at_most(at_zero, 0)) positive_.push_back(number);
    }
  }
}

Bound BoundAlgebra::extent_over(const std::vector<Bound>& ends) {
  Bound extent = 0;
  for (const Bound& end : ends) extent = max(extent, end);
  return extent;
}

Bound BoundAlgebra::min(const Bound& a, const Bound& b) {
  if (!a.known() || !b.known()) return {};
  if (at_most(a, b)) return a;
  if (at_most(b, a)) return b;
  // An empty optional is the smallest.
  return atom(Op::Min, a, b, std::min(least(a), least(b)));
}

Bound BoundAlgebra::max(const Bound& a, const Bound& b) {
  if (!a.known() || !b.known()) return {};
  if (at_most(a, b)) return b;
  if (at_most(b, a)) return a;
  return atom(Op::Max, a, b, std::max(least(a), least(b)));
}

Bound BoundAlgebra::floor_div(const Bound& dividend, const Bound& divisor) {
  if (!dividend.known() || !divisor.known()) return {};
  Bound whole = 0;
  if (divisor.terms_.size() == 1) {
    const auto& [factors, scale] = *divisor.terms_.begin();
    for (const auto& [monomial, coefficient] : dividend.terms_) {
      if (scale < 0 || !std::ranges::includes(monomial, factors)) continue;
      if (!monomial.empty() && coefficient % scale != 0) continue;
      Bound::Monomial others;
      std::ranges::set_difference(monomial, factors, std::back_inserter(others));
      whole = std::move(whole) + Bound(std::move(others), floor_quotient(coefficient, scale));
    }
  }
  const Bound rest = dividend - (whole * divisor);
  if (!rest.known()) return {};
  if (at_most(0, rest) && at_most(rest, divisor - 1)) return whole;
  if (at_most(-divisor, rest) && at_most(rest, -1)) return whole - 1;
  std::optional<std::int64_t> start = least(rest);
  if (const std::optional<std::int64_t> scale = divisor.constant(); start) {
    start = scale ? floor_quotient(*start, *scale) : std::min<std::int64_t>(*start, 0);
  }
  return whole + atom(Op::FloorDiv, rest, divisor, start);
}

Bound BoundAlgebra::ceiling(const Bound& bound) {
  // What `reach` finds is kept, so it must hold everywhere.
  std::vector<std::size_t> here = std::exchange(positive_, {});
  Bound sum = bound.known() ? Bound(0) : Bound();
  for (const auto& [monomial, coefficient] : bound.terms_) sum = std::move(sum) + ceiling(monomial, coefficient);
  positive_ = std::move(here);
  return sum;
}

Bound BoundAlgebra::ceiling(Bound::Monomial monomial, std::int64_t coefficient) {
  const auto may_be_negative = [&](std::size_t number) { return atoms_[number].least.value_or(-1) < 0; };
  const auto signs = std::ranges::count_if(monomial, may_be_negative);
  if (coefficient < 0 && signs == 0) return 0;
  // Quotients come late, so that their divisors can cancel the other factors.
  std::ranges::sort(monomial, {}, [&](std::size_t number) { return std::pair(atoms_[number].expr.depth(), number); });
  Bound product = coefficient < 0 ? -Bound(coefficient) : Bound(coefficient);
  for (const std::size_t number : monomial) {
    const bool is_upward = !may_be_negative(number) || coefficient > 0;
    if (may_be_negative(number) && signs > 1) {
      product = product * join(reach(number, true), reach(number, false));
    } else {
      product = product * reach(number, is_upward);
      if (is_upward && atoms_[number].expr.op() == Op::FloorDiv) product = ceiling_over(product, atoms_[number].right);
    }
  }
  return product;
}

/// The ceiling of an atom or of its negation. That of a quotient is its dividend's.
Bound BoundAlgebra::reach(std::size_t number, bool is_upward) {
  constexpr double kTypicalSize = 1024;
  Atom& atom = atoms_[number];
  if (!atom.left.known()) return atom.least >= 0 ? Bound({number}, 1) : Bound();
  std::optional<Bound>& found = atom.reaches[is_upward ? 1 : 0];
  if (found) return *found;
  const Bound a = ceiling(is_upward ? atom.left : -atom.left);
  if (atom.expr.op() == Op::FloorDiv) return *(found = a);
  const Bound b = ceiling(is_upward ? atom.right : -atom.right);
  if (is_upward == (atom.expr.op() == Op::Max)) return *(found = join(a, b));
  return *(found = a.at(kTypicalSize) < b.at(kTypicalSize) ? a : b);
}

/// No less than `dividend / max(divisor, 1)`, for a dividend that is a ceiling. Each term loses the factors that the
/// divisor is about as large as: `6 * S0 * S1` over `2 * S1 + 4` gives `3 * S0`.
Bound BoundAlgebra::ceiling_over(const Bound& dividend, const Bound& divisor) const {
  constexpr std::int64_t kSlack = 16;
  Bound sum = dividend.known() ? Bound(0) : Bound();
  for (const auto& [monomial, coefficient] : dividend.terms_) {
    Bound cancelled = 1;
    Bound kept = 1;
    for (const std::size_t number : monomial) {
      Bound& side = at_most(cancelled * Bound({number}, 1), divisor * kSlack) ? cancelled : kept;
      side = side * Bound({number}, 1);
    }
    cancelled = cancelled * coefficient;
    // A search by halves for the least multiple of the divisor that covers it.
    std::int64_t times = 1;
    const auto most = static_cast<std::int64_t>(std::bit_ceil(std::min<std::uint64_t>(coefficient, 1U << 31U)));
    for (std::int64_t step = most * kSlack; step > 0; step /= 2) {
      if (!at_most(cancelled, divisor * (times + step - 1))) times += step;
    }
    sum = std::move(sum) + (kept * (at_most(cancelled, divisor * times) ? times : cancelled));
  }
  return sum;
}

Expr BoundAlgebra::to_expr(const Bound& bound) const {
  const auto join = [&](Op op, Expr so_far, Expr next) { return so_far ? context_.binary(op, so_far, next) : next; };
  Expr sum;
  // Backwards, so that the constant comes last.
  for (auto term = bound.terms_.rbegin(); term != bound.terms_.rend(); ++term) {
    Expr product;
    for (const std::size_t number : term->first) {
      const Expr factor = atoms_[number].expr;
      product = join(Op::Mul, product, factor.type() == Type::Int64 ? factor : context_.cast(Type::Int64, factor));
    }
    if (!product || term->second != 1) product = join(Op::Mul, product, context_.integer(Type::Int64, term->second));
    sum = join(Op::Add, sum, product);
  }
  return sum ? sum : context_.integer(Type::Int64, 0);
}

}  // namespace tc
