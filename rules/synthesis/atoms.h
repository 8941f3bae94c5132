#pragma once

#include <vector>

#include <tc/rules/rule.h>

// The grammar that conditions are drawn from. A condition is a conjunction of atoms.
namespace tc::synthesis {

enum class Grammar : std::uint8_t {
  /// Signs, and orders between the variables, the literals and the parts of the two sides.
  Orders,
  /// Also equations; comparisons with a sum, difference or product; divisibility; powers of two; and relations between
  /// truth values.
  Full,
};

/// Over the variables of `rule`. Of two that do equally well, the earlier reads better.
std::vector<Expr> atoms_for(Context& context, const RuleInstance& rule, Grammar grammar);

/// That each operation of `rule` stays where the prover knows its meaning:
/// `x > 0.0` for `log(x)`, `n < 64` for `x >> n`.
std::vector<Expr> domain_atoms(Context& context, const RuleInstance& rule);

/// The atoms in the order and direction that a person would write: `c > 0 and 0 <= y and y < c`.
std::vector<Expr> in_reading_order(Context& context, std::vector<Expr> atoms, Operands variables);

}  // namespace tc::synthesis
