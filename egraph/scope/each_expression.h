#pragma once

#include <functional>

#include <tc/egraph/scope/scoped_walk.h>

namespace tc::egraph {

/// Calls `visit` on each operation that a statement of `program` evaluates, with the place of the statement. The scope
/// then holds the facts there, and the engine has no rules and the costs of the function's target.
void for_each_expression(Context& context, Program program, const Options& options,
                         const std::function<void(const WalkContext&, Expr, Location)>& visit);

}  // namespace tc::egraph
