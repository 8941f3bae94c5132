#pragma once

#include <optional>
#include <set>
#include <vector>

#include <tc/ir/smt/linearizer.h>

namespace tc::smt {

/// Gives back, a little at a time, what a Linearizer forgot about products.
///
/// There is one lemma, for any two polynomials `a` and `b`: `a * b` is exact where either is -1, 0 or 1, and otherwise
/// `(|a| - 1) * (|b| - 1) >= 0`. Multiplied out it is linear in the symbols, and it is true whatever `a` and `b` are,
/// so their choice decides only whether a proof is found. The choice that matters is a divisor and the difference of
/// two of its cofactors: from `q * d + r == p * d + s`, with `r` and `s` less than `d` apart, it yields `q == p`.
class ProductLemmas {
 public:
  ProductLemmas(Linearizer& linearizer, const std::vector<Polynomial>& divisors);

  /// Lemmas that `model` breaks or that name new products, the most promising first. There are none only if it gives
  /// every product its true value. Throws TooLarge once it is clear that they lead nowhere.
  std::vector<z3::expr> refine(const z3::model& model);

 private:
  /// In the order in which they are tried.
  enum class Tier : std::uint8_t { ByDivisor, ByFactor };

  struct Multiplier {
    Polynomial polynomial;
    Tier tier;
    std::vector<Polynomial> cofactors;
    std::set<Polynomial> paired;
  };

  struct Candidate {
    Polynomial a;
    Polynomial b;
    Polynomial product;
    Tier tier;
    /// How many lemmas it took to think of this one.
    int generation = 0;
    bool is_used = false;
  };

  void add_multiplier(const Polynomial& polynomial, Tier tier);
  void add_atom(const Polynomial& polynomial, int generation);
  void add_cofactor(Multiplier& multiplier, const Polynomial& cofactor, int generation);
  void add_candidate(Multiplier& multiplier, const Polynomial& polynomial, int generation);
  std::vector<z3::expr> multiply_equation(const Polynomial& zero);

  std::optional<Integer> value(const Polynomial& polynomial) const;
  bool is_broken(const Candidate& candidate) const;
  std::size_t new_products(const Polynomial& polynomial) const;
  std::vector<z3::expr> broken_lemmas(Tier tier);
  std::vector<z3::expr> equation_lemmas();
  std::vector<z3::expr> new_product_lemmas();
  std::vector<z3::expr> tangent_lemmas();
  std::vector<z3::expr> use(std::vector<std::size_t> places);
  z3::expr lemma(const Polynomial& a, const Polynomial& b);

  Linearizer& linearizer_;
  std::size_t highest_degree_ = 0;
  std::vector<Multiplier> multipliers_;
  std::set<Polynomial> atoms_;
  std::set<Polynomial> equations_;
  std::vector<Candidate> candidates_;
  std::map<Monomial, Integer, MonomialOrder> values_;
  int stalls_ = 0;
};

}  // namespace tc::smt
