#pragma once

#include <deque>
#include <functional>

#include <tc/ir/eval/machine.h>

namespace tc {

/// Turns statements into what one thread does on a Machine, so that each name is looked up once and not on every trip.
/// A barrier does nothing here, and there may be no reduction.
class Actions {
 public:
  using Action = std::function<void()>;

  /// Local buffers keep a history if `watches_locals`.
  Actions(Machine& machine, bool watches_locals) : machine_(machine), watches_locals_(watches_locals) {}

  Action translate(const Block& block);
  /// Declares in the machine's present scope what `stmt` declares.
  Action translate(const Stmt& stmt);

  /// A loop's bounds, as the present thread finds them: for a bound loop, its one trip or none.
  struct Trips {
    Value next;
    Value end;
    bool done() const { return next == end; }
  };
  std::function<Trips()> translate_bounds(const For& loop);
  /// Gives the counter's next value.
  std::function<Value(Value)> translate_step(const PolyFor& loop);
  /// Makes `memory` a new buffer, of which `copies` exist at once.
  std::function<void(Machine::Memory& memory, std::size_t copies)> translate_allocation(const Buffer& buffer);
  /// Declares the names, in the machine's present scope.
  Action translate_bindings(const ScheduleBlock& block);

 private:
  Action translate(const Block& block, Location location);
  Action translate(const For& loop, Location location);
  Action translate(const PolyFor& loop, Location location);
  Action translate(const If& branch, Location location);
  Action translate(const Let& let, Location location);
  Action translate(const Allocate& local, Location location);
  Action translate(const Store& store, Location location);
  Action translate(const Evaluate& statement, Location location);
  Action translate(const Assume& fact, Location location);
  Action translate(const ScheduleBlock& block, Location location);
  static Action translate(const FunctionDef& function, Location location);
  static Action translate(const Wrapper& wrapper, Location location);

  Machine& machine_;
  bool watches_locals_;
  /// Kept side by side, so that destroying them does not recurse.
  std::deque<Action> actions_;
};

}  // namespace tc
