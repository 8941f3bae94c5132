#pragma once

#include <tc/egraph/analyzer.h>
#include <tc/egraph/queries/reasoner.h>

namespace tc::egraph {

/// Bounds of `e` that do not vary. They hold wherever the facts of `scope` do and `e` is defined. The reasoner's facts
/// must hold there too.
SymbolicBounds bounds_over(Reasoner& reasoner, Scope& scope, Varying& varying, Expr e);

}  // namespace tc::egraph
