#pragma once

#include <span>

#include <tc/egraph/decide/bounds.h>
#include <tc/egraph/decide/samples.h>

namespace tc::egraph {

/// Whether a point is found that satisfies the facts and `known`, but not `goal`. It leaves `samples` as they were.
bool finds_overflow(const EGraph& graph, Samples& samples, const Fit& goal, std::span<const Fit> known);

}  // namespace tc::egraph
