#include <tc/ir/smt/linearizer.h>

#include <algorithm>

namespace tc::smt {
namespace {

constexpr std::size_t kMostTerms = 1024;
constexpr std::size_t kHighestDegree = 8;

bool compares_integers(const z3::expr& term) {
  const Z3_decl_kind kind = kind_of(term);
  const bool compares = kind == Z3_OP_EQ || kind == Z3_OP_DISTINCT || (kind >= Z3_OP_LE && kind <= Z3_OP_GT);
  return compares && term.num_args() == 2 && term.arg(0).is_int();
}

Polynomial checked(Polynomial polynomial) {
  if (polynomial.terms().size() > kMostTerms || polynomial.degree() > kHighestDegree) throw TooLarge();
  return polynomial;
}

}  // namespace

Linearizer::Linearizer(z3::context& z3, const std::vector<z3::expr>& conjuncts) : z3_(z3) {
  for (const z3::expr& conjunct : conjuncts) solve_equations(conjunct);
  for (const z3::expr& conjunct : conjuncts) conjuncts_.push_back(rewrite(conjunct));
  // A definition may bring up further unknowns.
  for (int unknown = 0; unknown < static_cast<int>(unknowns_.size()); ++unknown) define(unknown);
  for (Polynomial& factor : factors_) factor = without_solved(factor);
}

Polynomial Linearizer::expand(const z3::expr& term) {
  if (const auto found = expanded_.find(term.id()); found != expanded_.end()) return found->second;
  Polynomial result;
  const Z3_decl_kind kind = kind_of(term);
  if (term.is_numeral()) {
    result = Polynomial(Integer(Z3_get_numeral_string(z3_, term)));
  } else if (kind == Z3_OP_ADD || kind == Z3_OP_SUB || kind == Z3_OP_UMINUS) {
    for (unsigned i = 0; i < term.num_args(); ++i) {
      const bool adds = kind == Z3_OP_ADD || (kind == Z3_OP_SUB && i == 0);
      result = adds ? std::move(result) + expand(term.arg(i)) : std::move(result) - expand(term.arg(i));
    }
  } else if (kind == Z3_OP_MUL) {
    result = multiply(term);
  } else {
    result = Polynomial(Monomial{static_cast<int>(unknowns_.size())});
    unknowns_.push_back(term);
  }
  return expanded_[term.id()] = checked(std::move(result));
}

Polynomial Linearizer::multiply(const z3::expr& term) {
  Polynomial result(Integer(1));
  for (unsigned i = 0; i < term.num_args(); ++i) {
    const Polynomial factor = expand(term.arg(i));
    if (result.degree() > 0 && factor.degree() > 0) factors_.insert(factors_.end(), {result, factor});
    result = checked(result * factor);
  }
  return result;
}

void Linearizer::solve_equations(const z3::expr& conjunct) {
  if (conjunct.is_and()) {
    for (unsigned i = 0; i < conjunct.num_args(); ++i) solve_equations(conjunct.arg(i));
  }
  if (!conjunct.is_eq() || !compares_integers(conjunct)) return;
  const Polynomial left = polynomial(conjunct.arg(0));
  const Polynomial zero = left - polynomial(conjunct.arg(1));
  for (const auto& [monomial, coefficient] : zero.terms()) {
    const bool stands_alone = monomial.size() == 1 && zero.cofactor(monomial, 1) == Polynomial(coefficient);
    if (!stands_alone || abs(coefficient) != 1) continue;
    solved_.emplace_back(monomial[0], Polynomial(monomial) - zero * Polynomial(coefficient));
    return;
  }
}

Polynomial Linearizer::without_solved(Polynomial polynomial) const {
  for (const auto& [unknown, value] : solved_) polynomial = checked(polynomial.with_unknown_replaced(unknown, value));
  return polynomial;
}

z3::expr Linearizer::rewrite(const z3::expr& term) {
  if (const auto found = rewritten_.find(term.id()); found != rewritten_.end()) return found->second;
  z3::expr result(z3_);
  if (term.is_int()) {
    result = linear_term(polynomial(term));
  } else if (compares_integers(term)) {
    const Polynomial left = polynomial(term.arg(0));
    const Polynomial difference = left - polynomial(term.arg(1));
    atoms_.push_back({difference, term.is_eq() || term.is_distinct()});
    result = term.decl()(linear_term(difference), z3_.int_val(0));
  } else {
    result = rewrite_operands(term);
  }
  rewritten_.emplace(term.id(), result);
  return result;
}

z3::expr Linearizer::rewrite_operands(const z3::expr& term) {
  if (term.num_args() == 0) return term;
  z3::expr_vector operands(z3_);
  for (unsigned i = 0; i < term.num_args(); ++i) operands.push_back(rewrite(term.arg(i)));
  return term.decl()(operands);
}

void Linearizer::define(int unknown) {
  const z3::expr term = unknowns_[unknown];
  const Polynomial value = without_solved(Polynomial(Monomial{unknown}));
  const z3::expr name = linear_term(value);
  if (z3::eq(name, term)) return;
  conjuncts_.push_back(name == rewrite_operands(term));
  if (!term.is_ite()) return;
  for (const unsigned arm : {1U, 2U}) atoms_.push_back({value - polynomial(term.arg(arm)), true});
}

z3::expr Linearizer::linear_term(const Polynomial& polynomial) {
  z3::expr_vector terms(z3_);
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const z3::expr number = z3_.int_val(coefficient.str().c_str());
    if (monomial.empty()) {
      terms.push_back(number);
    } else {
      largest_coefficient_ = std::max<Integer>(largest_coefficient_, abs(coefficient));
      terms.push_back(coefficient == 1 ? symbol(monomial) : number * symbol(monomial));
    }
  }
  if (terms.empty()) return z3_.int_val(0);
  return terms.size() == 1 ? terms[0] : z3::sum(terms);
}

z3::expr Linearizer::symbol(const Monomial& monomial) {
  if (const auto found = symbols_.find(monomial); found != symbols_.end()) return found->second;
  std::string name = "product";
  for (const int unknown : monomial) {
    name += '!' + std::to_string(unknown);
    if (monomial.size() > 1) symbol(quotient(monomial, {unknown}).value_or(Monomial()));
  }
  const bool is_variable = monomial.size() == 1 && unknowns_[monomial[0]].num_args() == 0;
  return symbols_.emplace(monomial, is_variable ? unknowns_[monomial[0]] : z3_.int_const(name.c_str())).first->second;
}

}  // namespace tc::smt
