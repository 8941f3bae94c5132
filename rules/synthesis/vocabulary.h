#pragma once

#include <vector>

#include <tc/rules/synthesis/table.h>

namespace tc::synthesis {

/// What a cheaper form of a term is built from.
struct Vocabulary {
  /// The term's proper parts and literals, 0 and 1.
  std::vector<Expr> leaves;
  /// Numbers that follow from those: neighbours, sums, products and quotients, and values that the term often has.
  std::vector<Expr> more_literals;
  /// Only of the families that the term uses, since a term without division seldom has a cheaper form with it.
  std::vector<Operation> operations;
};

/// `facts` may be null. `values` are those of `term` at some points. With `may_branch`, there are comparisons even if
/// the term has none.
Vocabulary vocabulary_of(Context& context, Expr term, Expr facts, const Column& values, bool may_branch);

/// The literal of `type` that is nearest to `number`.
Expr number_in(Context& context, Type type, std::int64_t number);

}  // namespace tc::synthesis
