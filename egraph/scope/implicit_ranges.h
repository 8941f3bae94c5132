#pragma once

#include <vector>

#include <tc/egraph/options.h>
#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

namespace tc::egraph {

/// The bounds that CINN gives a name that nothing declares: sizes `S0`, `S1`, ... and thread indices.
/// They are for the start of `stmts`, where a later declaration of the name will hide them.
std::vector<Expr> implicit_ranges(Context& context, const std::vector<Stmt>& stmts,
                                  const std::vector<Parameter>& parameters, const Options& options);

}  // namespace tc::egraph
