#pragma once

#include <deque>

#include <tc/ir/eval/actions.h>
#include <tc/ir/eval/collectives.h>

namespace tc {

/// Turns statements into what a block's threads do, all of them one statement before any does the next. A branch or a
/// loop goes on with those that take it, so a barrier sees at once who is missing. Where there is no race, every other
/// order gives the same results.
class Lockstep {
 public:
  Lockstep(Machine& machine, Actions& actions, const Triple& block)
      : machine_(machine), actions_(actions), block_(block) {}

  CrowdAction translate(const Block& block);

 private:
  CrowdAction translate(const Stmt& stmt);
  CrowdAction translate(const For& loop);
  CrowdAction translate(const PolyFor& loop, Location location);
  CrowdAction translate(const If& branch);
  CrowdAction translate(const Allocate& local);
  CrowdAction translate(const ScheduleBlock& block);
  CrowdAction in_turn(Actions::Action action);

  Machine& machine_;
  Actions& actions_;
  Triple block_;
  /// Kept side by side, so that destroying them does not recurse.
  std::deque<CrowdAction> steps_;
};

}  // namespace tc
