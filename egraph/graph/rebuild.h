#pragma once

#include <string>

#include <tc/egraph/graph/egraph.h>

// Merging leaves the nodes above it stale. These bring them back into normal form, which also finds congruences.
namespace tc::egraph {

/// Builds a stale node anew, or updates the range of a fresh one. Returns whether the node is still live.
bool refresh(EGraph& graph, NodeId id);

/// Refreshes every live node until nothing changes. Returns false if it stopped short, which loses no soundness.
bool rebuild(EGraph& graph);

/// Describes the first broken invariant of a rebuilt graph, or returns an empty string.
std::string broken_invariant(const EGraph& graph);

}  // namespace tc::egraph
