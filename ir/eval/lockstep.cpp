#include <tc/ir/eval/lockstep.h>

#include <utility>

#include <tc/ir/eval/step.h>

// Runs the threads of a block as a GPU runs a warp, with a list of active threads for a mask. Each statement is
// translated once into a closure that takes that list. A plain statement runs for each active thread in turn, a branch
// divides the list between its arms, and a loop repeats with the threads that still have trips. No thread is ever
// suspended, so none needs a stack of its own.
//
// The list always holds, in the order of their numbers, the threads that reach the statement on this trip of the loops
// around it. When a barrier runs, they have all finished what comes before it, so it need only check that none is
// missing. This is one schedule among many, and the race detector reports the accesses whose order could matter.
//
// For example, with four threads, `if (threadIdx.x < 2) { A; B } else { C }` runs A for threads 0 and 1, then B for 0
// and 1, and then C for 2 and 3. A barrier after the `if` gets all four threads. One in place of B gets two, which is
// an error.
namespace tc {
namespace {

using Slot = Machine::Slot;
using Thread = Machine::Thread;

/// The threads for which `holds` is true. It is called with the machine switched to each of them.
ActiveThreads those_where(Machine& machine, const ActiveThreads& active, const auto& holds) {
  ActiveThreads chosen;
  for (Thread* thread : active) {
    machine.switch_to(*thread);
    if (holds(*thread)) chosen.push_back(thread);
  }
  return chosen;
}

}  // namespace

BlockAction Lockstep::translate(const Block& block) {
  std::vector<std::pair<Location, const BlockAction*>> steps;
  machine_.in_scope([&] {
    for (const Stmt& stmt : block.stmts) {
      BlockAction step = translate(stmt);
      steps.emplace_back(stmt.location, &steps_.emplace_back(std::move(step)));
    }
  });
  return [this, steps = std::move(steps)](const ActiveThreads& active) {
    if (active.empty()) return;
    machine_.take_step();
    for (const auto& [location, step] : steps) {
      machine_.enter_statement(location);
      (*step)(active);
    }
  };
}

BlockAction Lockstep::translate(const Stmt& stmt) {
  if (const auto* block = stmt.as<Block>()) return translate(*block);
  if (const auto* block = stmt.as<ScheduleBlock>()) return translate(*block);
  if (const auto* branch = stmt.as<If>()) return translate(*branch);
  if (const auto* local = stmt.as<Allocate>()) return translate(*local);
  // A parallel loop holds nothing that threads do together, so each can run it alone.
  if (const auto* loop = stmt.as<For>(); loop != nullptr && loop->kind != LoopKind::Parallel) return translate(*loop);
  if (const auto* loop = stmt.as<PolyFor>(); loop != nullptr && !loop->parallel) return translate(*loop, stmt.location);
  if (const auto* call = stmt.as<Evaluate>(); call != nullptr && call->value.has_extern()) {
    return translate_barrier(machine_, block_);
  }
  if (const auto* let = stmt.as<Let>()) {
    if (const auto reduction = as_reduction(let->value)) {
      return translate_reduction(machine_, block_, let->var, *reduction);
    }
  }
  return in_turn(actions_.translate(stmt));
}

BlockAction Lockstep::in_turn(Actions::Action action) {
  return [this, action = std::move(action)](const ActiveThreads& active) {
    const Location location = machine_.location();
    for (Thread* thread : active) {
      machine_.switch_to(*thread);
      machine_.enter_statement(location);
      action();
    }
  };
}

BlockAction Lockstep::translate(const For& loop) {
  std::function<Actions::Trips()> bounds = actions_.translate_bounds(loop);
  Slot counter = 0;
  BlockAction body;
  machine_.in_scope([&] {
    counter = machine_.declare_variable(loop.var.text());
    body = translate(loop.body);
  });
  return [this, bounds = std::move(bounds), counter, body = std::move(body)](const ActiveThreads& active) {
    std::vector<Actions::Trips> trips(active.back()->number + 1);
    ActiveThreads looping =
        those_where(machine_, active, [&](Thread& thread) { return !(trips[thread.number] = bounds()).done(); });
    while (!looping.empty()) {
      for (Thread* thread : looping) {
        thread->variables[counter] = trips[thread->number].next;
        ++trips[thread->number].next.bits;
      }
      body(looping);
      std::erase_if(looping, [&](const Thread* thread) { return trips[thread->number].done(); });
    }
  };
}

BlockAction Lockstep::translate(const PolyFor& loop, Location location) {
  Machine::Term* begin = &machine_.resolve(loop.begin);
  BlockAction action;
  machine_.in_scope([&] {
    const Slot counter = machine_.declare_variable(loop.var.text());
    action = [this, type = loop.var.type(), location, begin, counter, condition = &machine_.resolve(loop.condition),
              advance = actions_.translate_step(loop), body = translate(loop.body)](const ActiveThreads& active) {
      const auto goes_on_at = [&](Value trip) {
        machine_.variable(counter) = trip;
        return is_true(machine_.evaluate(*condition));
      };
      const auto starts = [&](Thread& /*thread*/) { return goes_on_at(machine_.evaluate_as(type, *begin)); };
      const auto repeats = [&](Thread& thread) {
        return goes_on_at(advance(thread.variables[counter].value_or(Value())));
      };
      for (ActiveThreads looping = those_where(machine_, active, starts); !looping.empty();
           looping = those_where(machine_, looping, repeats)) {
        body(looping);
        machine_.enter_statement(location);
      }
    };
  });
  return action;
}

BlockAction Lockstep::translate(const If& branch) {
  return
      [this, condition = &machine_.resolve(branch.condition), then = translate(branch.then),
       otherwise = branch.otherwise ? translate(*branch.otherwise) : translate(Block())](const ActiveThreads& active) {
        ActiveThreads others;
        then(those_where(machine_, active, [&](Thread& thread) {
          const bool holds = is_true(machine_.evaluate(*condition));
          if (!holds) others.push_back(&thread);
          return holds;
        }));
        otherwise(others);
      };
}

BlockAction Lockstep::translate(const Allocate& local) {
  auto allocate = actions_.translate_allocation(local.buffer);
  const Slot slot = machine_.declare_memory(local.buffer.name);
  if (!local.shared) {
    return [this, allocate, slot](const ActiveThreads& active) {
      for (Thread* thread : active) {
        machine_.switch_to(*thread);
        allocate(*(thread->memories[slot] = std::make_shared<Machine::Memory>()), active.size());
      }
    };
  }
  // Declared in a loop, it is the same memory on every trip, so its history lasts as long as the block.
  return [this, allocate, slot, memory = std::make_shared<Machine::Memory>(),
          owner = Triple{-1, 0, 0}](const ActiveThreads& active) mutable {
    const auto& place = active.front()->place;
    const Triple block{place[0], place[1], place[2]};
    if (std::exchange(owner, block) != block) memory->history.emplace();
    machine_.switch_to(*active.front());
    allocate(*memory, 1);
    for (Thread* thread : active) thread->memories[slot] = memory;
  };
}

BlockAction Lockstep::translate(const ScheduleBlock& block) {
  BlockAction action;
  machine_.in_scope([&] {
    BlockAction bind = in_turn(actions_.translate_bindings(block));
    action = [bind = std::move(bind), body = translate(block.body)](const ActiveThreads& active) {
      bind(active);
      body(active);
    };
  });
  return action;
}

}  // namespace tc
