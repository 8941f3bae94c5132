#include <tc/ir/smt/fraction_lemmas.h>
#include <tc/ir/smt/linearizer.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace tc::smt {
namespace {

constexpr std::size_t kHighestFractionDegree = 64;
constexpr std::int64_t kMostProducts = 50'000;

struct Fraction {
  Polynomial numerator;
  Polynomial denominator{Integer(1)};
};

/// Brings the sides of one equation over a common denominator.
class Fractions {
 public:
  Fractions(z3::context& z3, std::int64_t& products) : provisos_(z3), products_(products) {}

  /// Empty unless the sides are the same fraction.
  std::vector<z3::expr> lemmas_for(const z3::expr& equation) && {
    const Fraction left = expand(equation.arg(0));
    const Fraction right = expand(equation.arg(1));
    if (times(left.numerator, right.denominator) != times(right.numerator, left.denominator)) return {};
    lemmas_.push_back(z3::implies(z3::mk_and(provisos_), equation));
    return std::move(lemmas_);
  }

 private:
  Polynomial times(const Polynomial& a, const Polynomial& b) {
    products_ += std::ssize(a.terms()) * std::ssize(b.terms());
    if (products_ > kMostProducts || a.degree() + b.degree() > kHighestFractionDegree) throw TooLarge();
    return a * b;
  }

  Fraction sum(const Fraction& a, const Fraction& b) {
    if (a.denominator == b.denominator) return {a.numerator + b.numerator, a.denominator};
    return {times(a.numerator, b.denominator) + times(b.numerator, a.denominator), times(a.denominator, b.denominator)};
  }

  Fraction expand(const z3::expr& term) {
    if (const auto found = expanded_.find(term.id()); found != expanded_.end()) return found->second;
    return expanded_[term.id()] = expand_anew(term);
  }

  Fraction expand_anew(const z3::expr& term) {
    const auto constant = [](const z3::expr& number) {
      return Polynomial(Integer(Z3_get_numeral_string(number.ctx(), number)));
    };
    if (term.is_numeral()) return {constant(term.numerator()), constant(term.denominator())};
    const Z3_decl_kind kind = kind_of(term);
    if (kind == Z3_OP_ADD || kind == Z3_OP_SUB || kind == Z3_OP_UMINUS) return expand_sum(term);
    if (kind == Z3_OP_MUL) return expand_product(term);
    if (kind == Z3_OP_DIV) return expand_quotient(term);
    // The encoder puts each quotient behind a test of its divisor.
    if (kind == Z3_OP_ITE && kind_of(term.arg(2)) == Z3_OP_DIV) {
      provisos_.push_back(!term.arg(0));
      return expand(term.arg(2));
    }
    return {Polynomial(Monomial{unknowns_++})};
  }

  Fraction expand_sum(const z3::expr& term) {
    Fraction result;
    for (unsigned i = 0; i < term.num_args(); ++i) {
      Fraction part = expand(term.arg(i));
      const bool adds = kind_of(term) == Z3_OP_ADD || (kind_of(term) == Z3_OP_SUB && i == 0);
      if (!adds) part.numerator = Polynomial() - part.numerator;
      result = sum(result, part);
    }
    return result;
  }

  Fraction expand_product(const z3::expr& term) {
    Fraction result{Polynomial(Integer(1))};
    z3::expr_vector zeros(term.ctx());
    for (unsigned i = 0; i < term.num_args(); ++i) {
      const Fraction factor = expand(term.arg(i));
      result = {times(result.numerator, factor.numerator), times(result.denominator, factor.denominator)};
      zeros.push_back(term.arg(i) == 0);
    }
    lemmas_.push_back((term == 0) == z3::mk_or(zeros));
    return result;
  }

  Fraction expand_quotient(const z3::expr& term) {
    const Fraction dividend = expand(term.arg(0));
    const Fraction divisor = expand(term.arg(1));
    const z3::expr is_defined = !(term.arg(1) == 0);
    const z3::expr is_zero = term == 0;
    provisos_.push_back(is_defined);
    lemmas_.push_back(z3::implies(is_defined, is_zero == (term.arg(0) == 0)));
    return {times(dividend.numerator, divisor.denominator), times(dividend.denominator, divisor.numerator)};
  }

  /// Where these hold, each term equals its fraction, whose denominator is not 0.
  z3::expr_vector provisos_;
  std::vector<z3::expr> lemmas_;
  std::unordered_map<unsigned, Fraction> expanded_;
  int unknowns_ = 0;
  std::int64_t& products_;
};

}  // namespace

std::vector<z3::expr> fraction_lemmas(const std::vector<z3::expr>& conjuncts, std::int64_t& work) {
  std::vector<z3::expr> lemmas;
  std::vector<z3::expr> pending = conjuncts;
  std::unordered_set<unsigned> seen;
  std::int64_t products = 0;
  while (!pending.empty() && products <= kMostProducts) {
    const z3::expr term = pending.back();
    pending.pop_back();
    if (!term.is_bool() || !seen.insert(term.id()).second) continue;
    for (unsigned i = 0; i < term.num_args(); ++i) pending.push_back(term.arg(i));
    if (!term.is_eq() || !term.arg(0).is_real()) continue;
    try {
      const std::vector<z3::expr> more = Fractions(term.ctx(), products).lemmas_for(term);
      lemmas.insert(lemmas.end(), more.begin(), more.end());
    } catch (const TooLarge&) {
      continue;
    }
  }
  work += std::min(products, kMostProducts);
  return lemmas;
}

}  // namespace tc::smt
