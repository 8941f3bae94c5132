#include <tc/ir/eval/machine.h>

#include <fmt/format.h>

#include <array>

#include <tc/ir/eval/interpreter.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/support/numerals.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

Machine::Slot slot_of(const ScopedMap<std::string, Machine::Slot>& names, Expr use) {
  const Machine::Slot* slot = names.find(use.text());
  if (slot == nullptr) throw Error(fmt::format("`{}` is not declared", use.text()));
  return *slot;
}

}  // namespace

Machine::Slot Machine::declare_variable(std::string_view name) {
  variable_names_.add(name, variable_count_);
  return variable_count_++;
}

Machine::Slot Machine::declare_memory(std::string_view name) {
  memory_names_.add(name, memory_count_);
  return memory_count_++;
}

Machine::Term& Machine::resolve(Expr expr) {
  std::unordered_map<Expr, Term*> resolved;
  return resolve(expr, resolved);
}

Machine::Term& Machine::resolve(Expr expr, std::unordered_map<Expr, Term*>& resolved) {
  if (const auto found = resolved.find(expr); found != resolved.end()) return *found->second;
  Term& term = terms_.emplace_back(Term{expr, expr.op()});
  resolved[expr] = &term;
  for (const Expr operand : expr.operands()) term.operands.push_back(&resolve(operand, resolved));
  if (term.op == Op::Literal) term.value = expr.value();
  if (term.op == Op::Var) term.slot = slot_of(variable_names_, expr);
  if (term.op == Op::Load) term.slot = slot_of(memory_names_, expr);
  return term;
}

Machine::Thread Machine::new_thread() const {
  return {std::vector<Variable>(variable_count_), std::vector<std::shared_ptr<Memory>>(memory_count_)};
}

void Machine::switch_to(Thread& thread) {
  thread_ = &thread;
  variables_ = thread.variables.data();
  races_.switch_to(thread.number);
}

Value Machine::evaluate(Term& term) {
  ++evaluation_;
  return value_of(term);
}

Value Machine::evaluate_as(Type type, Term& term) { return converted(evaluate(term), type); }

void Machine::store(Term& target, Term& value) {
  const Value stored = evaluate_as(target.expr.type(), value);
  Memory& memory = *thread_->memories[target.slot];
  Array& array = *memory.array;
  const std::size_t offset = offset_of(target, array);
  if (memory.history && races_.are_possible()) {
    report(races_.store(*memory.history, offset, location_.line, array.get(offset) != stored), target, array, offset);
  }
  array.set(offset, stored);
  if (memory.local) memory.written[offset] = true;
}

Value Machine::load_at(Term& access, std::int64_t index) {
  Memory& memory = *thread_->memories[access.slot];
  if (static_cast<std::size_t>(index) >= memory.array->size()) {
    undefined(fmt::format("out of bounds: index 1 of `{}` is {}, but its extent is {}", access.expr.text(), index,
                          memory.array->size()));
  }
  return load(access, memory, static_cast<std::size_t>(index));
}

void Machine::undefined(const std::string& reason) const {
  const std::string thread = races_.present_thread();
  undefined_among_threads(thread.empty() ? reason : fmt::format("{}, in {}", reason, thread));
}

void Machine::undefined_among_threads(const std::string& reason) const {
  throw UndefinedBehavior("undefined behavior: " + reason, location_);
}

void Machine::out_of_steps() { throw TooManySteps("the run takes too many steps"); }

void Machine::report(const std::optional<std::string>& race, const Term& access, const Array& array,
                     std::size_t offset) const {
  if (!race) return;
  const std::string indices = index_text(array.shape(), offset);
  undefined_among_threads(fmt::format("a data race on `{}[{}]`: {}", access.expr.text(), indices, *race));
}

Value Machine::value_of(Term& term) {
  if (term.op == Op::Literal) return term.value;
  if (term.op == Op::Var) {
    const Variable& variable = variables_[term.slot];
    if (!variable) undefined(fmt::format("`{}` is read, but was given no value", term.expr.text()));
    return *variable;
  }
  if (term.evaluation != evaluation_) {
    term.value = compute(term);
    term.evaluation = evaluation_;
  }
  return term.value;
}

Value Machine::compute(Term& term) {
  if (term.op == Op::Load) {
    Memory& memory = *thread_->memories[term.slot];
    return load(term, memory, offset_of(term, *memory.array));
  }
  if (is_lazy(term.op)) return lazy(term);
  std::array<Value, 3> values;
  for (std::size_t i = 0; i < term.operands.size(); ++i) values[i] = value_of(*term.operands[i]);
  const std::span<const Value> operands(values.data(), term.operands.size());
  const std::optional<Value> result = step(term.expr, operands);
  if (!result) undefined(why_undefined(term.expr, operands));
  return *result;
}

Value Machine::lazy(Term& term) {
  const bool holds = is_true(value_of(*term.operands[0]));
  if (term.op == (holds ? Op::Or : Op::And)) return Value::boolean(holds);
  return converted(value_of(*term.operands[term.op == Op::Select && !holds ? 2 : 1]), term.expr.type());
}

Value Machine::load(Term& access, Memory& memory, std::size_t offset) {
  if (memory.history && races_.are_possible()) {
    report(races_.read(*memory.history, offset, location_.line), access, *memory.array, offset);
  }
  if (memory.local && !memory.written[offset]) {
    undefined(fmt::format("element {} of `{}` is read before it is written", offset, access.expr.text()));
  }
  return memory.array->get(offset);
}

std::size_t Machine::offset_of(Term& access, const Array& array) {
  const bool is_flat = access.operands.size() == 1;
  std::size_t offset = 0;
  for (std::size_t i = 0; i < access.operands.size(); ++i) {
    const Value index = value_of(*access.operands[i]);
    const std::size_t extent = is_flat ? array.size() : static_cast<std::size_t>(array.shape()[i]);
    // The bits of a negative index are larger than any extent.
    if (index.bits >= extent) {
      undefined(fmt::format("out of bounds: index {} of `{}` is {}, but its extent is {}", i + 1, access.expr.text(),
                            to_string(index), extent));
    }
    offset = (offset * extent) + index.bits;
  }
  return offset;
}

Value Machine::converted(Value value, Type type) const {
  if (value.type == type) return value;
  const std::optional<Value> result = convert(value, type);
  if (!result) undefined(why_unconvertible(value, type));
  return *result;
}

}  // namespace tc
