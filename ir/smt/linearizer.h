#pragma once

#include <z3++.h>

#include <map>
#include <unordered_map>
#include <vector>

#include <tc/ir/smt/polynomial.h>

namespace tc::smt {

inline Z3_decl_kind kind_of(const z3::expr& term) { return term.decl().decl_kind(); }

/// A polynomial that a formula compares with 0.
struct Atom {
  Polynomial polynomial;
  bool is_equation = false;
};

/// Makes nonlinear integer formulas linear: it multiplies them out and gives each product of unknowns a symbol of its
/// own. Every model of the original extends to one of the result, so if the result has none, neither has the original.
class Linearizer {
 public:
  /// It recurses through `conjuncts`.
  Linearizer(z3::context& z3, const std::vector<z3::expr>& conjuncts);

  const std::vector<z3::expr>& conjuncts() const { return conjuncts_; }
  const std::vector<Atom>& atoms() const { return atoms_; }

  /// The operands of the nonlinear products, as they were written.
  const std::vector<Polynomial>& factors() const { return factors_; }

  /// The monomials that have a symbol. Whatever divides one of them has one too.
  const std::map<Monomial, z3::expr, MonomialOrder>& symbols() const { return symbols_; }

  /// `term` must occur in the conjuncts.
  Polynomial polynomial(const z3::expr& term) { return without_solved(expand(term)); }

  z3::expr linear_term(const Polynomial& polynomial);

  /// The greatest magnitude that a linear term so far has multiplied a symbol by.
  const Integer& largest_coefficient() const { return largest_coefficient_; }

 private:
  Polynomial expand(const z3::expr& term);
  Polynomial multiply(const z3::expr& term);
  void solve_equations(const z3::expr& conjunct);
  Polynomial without_solved(Polynomial polynomial) const;
  z3::expr rewrite(const z3::expr& term);
  z3::expr rewrite_operands(const z3::expr& term);
  void define(int unknown);
  z3::expr symbol(const Monomial& monomial);

  z3::context& z3_;
  /// The integer terms that are no sum, product or numeral.
  std::vector<z3::expr> unknowns_;
  /// Unknowns that an equation among the conjuncts gives in terms of others, such as `a` in `a - q * b == 0`.
  std::vector<std::pair<int, Polynomial>> solved_;
  std::map<Monomial, z3::expr, MonomialOrder> symbols_;
  std::unordered_map<unsigned, Polynomial> expanded_;
  std::map<unsigned, z3::expr> rewritten_;
  std::vector<z3::expr> conjuncts_;
  std::vector<Atom> atoms_;
  std::vector<Polynomial> factors_;
  Integer largest_coefficient_ = 0;
};

}  // namespace tc::smt
