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

  BlockAction translate(const Block& block);

 private:
  BlockAction translate(const Stmt& stmt);
  BlockAction translate(const For& loop);
  BlockAction translate(const PolyFor& loop, Location location);
  BlockAction translate(const If& branch);
  BlockAction translate(const Allocate& local);
  BlockAction translate(const ScheduleBlock& block);
  BlockAction in_turn(Actions::Action action);

  Machine& machine_;
  Actions& actions_;
  Triple block_;
  /// Kept side by side, so that destroying them does not recurse.
  std::deque<BlockAction> steps_;
};

}  // namespace tc
