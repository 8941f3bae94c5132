#pragma once

#include <algorithm>

#include <tc/egraph/saturate/observer.h>
#include <tc/egraph/trace.h>

namespace tc::egraph {

/// Fills Trace::rules and Trace::nodes_after_round.
class WorkCounter : public Observer {
 public:
  explicit WorkCounter(Trace& trace) : trace_(trace) {}

  bool on_match(Instance& /*instance*/, NodeId /*node*/) override {
    ++pending_.matches;
    return true;
  }

  bool on_result(Instance& /*instance*/, NodeId /*node*/, ClassId /*result*/) override {
    ++pending_.firings;
    return true;
  }

  void on_tried(const Rewrite& rule, int applications, double seconds) override {
    Trace::RuleWork& work = trace_.rules[rule.name];
    work.matches += std::exchange(pending_.matches, 0);
    work.firings += std::exchange(pending_.firings, 0);
    work.applications += applications;
    work.seconds += seconds;
  }

  void on_round(int round, std::uint32_t nodes) override {
    std::vector<std::int64_t>& sizes = trace_.nodes_after_round;
    sizes.resize(std::max(sizes.size(), static_cast<std::size_t>(round) + 1));
    sizes[round] += nodes;
  }

 private:
  Trace& trace_;
  /// Counted here, so that looking the rule up by name is not part of its time.
  Trace::RuleWork pending_;
};

}  // namespace tc::egraph
