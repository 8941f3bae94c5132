#include <tc/ir/eval/interpreter.h>

#include <fmt/format.h>

#include <array>
#include <functional>
#include <limits>
#include <utility>

#include <tc/ir/deep_stack.h>
#include <tc/ir/eval/machine.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/kernel/nesting.h>

namespace tc {
namespace {

/// Turns statements into actions on a Machine, so that each name is looked up once and not on every trip.
class Translator {
 public:
  using Action = std::function<void()>;

  Translator(Machine& machine, std::uint64_t most_steps) : machine_(machine), steps_left_(most_steps) {}

  Action translate(const Block& block) {
    std::vector<std::pair<Location, const Action*>> steps;
    machine_.in_scope([&] {
      for (const Stmt& stmt : block.stmts) {
        Action action = std::visit([&](const auto& node) { return translate(node, stmt.location); }, stmt.node);
        steps.emplace_back(stmt.location, &actions_.emplace_back(std::move(action)));
      }
    });
    return [this, steps = std::move(steps)] {
      if (steps_left_-- == 0) throw TooManySteps("the run takes too many steps");
      for (const auto& [location, action] : steps) {
        machine_.enter_statement(location);
        (*action)();
      }
    };
  }

 private:
  using Term = Machine::Term;
  using Variable = Machine::Variable;

  Action translate(const Block& block, Location /*location*/) { return translate(block); }

  Action translate(const For& loop, Location /*location*/) {
    Term* begin = &machine_.resolve(loop.begin);
    Term* end = &machine_.resolve(loop.end);
    Variable* counter = nullptr;
    Action body;
    machine_.in_scope([&] {
      counter = &machine_.declare_variable(loop.var.text());
      body = translate(loop.body);
    });
    return [this, type = loop.var.type(), begin, end, counter, body = std::move(body)] {
      Value trip = machine_.evaluate_as(type, *begin);
      const Value stop = machine_.evaluate_as(type, *end);
      if (is_signed(type) ? trip.as_int() >= stop.as_int() : trip.bits >= stop.bits) return;
      for (; trip != stop; ++trip.bits) {
        *counter = trip;
        body();
      }
    };
  }

  Action translate(const PolyFor& loop, Location location) {
    Term* begin = &machine_.resolve(loop.begin);
    Action action;
    machine_.in_scope([&] {
      Variable* counter = &machine_.declare_variable(loop.var.text());
      action = [this, type = loop.var.type(), location, begin, counter, condition = &machine_.resolve(loop.condition),
                stride = &machine_.resolve(loop.step), body = translate(loop.body)] {
        Value trip = machine_.evaluate_as(type, *begin);
        for (*counter = trip; is_true(machine_.evaluate(*condition)); *counter = trip) {
          body();
          machine_.enter_statement(location);
          const std::optional<Value> next = tc::apply(Op::Add, std::array{trip, machine_.evaluate_as(type, *stride)});
          if (!next) machine_.undefined(fmt::format("{} overflow in the loop's counter", type_name(type)));
          trip = *next;
        }
      };
    });
    return action;
  }

  Action translate(const If& branch, Location /*location*/) {
    return [this, condition = &machine_.resolve(branch.condition), then = translate(branch.then),
            otherwise = branch.otherwise ? translate(*branch.otherwise) : translate(Block())] {
      (is_true(machine_.evaluate(*condition)) ? then : otherwise)();
    };
  }

  Action translate(const Let& let, Location /*location*/) {
    Term* value = let.value ? &machine_.resolve(let.value) : nullptr;
    return [this, type = let.var.type(), value, variable = &machine_.declare_variable(let.var.text())] {
      if (value != nullptr) *variable = machine_.evaluate_as(type, *value);
    };
  }

  Action translate(const Allocate& local, Location location) {
    std::vector<Term*> extents;
    extents.reserve(local.buffer.shape.size());
    for (const Expr extent : local.buffer.shape) extents.push_back(&machine_.resolve(extent));
    return [this, element = local.buffer.element, extents, location,
            memory = &machine_.declare_memory(local.buffer.name)] {
      std::vector<std::int64_t> shape;
      for (Term* extent : extents) {
        shape.push_back(machine_.evaluate(*extent).as_int());
        if (shape.back() < 0) machine_.undefined(fmt::format("a local buffer has the extent {}", shape.back()));
      }
      try {
        memory->array = &memory->local.emplace(element, std::move(shape));
      } catch (const Error& error) {
        throw Error(error.cause(), location);
      }
      memory->written.assign(memory->array->size(), false);
    };
  }

  Action translate(const Store& store, Location /*location*/) {
    return [this, target = &machine_.resolve(store.target), value = &machine_.resolve(store.value)] {
      machine_.store(*target, *value);
    };
  }

  Action translate(const Evaluate& statement, Location /*location*/) {
    // A barrier, which a single thread passes at once.
    if (statement.value.has_extern()) return [] {};
    return [this, value = &machine_.resolve(statement.value)] { machine_.evaluate(*value); };
  }

  Action translate(const Assume& fact, Location /*location*/) {
    return [this, condition = &machine_.resolve(fact.condition)] {
      if (!is_true(machine_.evaluate(*condition))) {
        machine_.undefined(quoted(condition->expr, "a condition") + " is assumed, but is false");
      }
    };
  }

  Action translate(const ScheduleBlock& block, Location /*location*/) {
    struct Bind {
      Type type;
      Term* value;
      Variable* variable = nullptr;
    };
    std::vector<Bind> binds;
    binds.reserve(block.bindings.size());
    for (const Binding& binding : block.bindings)
      binds.push_back({binding.var.type(), &machine_.resolve(binding.value)});
    Action body;
    machine_.in_scope([&] {
      for (std::size_t i = 0; i < binds.size(); ++i) {
        binds[i].variable = &machine_.declare_variable(block.bindings[i].var.text());
      }
      body = translate(block.body);
    });
    return [this, binds = std::move(binds), body = std::move(body)] {
      for (const Bind& bind : binds) *bind.variable = machine_.evaluate_as(bind.type, *bind.value);
      body();
    };
  }

  template <class FunctionOrWrapper>
  Action translate(const FunctionOrWrapper& /*node*/, Location location) {
    throw Error("a kernel's body cannot hold a function or a module", location);
  }

  Machine& machine_;
  std::uint64_t steps_left_;
  /// Kept side by side, so that destroying them does not recurse.
  std::deque<Action> actions_;
};

void require_perfect_nest(const Kernel& kernel) {
  if (kernel.launch.perfect_nest) return;
  const std::string_view why = kernel.launch.has_barrier
                                   ? "its threads wait at a barrier"
                                   : "its thread-bound loops are not one perfect nest, or they share a buffer";
  throw Error(fmt::format("the interpreter cannot run `{}`: {}", kernel.name, why), kernel.location);
}

}  // namespace

void interpret(const Kernel& kernel, std::span<Argument> arguments) {
  std::vector<Argument*> places;
  places.reserve(arguments.size());
  for (Argument& argument : arguments) places.push_back(&argument);
  interpret(kernel, places, std::numeric_limits<std::uint64_t>::max());
}

void interpret(const Kernel& kernel, std::span<Argument* const> arguments, std::uint64_t most_steps) {
  require_perfect_nest(kernel);
  check_arguments(kernel, arguments);
  with_stack_for(nesting_depth(kernel.body.stmts), [&] {
    Machine machine;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& name = kernel.parameters[i].name;
      if (auto* array = std::get_if<Array>(arguments[i])) {
        machine.declare_memory(name).array = array;
      } else {
        machine.declare_variable(name) = std::get<Value>(*arguments[i]);
      }
    }
    Translator translator(machine, most_steps);
    translator.translate(kernel.body)();
  });
}

}  // namespace tc
