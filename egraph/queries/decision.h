#pragma once

#include <functional>

#include <tc/egraph/analyzer.h>
#include <tc/egraph/queries/reasoner.h>

namespace tc::egraph {

/// The reasoner must have every fact that is linked to `predicate`, a pure bool, since a counterexample meets them all.
/// `can_prove` is tried before Z3.
Decision decide(const Reasoner& reasoner, Expr predicate, const std::function<bool(Expr)>& can_prove);

}  // namespace tc::egraph
