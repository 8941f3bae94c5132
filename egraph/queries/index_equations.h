#pragma once

#include <tc/egraph/queries/index_maps.h>

namespace tc::egraph {

/// A guess at each variable, given that each index, an int32 or int64, equals its output. The caller must prove it.
/// Empty if some variable has none.
std::vector<Expr> solve_for_variables(const IndexMap& map, Operands outputs);

}  // namespace tc::egraph
