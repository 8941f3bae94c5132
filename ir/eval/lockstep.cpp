// Runs the threads of a block as a GPU runs a warp, with a list of active threads for a mask. Each statement is
// translated once into a closure that takes that list. A plain statement runs for each active thread in turn, a branch
// divides the list between its arms, and a loop repeats with the threads that still have trips. No thread is ever
// suspended, so none needs a stack of its own. Where threads do nothing together, the list has only one.
//
// The list always holds, in the order of their numbers, the threads that reach the statement on this trip of the loops
// around it. When a barrier runs, they have all finished what comes before it, so it need only check that none is
// missing. This is one schedule among many, and the race detector reports the accesses whose order could matter.
//
// For example, with four threads, `if (threadIdx.x < 2) { A; B } else { C }` runs A for threads 0 and 1, then B for 0
// and 1, and then C for 2 and 3. A barrier after the `if` gets all four threads. One in place of B gets two, which is
// an error.
#include <tc/ir/eval/lockstep.h>

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>
#include <deque>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/support/limits.h>

namespace tc {
namespace {

using Slot = Machine::Slot;
using Term = Machine::Term;
using Thread = Machine::Thread;
using Threads = boost::container::small_vector<Thread*, 1>;

ActiveThreads view(const Threads& threads) { return {threads.data(), threads.size()}; }

bool is_less(Value a, Value b) { return is_signed(a.type) ? a.as_int() < b.as_int() : a.bits < b.bits; }

class Translator {
 public:
  Translator(Machine& machine, const Kernel& kernel, const Triple& block)
      : machine_(machine),
        block_(block),
        has_threads_(kernel.launch.has_threads()),
        watches_locals_(any_statement(kernel.body, is_parallel_loop)) {}

  BlockAction translate(const Block& block) {
    std::vector<std::pair<Location, const BlockAction*>> steps;
    machine_.in_scope([&] {
      for (const Stmt& stmt : block.stmts) {
        machine_.enter_statement(stmt.location);
        BlockAction step = std::visit([&](const auto& node) { return this->translate(node); }, stmt.node);
        steps.emplace_back(stmt.location, &steps_.emplace_back(std::move(step)));
      }
    });
    return [this, steps = std::move(steps)](ActiveThreads active) {
      if (active.empty()) return;
      machine_.take_step();
      for (const auto& [location, step] : steps) {
        machine_.enter_statement(location);
        (*step)(active);
      }
    };
  }

 private:
  /// Runs `work` with the machine switched to each thread.
  BlockAction in_turn(const auto& work) {
    return [this, work](ActiveThreads active) {
      for (Thread* thread : active) {
        machine_.switch_to(*thread);
        work();
      }
    };
  }

  /// Leaves the `threads` for which `holds` is true, asking each in turn.
  void keep_where(Threads& threads, const auto& holds) {
    std::size_t kept = 0;
    for (Thread* thread : threads) {
      machine_.switch_to(*thread);
      if (holds()) threads[kept++] = thread;
    }
    threads.resize(kept);
  }

  /// In each thread, `var` starts at `first()`, and steps to `next(var)` for as long as it `goes_on`.
  BlockAction loop(Expr var, Slot counter, bool is_parallel, const Block& body, auto first, auto goes_on, auto next) {
    const Location location = machine_.location();
    auto run = [=, this, trip = &steps_.emplace_back(translate(body))](ActiveThreads active) {
      const auto enters = [&](Value value) {
        if (is_parallel) machine_.races().start_trip(value);
        machine_.variable(counter) = value;
        return goes_on(value);
      };
      Threads looping(active.begin(), active.end());
      machine_.enter_statement(location);
      keep_where(looping, [&] {
        const Value start = first();
        if (is_parallel) machine_.races().enter_parallel_loop(var.text());
        return enters(start);
      });
      while (!looping.empty()) {
        (*trip)(view(looping));
        machine_.enter_statement(location);
        keep_where(looping, [&] { return enters(next(*machine_.variable(counter))); });
      }
      if (is_parallel) machine_.races().leave_parallel_loop();
    };
    if (!is_parallel) return run;
    // A parallel loop holds nothing that threads do together, so each runs it alone.
    return [run](ActiveThreads active) {
      for (Thread* const& thread : active) run({&thread, 1});
    };
  }

  BlockAction translate(const For& node) {
    // Each thread keeps its own end.
    const Slot limit = machine_.declare_variable("");
    const auto first = [this, limit, type = node.var.type(), axis = bound_axis(node),
                        begin = &machine_.resolve(node.begin), end = &machine_.resolve(node.end)] {
      const Value low = machine_.evaluate_as(type, *begin);
      const Value high = *(machine_.variable(limit) = machine_.evaluate_as(type, *end));
      if (!axis) return low;
      const Value own = Value::integer(type, machine_.thread().place[*axis]);
      if (is_less(own, low) || !is_less(own, high)) return high;
      machine_.variable(limit) = Value{type, own.bits + 1};
      return own;
    };
    return machine_.in_scope([&] {
      return loop(
          node.var, machine_.declare_variable(node.var.text()), node.kind == LoopKind::Parallel, node.body, first,
          [this, limit](Value trip) { return is_less(trip, *machine_.variable(limit)); },
          [](Value trip) { return Value{trip.type, trip.bits + 1}; });
    });
  }

  BlockAction translate(const PolyFor& node) {
    const auto first = [this, type = node.var.type(), begin = &machine_.resolve(node.begin)] {
      return machine_.evaluate_as(type, *begin);
    };
    return machine_.in_scope([&] {
      const Slot counter = machine_.declare_variable(node.var.text());
      const auto goes_on = [this, condition = &machine_.resolve(node.condition)](Value /*trip*/) {
        return is_true(machine_.evaluate(*condition));
      };
      const auto next = [this, step = &machine_.resolve(node.step)](Value trip) {
        const std::optional<Value> sum = tc::apply(Op::Add, std::array{trip, machine_.evaluate_as(trip.type, *step)});
        if (!sum) machine_.undefined(fmt::format("{} overflow in the loop's counter", type_name(trip.type)));
        return *sum;
      };
      return loop(node.var, counter, node.parallel, node.body, first, goes_on, next);
    });
  }

  BlockAction translate(const If& branch) {
    return [this, condition = &machine_.resolve(branch.condition), then = translate(branch.then),
            otherwise = branch.otherwise ? translate(*branch.otherwise) : translate(Block())](ActiveThreads active) {
      std::array<Threads, 2> by_truth;
      for (Thread* thread : active) {
        machine_.switch_to(*thread);
        by_truth[is_true(machine_.evaluate(*condition)) ? 1 : 0].push_back(thread);
      }
      then(view(by_truth[1]));
      otherwise(view(by_truth[0]));
    };
  }

  BlockAction translate(const Let& let) {
    if (const auto reduction = as_reduction(let.value))
      return translate_reduction(machine_, block_, let.var, *reduction);
    Term* value = let.value ? &machine_.resolve(let.value) : nullptr;
    return in_turn([this, type = let.var.type(), value, slot = machine_.declare_variable(let.var.text())] {
      if (value != nullptr) machine_.variable(slot) = machine_.evaluate_as(type, *value);
    });
  }

  BlockAction translate(const Allocate& local) {
    std::vector<Term*> extents;
    extents.reserve(local.buffer.shape.size());
    for (const Expr extent : local.buffer.shape) extents.push_back(&machine_.resolve(extent));
    const Slot slot = machine_.declare_memory(local.buffer.name);
    if (!local.shared || !has_threads_) {
      return [this, &local, extents, slot](ActiveThreads active) {
        for (Thread* thread : active) {
          machine_.switch_to(*thread);
          std::shared_ptr<Machine::Memory>& memory = thread->memories[slot];
          if (!memory) memory = std::make_shared<Machine::Memory>();
          if (watches_locals_) memory->history.emplace();
          allocate(*memory, local.buffer, extents, active.size());
        }
      };
    }
    // Declared in a loop, it is the same memory on every trip, so its history lasts as long as the block.
    return [this, &local, extents, slot, memory = std::make_shared<Machine::Memory>(),
            owner = Triple{-1, 0, 0}](ActiveThreads active) mutable {
      const auto& place = active.front()->place;
      const Triple block{place[0], place[1], place[2]};
      if (std::exchange(owner, block) != block) memory->history.emplace();
      machine_.switch_to(*active.front());
      allocate(*memory, local.buffer, extents, 1);
      for (Thread* thread : active) thread->memories[slot] = memory;
    };
  }

  /// Makes `memory` a new buffer, of which `copies` exist at once.
  void allocate(Machine::Memory& memory, const Buffer& buffer, const std::vector<Term*>& extents, std::size_t copies) {
    std::vector<std::int64_t> shape;
    for (Term* extent : extents) {
      shape.push_back(machine_.evaluate(*extent).as_int());
      if (shape.back() < 0) machine_.undefined(fmt::format("a local buffer has the extent {}", shape.back()));
    }
    try {
      // What it held cannot be read, as every cell is marked unwritten.
      if (!memory.local || memory.local->shape() != shape) memory.array = &memory.local.emplace(buffer.element, shape);
    } catch (const Error& error) {
      throw Error(error.cause(), machine_.location());
    }
    const std::size_t bytes = memory.array->byte_size() * copies;
    if (copies > 1 && bytes > 64 * kMebibyte && bytes > buffer_memory_limit()) {
      throw Error(fmt::format("a `{}` for each of {} threads needs {}", buffer.name, copies,
                              beyond_buffer_memory(static_cast<double>(bytes), buffer_memory_limit())),
                  machine_.location());
    }
    memory.written.assign(memory.array->size(), false);
  }

  BlockAction translate(const Store& store) {
    return in_turn([this, target = &machine_.resolve(store.target), value = &machine_.resolve(store.value)] {
      machine_.store(*target, *value);
    });
  }

  BlockAction translate(const Evaluate& statement) {
    if (is_barrier(statement.value)) return translate_barrier(machine_, block_);
    return in_turn([this, value = &machine_.resolve(statement.value)] { machine_.evaluate(*value); });
  }

  BlockAction translate(const Assume& fact) {
    return in_turn([this, condition = &machine_.resolve(fact.condition)] {
      if (!is_true(machine_.evaluate(*condition))) {
        machine_.undefined(quoted(condition->expr, "a condition") + " is assumed, but is false");
      }
    });
  }

  BlockAction translate(const ScheduleBlock& block) {
    std::vector<std::pair<Term*, Slot>> values;
    values.reserve(block.bindings.size());
    for (const Binding& binding : block.bindings) values.emplace_back(&machine_.resolve(binding.value), 0);
    return machine_.in_scope([&]() -> BlockAction {
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i].second = machine_.declare_variable(block.bindings[i].var.text());
      BlockAction bind = in_turn([this, &block, values] {
        for (std::size_t i = 0; i < values.size(); ++i) {
          machine_.variable(values[i].second) = machine_.evaluate_as(block.bindings[i].var.type(), *values[i].first);
        }
      });
      return [bind = std::move(bind), body = translate(block.body)](ActiveThreads active) {
        bind(active);
        body(active);
      };
    });
  }

  BlockAction translate(const auto& /*other*/) {
    throw Error("a kernel's body cannot hold a function or a module", machine_.location());
  }

  Machine& machine_;
  Triple block_;
  bool has_threads_;
  /// Only the trips of a parallel loop can race on a thread's own buffer.
  bool watches_locals_;
  /// Kept side by side, so that destroying them does not recurse.
  std::deque<BlockAction> steps_;
};

}  // namespace

BlockAction translate_body(Machine& machine, const Kernel& kernel, const Triple& block) {
  const auto translator = std::make_shared<Translator>(machine, kernel, block);
  return [translator, body = translator->translate(kernel.body)](ActiveThreads active) { body(active); };
}

}  // namespace tc
