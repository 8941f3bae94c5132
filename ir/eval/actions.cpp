#include <tc/ir/eval/actions.h>

#include <fmt/format.h>

#include <array>
#include <utility>

#include <tc/ir/eval/operations.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/support/limits.h>

namespace tc {
namespace {

using Action = Actions::Action;
using Slot = Machine::Slot;
using Term = Machine::Term;

bool is_less(Value a, Value b) { return is_signed(a.type) ? a.as_int() < b.as_int() : a.bits < b.bits; }

}  // namespace

Action Actions::translate(const Block& block) {
  std::vector<std::pair<Location, const Action*>> steps;
  machine_.in_scope([&] {
    for (const Stmt& stmt : block.stmts) {
      Action action = translate(stmt);
      steps.emplace_back(stmt.location, &actions_.emplace_back(std::move(action)));
    }
  });
  return [this, steps = std::move(steps)] {
    machine_.take_step();
    for (const auto& [location, action] : steps) {
      machine_.enter_statement(location);
      (*action)();
    }
  };
}

Action Actions::translate(const Stmt& stmt) {
  return std::visit([&](const auto& node) { return this->translate(node, stmt.location); }, stmt.node);
}

Action Actions::translate(const Block& block, Location /*location*/) { return translate(block); }

std::function<Actions::Trips()> Actions::translate_bounds(const For& loop) {
  const std::optional<std::size_t> axis = loop.kind == LoopKind::ThreadBind ? axis_named(loop.argument) : std::nullopt;
  return [this, axis, type = loop.var.type(), begin = &machine_.resolve(loop.begin),
          end = &machine_.resolve(loop.end)] {
    const Trips trips{machine_.evaluate_as(type, *begin), machine_.evaluate_as(type, *end)};
    const Trips none{trips.end, trips.end};
    if (!axis) return is_less(trips.next, trips.end) ? trips : none;
    const std::int64_t index = machine_.thread().place[*axis];
    const Value own = Value::integer(type, index);
    return is_less(own, trips.next) || !is_less(own, trips.end) ? none : Trips{own, Value::integer(type, index + 1)};
  };
}

Action Actions::translate(const For& loop, Location /*location*/) {
  std::function<Trips()> bounds = translate_bounds(loop);
  Slot counter = 0;
  Action body;
  machine_.in_scope([&] {
    counter = machine_.declare_variable(loop.var.text());
    body = translate(loop.body);
  });
  return [this, bounds = std::move(bounds), counter, body = std::move(body), name = loop.var.text(),
          is_parallel = loop.kind == LoopKind::Parallel] {
    Trips trips = bounds();
    if (is_parallel) machine_.races().enter_parallel_loop(name);
    for (; !trips.done(); ++trips.next.bits) {
      if (is_parallel) machine_.races().start_trip(trips.next);
      machine_.variable(counter) = trips.next;
      body();
    }
    if (is_parallel) machine_.races().leave_parallel_loop();
  };
}

std::function<Value(Value)> Actions::translate_step(const PolyFor& loop) {
  return [this, stride = &machine_.resolve(loop.step)](Value trip) {
    const std::optional<Value> next = tc::apply(Op::Add, std::array{trip, machine_.evaluate_as(trip.type, *stride)});
    if (!next) machine_.undefined(fmt::format("{} overflow in the loop's counter", type_name(trip.type)));
    return *next;
  };
}

Action Actions::translate(const PolyFor& loop, Location location) {
  Term* begin = &machine_.resolve(loop.begin);
  Action action;
  machine_.in_scope([&] {
    const Slot counter = machine_.declare_variable(loop.var.text());
    action = [this, var = loop.var, is_parallel = loop.parallel, location, begin, counter,
              condition = &machine_.resolve(loop.condition), advance = translate_step(loop),
              body = translate(loop.body)] {
      Value trip = machine_.evaluate_as(var.type(), *begin);
      if (is_parallel) machine_.races().enter_parallel_loop(var.text());
      for (;; trip = advance(trip)) {
        if (is_parallel) machine_.races().start_trip(trip);
        machine_.variable(counter) = trip;
        if (!is_true(machine_.evaluate(*condition))) break;
        body();
        machine_.enter_statement(location);
      }
      if (is_parallel) machine_.races().leave_parallel_loop();
    };
  });
  return action;
}

Action Actions::translate(const If& branch, Location /*location*/) {
  return [this, condition = &machine_.resolve(branch.condition), then = translate(branch.then),
          otherwise = branch.otherwise ? translate(*branch.otherwise) : translate(Block())] {
    (is_true(machine_.evaluate(*condition)) ? then : otherwise)();
  };
}

Action Actions::translate(const Let& let, Location /*location*/) {
  Term* value = let.value ? &machine_.resolve(let.value) : nullptr;
  return [this, type = let.var.type(), value, slot = machine_.declare_variable(let.var.text())] {
    if (value != nullptr) machine_.variable(slot) = machine_.evaluate_as(type, *value);
  };
}

std::function<void(Machine::Memory&, std::size_t)> Actions::translate_allocation(const Buffer& buffer) {
  std::vector<Term*> extents;
  extents.reserve(buffer.shape.size());
  for (const Expr extent : buffer.shape) extents.push_back(&machine_.resolve(extent));
  return [this, element = buffer.element, name = buffer.name, extents](Machine::Memory& memory, std::size_t copies) {
    std::vector<std::int64_t> shape;
    for (Term* extent : extents) {
      shape.push_back(machine_.evaluate(*extent).as_int());
      if (shape.back() < 0) machine_.undefined(fmt::format("a local buffer has the extent {}", shape.back()));
    }
    try {
      // What it held cannot be read, as every cell is marked unwritten.
      if (!memory.local || memory.local->shape() != shape) memory.array = &memory.local.emplace(element, shape);
    } catch (const Error& error) {
      throw Error(error.cause(), machine_.location());
    }
    const std::size_t bytes = memory.array->byte_size() * copies;
    if (copies > 1 && bytes > 64 * kMebibyte && bytes > buffer_memory_limit()) {
      throw Error(fmt::format("a `{}` for each of {} threads needs {}", name, copies,
                              beyond_buffer_memory(static_cast<double>(bytes), buffer_memory_limit())),
                  machine_.location());
    }
    memory.written.assign(memory.array->size(), false);
    if (watches_locals_ && !memory.history) memory.history.emplace();
  };
}

Action Actions::translate(const Allocate& local, Location /*location*/) {
  return [this, allocate = translate_allocation(local.buffer), slot = machine_.declare_memory(local.buffer.name)] {
    std::shared_ptr<Machine::Memory>& memory = machine_.thread().memories[slot];
    if (!memory) memory = std::make_shared<Machine::Memory>();
    memory->history.reset();
    allocate(*memory, 1);
  };
}

Action Actions::translate(const Store& store, Location /*location*/) {
  return [this, target = &machine_.resolve(store.target), value = &machine_.resolve(store.value)] {
    machine_.store(*target, *value);
  };
}

Action Actions::translate(const Evaluate& statement, Location /*location*/) {
  if (statement.value.has_extern()) return [] {};
  return [this, value = &machine_.resolve(statement.value)] { machine_.evaluate(*value); };
}

Action Actions::translate(const Assume& fact, Location /*location*/) {
  return [this, condition = &machine_.resolve(fact.condition)] {
    if (!is_true(machine_.evaluate(*condition))) {
      machine_.undefined(quoted(condition->expr, "a condition") + " is assumed, but is false");
    }
  };
}

Action Actions::translate_bindings(const ScheduleBlock& block) {
  struct Bind {
    Type type;
    Term* value;
    Slot slot = 0;
  };
  std::vector<Bind> binds;
  binds.reserve(block.bindings.size());
  for (const Binding& binding : block.bindings) binds.push_back({binding.var.type(), &machine_.resolve(binding.value)});
  for (std::size_t i = 0; i < binds.size(); ++i)
    binds[i].slot = machine_.declare_variable(block.bindings[i].var.text());
  return [this, binds = std::move(binds)] {
    for (const Bind& bind : binds) machine_.variable(bind.slot) = machine_.evaluate_as(bind.type, *bind.value);
  };
}

Action Actions::translate(const ScheduleBlock& block, Location /*location*/) {
  Action action;
  machine_.in_scope([&] {
    Action bind = translate_bindings(block);
    action = [bind = std::move(bind), body = translate(block.body)] {
      bind();
      body();
    };
  });
  return action;
}

Action Actions::translate(const FunctionDef& /*function*/, Location location) {
  throw Error("a kernel's body cannot hold a function", location);
}

Action Actions::translate(const Wrapper& /*wrapper*/, Location location) {
  throw Error("a kernel's body cannot hold a module", location);
}

}  // namespace tc
