#pragma once

#include <optional>
#include <vector>

#include <tc/ir/smt/verify/obligations.h>

namespace tc::smt {

/// Statements that do what `stmts` do, which only compute, but have no lets. Each condition still has its value at all
/// the statements under it. So a store and its guards are a function of the counters and of the memory that it finds.
///
///   T v = x[i]; y[i] = v * v              =>   x[i]; y[i] = x[i] * x[i]
///   T v = x[i]; x[i] = 0; y[i] = v        =>   T v[1]; v[0] = x[i]; x[i] = 0; y[i] = v[0]
///
/// Empty if the expressions would get too deep.
std::optional<std::vector<Stmt>> forward_lets(Obligations& shared, const Lowering& lowering,
                                              const std::vector<Stmt>& stmts);

}  // namespace tc::smt
