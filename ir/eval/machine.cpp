#include <tc/ir/eval/machine.h>

#include <fmt/format.h>

#include <array>

#include <tc/ir/eval/interpreter.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

template <class Place>
Place* place_of(const ScopedNames<Place*>& names, Expr use) {
  Place* const* place = names.find(use.text());
  if (place == nullptr) throw Error(fmt::format("`{}` is not declared", use.text()));
  return *place;
}

}  // namespace

Machine::Variable& Machine::declare_variable(std::string_view name) {
  variable_names_.declare(name, &variables_.emplace_back());
  return variables_.back();
}

Machine::Memory& Machine::declare_memory(std::string_view name) {
  memory_names_.declare(name, &memories_.emplace_back());
  return memories_.back();
}

Machine::Term& Machine::resolve(Expr expr) {
  std::unordered_map<Expr, Term*> resolved;
  return resolve(expr, resolved);
}

Machine::Term& Machine::resolve(Expr expr, std::unordered_map<Expr, Term*>& resolved) {
  if (const auto found = resolved.find(expr); found != resolved.end()) return *found->second;
  Term& term = terms_.emplace_back(Term{expr});
  resolved[expr] = &term;
  for (const Expr operand : expr.operands()) term.operands.push_back(&resolve(operand, resolved));
  if (expr.op() == Op::Var) term.variable = place_of(variable_names_, expr);
  if (expr.op() == Op::Load) term.memory = place_of(memory_names_, expr);
  return term;
}

Value Machine::evaluate(Term& term) {
  ++evaluation_;
  return value_of(term);
}

Value Machine::evaluate_as(Type type, Term& term) { return converted(evaluate(term), type); }

void Machine::store(Term& target, Term& value) {
  const Value stored = evaluate_as(target.expr.type(), value);
  const std::size_t offset = offset_of(target);
  target.memory->array->set(offset, stored);
  if (target.memory->local) target.memory->written[offset] = true;
}

void Machine::undefined(const std::string& reason) const {
  throw UndefinedBehavior("undefined behavior: " + reason, location_);
}

Value Machine::value_of(Term& term) {
  if (term.expr.op() == Op::Literal) return term.expr.value();
  if (term.variable != nullptr) {
    const Variable& variable = *term.variable;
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
  if (term.memory != nullptr) return load(term);
  if (is_lazy(term.expr.op())) return lazy(term);
  std::array<Value, 3> values;
  for (std::size_t i = 0; i < term.operands.size(); ++i) values[i] = value_of(*term.operands[i]);
  const std::span<const Value> operands(values.data(), term.operands.size());
  const std::optional<Value> result = step(term.expr, operands);
  if (!result) undefined(why_undefined(term.expr, operands));
  return *result;
}

Value Machine::lazy(Term& term) {
  const Op op = term.expr.op();
  const bool holds = is_true(value_of(*term.operands[0]));
  if (op == (holds ? Op::Or : Op::And)) return Value::boolean(holds);
  return converted(value_of(*term.operands[op == Op::Select && !holds ? 2 : 1]), term.expr.type());
}

Value Machine::load(Term& term) {
  const std::size_t offset = offset_of(term);
  if (term.memory->local && !term.memory->written[offset]) {
    undefined(fmt::format("element {} of `{}` is read before it is written", offset, term.expr.text()));
  }
  return term.memory->array->get(offset);
}

std::size_t Machine::offset_of(Term& access) {
  const Array& array = *access.memory->array;
  const bool is_flat = access.operands.size() == 1;
  std::size_t offset = 0;
  for (std::size_t i = 0; i < access.operands.size(); ++i) {
    const Value index = value_of(*access.operands[i]);
    const std::size_t extent = is_flat ? array.size() : static_cast<std::size_t>(array.shape()[i]);
    // The bits of a negative index are larger than any extent.
    if (index.bits >= extent) {
      undefined(fmt::format("index {} of `{}` is {}, but its extent is {}", i + 1, access.expr.text(), to_string(index),
                            extent));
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
