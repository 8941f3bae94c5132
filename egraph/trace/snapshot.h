#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <tc/egraph/trace.h>
#include <tc/egraph/trace/replay.h>

// Views of the graph that a replay has just left behind.
namespace tc::egraph {

/// The classes under the root, by any node, the root first.
std::vector<ClassId> classes_under_root(const Replay& replay);

/// The part of the output that stands for each class that it uses.
boost::unordered_flat_map<ClassId, Expr> written_classes(const Replay& replay);

Trace::Graph snapshot(const Replay& replay);

}  // namespace tc::egraph
