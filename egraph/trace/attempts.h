#pragma once

#include <span>

#include <tc/egraph/trace.h>
#include <tc/egraph/trace/replay.h>

namespace tc::egraph {

/// Tries `programs` on every node of the graph that a replay has just left behind, and says what came of each match.
/// They are one rule's, compiled with Guards::Last. `is_used` says whether the explanation has that rule.
std::vector<Trace::Attempt> find_attempts(const Replay& replay, std::span<const MatchProgram> programs, bool is_used);

}  // namespace tc::egraph
