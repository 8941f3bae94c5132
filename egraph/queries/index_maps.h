#pragma once

#include <optional>
#include <vector>

#include <tc/egraph/queries/reasoner.h>

// How indices follow from variables. The indices are pure integers with the values of their lets put in.
namespace tc::egraph {

/// `varying` is what changes with `var`.
Expr stride_in(Reasoner& reasoner, Varying& varying, Expr index, Expr var);

/// `varying` is what changes with `variables`, and the reasoner has the facts about those and about the indices.
struct IndexMap {
  Reasoner& reasoner;
  Scope& scope;
  Varying& varying;
  Operands indices;
  Operands variables;
};

bool is_one_to_one(const IndexMap& map);
std::optional<std::vector<Expr>> inverse_of(const IndexMap& map, Operands outputs);

}  // namespace tc::egraph
