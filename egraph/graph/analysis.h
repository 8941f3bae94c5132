#pragma once

#include <tc/egraph/graph/egraph.h>

namespace tc::egraph {

/// What a node's operands say of its value. Truth is 0 or 1; a float has no range.
Range range_of(const EGraph& graph, const Node& node);

/// The truth of comparing a value in `range` with 0 by Ge, Eq or Ne.
Range range_of_test(Op op, const Range& range);

/// Tightens a class to `range`, and its operands as far as that implies.
void constrain(EGraph& graph, ClassId id, const Range& range);

}  // namespace tc::egraph
