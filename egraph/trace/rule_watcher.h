#pragma once

#include <vector>

#include <tc/egraph/trace/nearest_miss.h>

namespace tc::egraph {

/// Fills the `attempts` and the `nearest_miss` of a trace, for the rule that it wants them of.
class RuleWatcher {
 public:
  RuleWatcher(const RuleSet& rules, Trace& trace);

  /// Looks at the graph that a replay has just left behind. `explanation` has its place, and the steps of any change.
  void record(const Replay& replay, const Trace::Explanation& explanation, bool is_out_of_budget);

 private:
  void add(Trace::Attempt attempt);

  Trace& trace_;
  Context context_;
  std::vector<MatchProgram> programs_;
  std::vector<LeftSide> sides_;
};

}  // namespace tc::egraph
