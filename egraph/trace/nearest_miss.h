#pragma once

#include <optional>
#include <span>

#include <tc/egraph/trace/replay.h>

namespace tc::egraph {

/// One spelling of the left side of one instance of a rule.
struct LeftSide {
  const Rewrite* rewrite;
  Expr pattern;
};

/// The part of the input that is most like one of `sides`, which are one rule's. It reads the graph that a replay has
/// just left behind. Empty if the input has no operation.
std::optional<Trace::Miss> nearest_miss(const Replay& replay, std::span<const LeftSide> sides);

}  // namespace tc::egraph
