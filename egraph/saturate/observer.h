#pragma once

#include <tc/egraph/match/instance.h>

namespace tc::egraph {

/// Watches saturation, and may veto its steps. Without one, the runner pays only for testing a pointer.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// The left side matches `node`. Returns whether to go on to the condition.
  virtual bool on_match(Instance& /*instance*/, NodeId /*node*/) { return true; }
  virtual void on_failed_condition(Instance& /*instance*/, NodeId /*node*/) {}

  /// The condition holds. Returns whether to use the result.
  virtual bool on_result(Instance& /*instance*/, NodeId /*node*/, ClassId /*result*/) { return true; }

  /// A class was shown to be constant. Returns whether to use that.
  virtual bool on_constant(ClassId /*id*/, ClassId /*constant*/) { return true; }

  /// A rule was tried on one node, and merged `applications` results.
  virtual void on_tried(const Rewrite& /*rule*/, int /*applications*/, double /*seconds*/) {}

  /// Round 0 is the loading.
  virtual void on_round(int /*round*/, std::uint32_t /*nodes*/) {}
};

}  // namespace tc::egraph
