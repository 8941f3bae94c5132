#include <tc/ir/smt/product_lemmas.h>

#include <algorithm>
#include <array>

namespace tc::smt {
namespace {

constexpr std::size_t kLemmasPerRound = 8;
/// Tangents bring ever larger coefficients, whose cost Z3's units leave out.
constexpr int kMostStalls = 10;
constexpr int kLastGeneration = 2;
constexpr std::size_t kMostCofactors = 40;
constexpr std::size_t kMostCandidates = 20'000;

/// The points `(p, q)` about which the lemma gives the sign of `(a - p) * (b - q)`.
constexpr std::array<std::array<int, 2>, 5> kCorners = {{{0, 0}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}}};

bool holds(const Integer& a, const Integer& b, const Integer& product) {
  if (abs(a) <= 1 || abs(b) <= 1) return product == a * b;
  return product * a.sign() * b.sign() >= abs(a) + abs(b) - 1;
}

}  // namespace

ProductLemmas::ProductLemmas(Linearizer& linearizer, const std::vector<Polynomial>& divisors)
    : linearizer_(linearizer) {
  std::vector<Monomial> products;
  for (const auto& [monomial, symbol] : linearizer.symbols()) {
    if (monomial.size() > 1) products.push_back(monomial);
  }
  if (products.empty()) return;
  highest_degree_ = products.back().size();

  for (const Polynomial& divisor : divisors) add_multiplier(divisor, Tier::ByDivisor);
  for (const Polynomial& factor : linearizer.factors()) add_multiplier(factor, Tier::ByFactor);
  for (const Atom& atom : linearizer.atoms()) {
    add_atom(atom.polynomial, 0);
    if (atom.is_equation && atom.polynomial.degree() > 0) equations_.insert(atom.polynomial.up_to_sign());
  }
  for (const Monomial& monomial : products) add_atom(Polynomial(monomial), 0);
}

void ProductLemmas::add_multiplier(const Polynomial& polynomial, Tier tier) {
  const Polynomial positive = polynomial.up_to_sign();
  if (positive.degree() == 0 || std::ranges::count(multipliers_, positive, &Multiplier::polynomial) != 0) return;
  multipliers_.push_back({positive, tier});
  for (const auto& [monomial, coefficient] : positive.terms()) {
    for (const int unknown : monomial) add_multiplier(Polynomial(Monomial{unknown}), tier);
  }
}

void ProductLemmas::add_atom(const Polynomial& polynomial, int generation) {
  if (generation > kLastGeneration || polynomial.degree() == 0 || !atoms_.insert(polynomial.up_to_sign()).second)
    return;
  for (Multiplier& multiplier : multipliers_) {
    add_candidate(multiplier, polynomial, generation);
    const auto& [monomial, coefficient] = *multiplier.polynomial.terms().rbegin();
    add_cofactor(multiplier, polynomial.cofactor(monomial, coefficient).up_to_sign(), generation);
  }
}

void ProductLemmas::add_cofactor(Multiplier& multiplier, const Polynomial& cofactor, int generation) {
  if (cofactor.degree() == 0 || std::ranges::count(multiplier.cofactors, cofactor) != 0) return;
  add_candidate(multiplier, cofactor, generation);
  if (multiplier.cofactors.size() >= kMostCofactors) return;
  for (const Polynomial& other : multiplier.cofactors) {
    add_candidate(multiplier, cofactor - other, generation);
    add_candidate(multiplier, cofactor + other, generation);
  }
  multiplier.cofactors.push_back(cofactor);
}

void ProductLemmas::add_candidate(Multiplier& multiplier, const Polynomial& polynomial, int generation) {
  if (polynomial.degree() == 0 || polynomial.degree() + multiplier.polynomial.degree() > highest_degree_ + 1) return;
  if (candidates_.size() >= kMostCandidates) return;
  const Polynomial positive = polynomial.up_to_sign();
  if (!multiplier.paired.insert(positive).second) return;
  candidates_.push_back(
      {positive, multiplier.polynomial, positive * multiplier.polynomial, multiplier.tier, generation});
}

std::vector<z3::expr> ProductLemmas::refine(const z3::model& model) {
  values_.clear();
  values_[{}] = 1;
  for (const auto& [monomial, symbol] : linearizer_.symbols()) {
    values_[monomial] = Integer(Z3_get_numeral_string(model.ctx(), model.eval(symbol, true)));
  }
  const bool is_exact = std::ranges::all_of(values_, [&](const auto& entry) {
    Integer truth = 1;
    for (const int unknown : entry.first) truth *= values_.at({unknown});
    return truth == entry.second;
  });
  if (is_exact) return {};

  std::vector<z3::expr> lemmas = broken_lemmas(Tier::ByDivisor);
  if (lemmas.empty()) lemmas = equation_lemmas();
  if (lemmas.empty()) lemmas = broken_lemmas(Tier::ByFactor);
  // Either of the last two could go on for ever, so they take turns.
  if (lemmas.empty() && ++stalls_ % 2 == 1) lemmas = new_product_lemmas();
  if (lemmas.empty()) lemmas = tangent_lemmas();
  return lemmas;
}

std::optional<Integer> ProductLemmas::value(const Polynomial& polynomial) const {
  Integer sum = 0;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const auto found = values_.find(monomial);
    if (found == values_.end()) return std::nullopt;
    sum += coefficient * found->second;
  }
  return sum;
}

bool ProductLemmas::is_broken(const Candidate& candidate) const {
  const std::optional<Integer> product = value(candidate.product);
  if (!product) return false;
  const std::optional<Integer> a = value(candidate.a);
  const std::optional<Integer> b = value(candidate.b);
  return a && b && !holds(*a, *b, *product);
}

std::size_t ProductLemmas::new_products(const Polynomial& polynomial) const {
  return std::ranges::count_if(polynomial.terms(), [&](const auto& term) { return !values_.contains(term.first); });
}

std::vector<z3::expr> ProductLemmas::broken_lemmas(Tier tier) {
  std::vector<std::size_t> broken;
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (!candidates_[i].is_used && candidates_[i].tier == tier && is_broken(candidates_[i])) broken.push_back(i);
  }
  return use(std::move(broken));
}

std::vector<z3::expr> ProductLemmas::equation_lemmas() {
  std::vector<z3::expr> lemmas;
  for (auto equation = equations_.begin(); equation != equations_.end();) {
    if (value(*equation) != Integer(0)) {
      ++equation;
      continue;
    }
    for (const z3::expr& multiple : multiply_equation(*equation)) lemmas.push_back(multiple);
    equation = equations_.erase(equation);
  }
  return lemmas;
}

// Where `a * k == m * b`, the atom `y - q * a * k` is also `y - q * m * b`, which shows its cofactor of `b`.
std::vector<z3::expr> ProductLemmas::multiply_equation(const Polynomial& zero) {
  std::set<Monomial> multiples;
  std::vector<Polynomial> reduced;
  for (const auto& [monomial, coefficient] : zero.terms()) {
    if (monomial.empty()) continue;
    for (const Atom& atom : linearizer_.atoms()) {
      const Polynomial cofactor = atom.polynomial.cofactor(monomial, coefficient);
      if (cofactor.degree() == 0) continue;
      reduced.push_back(atom.polynomial - cofactor * zero);
      for (const auto& [multiple, times] : cofactor.terms()) {
        if (!multiple.empty()) multiples.insert(multiple);
      }
    }
  }
  std::vector<z3::expr> lemmas;
  for (const Monomial& multiple : multiples) {
    const Polynomial product = zero * Polynomial(multiple);
    highest_degree_ = std::max(highest_degree_, product.degree());
    const z3::expr premise = linearizer_.linear_term(zero) == 0;
    lemmas.push_back(z3::implies(premise, linearizer_.linear_term(product) == 0));
  }
  for (const Polynomial& atom : reduced) add_atom(atom, 0);
  return lemmas;
}

std::vector<z3::expr> ProductLemmas::new_product_lemmas() {
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    const Candidate& candidate = candidates_[i];
    if (candidate.is_used || candidate.generation > 0 || !atoms_.contains(candidate.a)) continue;
    const auto& terms = candidate.product.terms();
    const auto is_old_product = [&](const auto& term) { return term.first.size() > 1 && values_.contains(term.first); };
    if (new_products(candidate.product) == 1 && std::ranges::any_of(terms, is_old_product)) chosen.push_back(i);
  }
  return use(std::move(chosen));
}

// The same lemma about the model's own point, which it rules out. This ends the search where a factor has very few
// values.
std::vector<z3::expr> ProductLemmas::tangent_lemmas() {
  if (stalls_ > kMostStalls) throw TooLarge();
  std::vector<z3::expr> lemmas;
  for (const auto& [monomial, product] : values_) {
    if (monomial.size() < 2) continue;
    const Monomial first = {monomial.front()};
    const Monomial rest(monomial.begin() + 1, monomial.end());
    if (product == values_.at(first) * values_.at(rest)) continue;
    lemmas.push_back(
        lemma(Polynomial(first) - Polynomial(values_.at(first)), Polynomial(rest) - Polynomial(values_.at(rest))));
  }
  return lemmas;
}

std::vector<z3::expr> ProductLemmas::use(std::vector<std::size_t> places) {
  std::ranges::sort(places, {}, [&](std::size_t i) {
    return std::pair(candidates_[i].generation + static_cast<int>(candidates_[i].product.terms().size()), i);
  });
  places.resize(std::min(places.size(), kLemmasPerRound));
  std::vector<z3::expr> lemmas;
  for (const std::size_t place : places) {
    candidates_[place].is_used = true;
    const Candidate candidate = candidates_[place];
    lemmas.push_back(lemma(candidate.a, candidate.b));
    if (candidate.a.degree() > 1) add_atom(candidate.a, candidate.generation + 1);
  }
  return lemmas;
}

z3::expr ProductLemmas::lemma(const Polynomial& a, const Polynomial& b) {
  const z3::expr x = linearizer_.linear_term(a);
  const z3::expr y = linearizer_.linear_term(b);
  const z3::expr xy = linearizer_.linear_term(a * b);
  z3::expr_vector clauses(x.ctx());
  for (const auto [p, q] : kCorners) {
    for (const int s : {1, -1}) {
      for (const int t : {1, -1}) {
        const z3::expr product = xy - q * x - p * y;
        const z3::expr x_side = s > 0 ? x >= p : x <= p;
        const z3::expr y_side = t > 0 ? y >= q : y <= q;
        clauses.push_back(z3::implies(x_side && y_side, s == t ? product >= -p * q : product <= -p * q));
      }
    }
  }
  return z3::mk_and(clauses);
}

}  // namespace tc::smt
