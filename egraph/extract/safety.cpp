#include <tc/egraph/extract/safety.h>

#include <algorithm>
#include <array>

#include <tc/egraph/graph/normal_form.h>
#include <tc/egraph/graph/wrapping.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/definition.h>

// In the graph every operation is total and integers are unbounded. In the output a division by 0, a bad shift count, a
// load out of bounds or an overflow is undefined. The invariant kept here is that the output is defined wherever the
// input is. So besides the facts, a proof may use that each operation which the input evaluates is defined.
//
// An operand of `select`, `and` or `or` may run only under a guard. Its place is the conjunction of the guards above
// it, and the input's operations are indexed by their class with their places. A new operation is allowed if its
// precondition is proved at its place, or if its place implies that the input performs the same operation. A load or a
// pure call has only the second way.
//
// For example, `x * 4 / 2` may become `x * 2` with no facts about `x`: the input computes `x * 4`, so that fits int32,
// and the bounds procedure concludes that `x * 2` does. In `select(n != 0, x / n, 0)`, a division by `n` is allowed at
// the place `n != 0`, but not at the top.
namespace tc::egraph {
namespace {

constexpr std::size_t kMostProofs = 100;

bool has_portable_form(Expr e) { return !is_foreign_to_cinn(e) && !depends_on_back_end(e); }

}  // namespace

void Safety::start(Expr root, std::span<const Expr> evaluated, const Options& options) {
  root_ = root;
  evaluated_ = evaluated;
  overflow_ = options.overflow;
  must_be_portable_ = options.portable;
  is_indexed_ = may_wrap_ = false;
  operations_checked_ = 0;
  answers_.clear();
}

/// Records what the input evaluates, on first need: what always runs, and then what runs under guards.
void Safety::index() {
  if (std::exchange(is_indexed_, true)) return;
  evaluations_.clear();
  last_evaluation_.clear();
  recorded_at_.clear();
  is_certain_.clear();
  fits_.clear();
  // A shared operand under guards can have exponentially many places. Leaving some out loses proofs, but is sound.
  most_evaluations_ = 1000 + (8 * std::size_t{graph_.size()});
  record(root_, kTrue, false);
  for (const Expr e : evaluated_) record(e, kTrue, false);
  if (!root_.has_lazy()) return;
  recorded_at_.clear();
  record(root_, kTrue, true);
}

void Safety::record(Expr e, Place place, bool enters_guards) {
  if (e.op() == Op::Literal || e.op() == Op::Var) return;
  const bool is_certain = is_certain_.find(e.id()) != nullptr;
  if (enters_guards && ((is_certain && !e.has_lazy()) || evaluations_.size() > most_evaluations_)) return;
  if (const Place* before = recorded_at_.find(e.id()); before != nullptr && (*before == place || *before == kTrue))
    return;
  recorded_at_[e.id()] = place;
  if (!is_certain) {
    if (place == kTrue) is_certain_[e.id()] = true;
    const ClassId value = loader_.class_of(e);
    const std::uint32_t* last = last_evaluation_.find(value);
    evaluations_.push_back({e, place, last != nullptr ? *last : kNone});
    last_evaluation_[value] = static_cast<std::uint32_t>(evaluations_.size() - 1);
    if (is_index(e.type()) && may_overflow(e)) fits_.push_back({value, e.type(), place});
  }
  if (is_defined_call(e)) {
    // An argument is evaluated only where the body uses it.
    record(loader_.expansion(e), place, enters_guards);
    return;
  }
  for (std::size_t i = 0; i < e.operands().size(); ++i) {
    if (!is_guarded(e, i)) {
      record(e[i], place, enters_guards);
    } else if (enters_guards) {
      const ClassId guard = loader_.load_truth(e[0]);
      record(e[i], conjunction(graph_, place, guard_truth(e, i) ? guard : negation(graph_, guard)), true);
    }
  }
}

/// Whether `place` is proved to imply `condition`.
bool Safety::holds(ClassId condition, Place place) {
  if (condition == kTrue || condition == kFalse) return condition == kTrue;
  uses_of_places_ += place != kTrue ? 1 : 0;
  return condition == place ||
         ladder_.proves({disjunction(graph_, negation(graph_, place), condition), true}, Ladder::Reach::Bounds);
}

/// Whether, wherever `place` runs, the input computes `value` by some operation that passes `accept`.
template <class Accept>
bool Safety::is_evaluated(ClassId value, Place place, Accept accept) {
  index();
  const std::uint32_t* last = last_evaluation_.find(graph_.find(value));
  ClassId somewhere = kFalse;
  for (std::uint32_t at = last != nullptr ? *last : kNone; at != kNone && somewhere != kTrue;
       at = evaluations_[at].next) {
    if (accept(evaluations_[at].expr)) somewhere = disjunction(graph_, somewhere, evaluations_[at].place);
  }
  return holds(somewhere, place);
}

bool Safety::is_number_of(ClassId value, Type type) const {
  for (NodeId at = graph_[value].first; at != kNone; at = graph_.node(at).next) {
    if (graph_.node(at).shape.is_number() && graph_.node(at).shape.domain == type) return true;
  }
  return false;
}

/// The value of a class of any integer sort, or of bool, as an integer.
Form Safety::number(ClassId value) { return number_of(graph_, graph_.form(value), graph_[value].sort); }

bool Safety::allows_wrapping(Expr made) const { return !must_be_portable_ || has_portable_form(made); }

bool Safety::fits(ClassId value, Type type, Place place) {
  if (graph_[value].range.fits(type)) return true;
  if (type == Type::UInt64)
    return is_number_of(value, type) ||
           (fits(value, kInt, place) && holds(test(graph_, Op::Ge, graph_.form(value)), place));
  if (is_index(type) && is_evaluated(value, place, [type](Expr e) { return e.type() <= type; })) return true;
  uses_of_places_ += place != kTrue ? 1 : 0;
  const auto is_same = [&](const auto& known) {
    return known.first.value == value && known.first.type == type && known.first.where == place;
  };
  if (const auto known = std::ranges::find_if(answers_, is_same); known != answers_.end()) return known->second;
  if (answers_.size() == kMostProofs) return false;
  const Fit goal{value, type, place};
  return answers_.emplace_back(goal, ladder_.proves_fit(goal, fits_)).second;
}

/// Whether the input is certain to perform this operation on the same values, in the same type or a narrower one.
bool Safety::repeats_input(Expr made, ClassId value, std::span<const ClassId> operands, Place place) {
  return is_evaluated(value, place, [&](Expr e) {
    // CINN has shifts for int32 alone.
    const bool may_widen = e.op() != Op::Load && !e.is_pure_call() && !(must_be_portable_ && is_shifting(e));
    const bool has_type =
        e.type() == made.type() || (e.type() == Type::Int32 && made.type() == Type::Int64 && may_widen);
    if (e.op() != made.op() || !has_type || e.operands().size() != operands.size()) return false;
    if (((e.op() == Op::Load || e.is_pure_call()) && e.text() != made.text()) ||
        (e.op() == Op::Call && e.value().bits != made.value().bits))
      return false;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (loader_.class_of(e[i]) != graph_.find(operands[i])) return false;
      if (is_defined_call(e) && e[i].type() > made[i].type()) return false;
    }
    return true;
  });
}

bool Safety::can_divide(Expr made, std::span<const ClassId> operands, Place place) {
  // An index that converts to unsigned loses no bits.
  const bool stays_nonzero = is_index(made.type()) || (is_index(made[1].type()) && is_unsigned(made.type()));
  if (made[1].op() == Op::Literal && (made[1].type() == made.type() || stays_nonzero)) {
    const std::int64_t divisor = made[1].value().as_int();
    if (divisor != 0 && divisor != -1) return true;
  }
  if (!is_integer(made[0].type()) || !is_integer(made[1].type())) return false;
  const Form divisor = number(operands[1]);
  if (!holds(test(graph_, Op::Ne, divisor), place)) return false;
  if (wraps(made.type())) return is_unsigned(made.type()) || !graph_[operands[1]].range.contains(-1);
  if (!checks_overflow() || !graph_[operands[1]].range.contains(-1)) return true;
  // The one quotient that overflows is the least value over -1.
  return holds(test(graph_, Op::Ne, graph_.scratch().add(divisor, Form::of_constant(1))), place) ||
         fits(graph_.intern(graph_.scratch().scaled(number(operands[0]), -1)), made.type(), place);
}

bool Safety::is_portable(Expr made, std::span<const ClassId> operands, Place place) {
  if (!has_portable_form(made)) return false;
  if (made.op() != Op::Mod || is_unsigned(made.type()) || is_unsigned(made[0].type())) return true;
  return is_index(made.type()) && is_index(made[0].type()) &&
         holds(test(graph_, Op::Ge, graph_.form(operands[0])), place);
}

bool Safety::can_shift(Expr made, ClassId count, Place place) {
  const Range allowed = Range::between(0, bit_width(made.type()) - 1);
  if (graph_[count].range.within(allowed)) return true;
  const Form value = number(count);
  const Form room = graph_.scratch().add(Form::of_constant(bit_width(made.type()) - 1), value, -1);
  return holds(conjunction(graph_, test(graph_, Op::Ge, value), test(graph_, Op::Ge, room)), place);
}

bool Safety::can_call(Expr made, std::span<const ClassId> arguments, Place place) {
  const Definition::Body* body = Definition::of(made).body_taking(made.operands());
  if (body == nullptr) return false;
  try {
    return value_if_defined(body->value, {body->parameters, arguments}, place) != kNone;
  } catch (const TooLarge&) {
    return false;
  }
}

/// The class of `e`, a part of a function's body, or kNone unless each of its operations is defined where it runs.
ClassId Safety::value_if_defined(Expr e, const Frame& frame, Place place) {
  if (e.op() == Op::Var) return frame.arguments[std::ranges::find(frame.parameters, e) - frame.parameters.begin()];
  if (e.op() == Op::Literal) return graph_.literal(e.value());
  const std::size_t count = e.operands().size();
  std::array<ClassId, kMostParameters> ids{};
  std::array<Form, kMostParameters> forms;
  for (std::size_t i = 0; i < count; ++i) {
    Place inner = place;
    if (is_guarded(e, i)) {
      const ClassId guard = graph_.intern(converted(graph_, forms[0], e[0].type(), Type::Bool));
      inner = conjunction(graph_, place, guard_truth(e, i) ? guard : negation(graph_, guard));
    }
    ids[i] = value_if_defined(e[i], frame, inner);
    if (ids[i] == kNone) return kNone;
    forms[i] = graph_.form(ids[i]);
  }
  const std::span<const ClassId> operands(ids.data(), count);
  if (is_defined_call(e)) {
    const Definition::Body& body = *Definition::of(e).body_taking(e.operands());
    return value_if_defined(body.value, {body.parameters, operands}, place);
  }
  const ClassId value = graph_.intern(build_like(graph_, e, std::span<const Form>(forms.data(), count)));
  return allows(e, value, operands, place) ? value : kNone;
}

bool Safety::allows_all(Expr e, Place place) {
  constexpr int kMostOperations = 200;
  if (e.op() == Op::Literal || e.op() == Op::Var) return true;
  if (++operations_checked_ > kMostOperations) return false;
  std::vector<ClassId> operands;
  for (std::size_t i = 0; i < e.operands().size(); ++i) {
    Place inner = place;
    if (is_guarded(e, i)) {
      const ClassId guard = loader_.load_truth(e[0]);
      inner = conjunction(graph_, place, guard_truth(e, i) ? guard : negation(graph_, guard));
    }
    if (!allows_all(e[i], inner)) return false;
    operands.push_back(loader_.load(e[i]));
  }
  if (is_division(e.op()) && is_unsigned(e.type()) && bit_width(e.type()) >= 32 && e[1].op() == Op::Cast &&
      e[1].type() == e.type() && is_index(e[1][0].type())) {
    // A positive number stays so in an unsigned type that holds it.
    const ClassId divisor = loader_.load(e[1][0]);
    const ClassId is_positive = test(graph_, Op::Ge, graph_.scratch().add(graph_.form(divisor), Form::of_constant(-1)));
    if (holds(is_positive, place) && (e.type() == Type::UInt64 || fits(divisor, Type::Int32, place))) return true;
  }
  return allows(e, loader_.load(e), operands, place);
}

bool Safety::allows(Expr made, ClassId value, std::span<const ClassId> operands, Place place) {
  const Type type = made.type();
  const auto repeats = [&] { return repeats_input(made, value, operands, place); };
  if (made.op() == Op::Load || made.is_pure_call() || (must_be_portable_ && !is_portable(made, operands, place)))
    return repeats();
  if (is_defined_call(made)) return repeats() || can_call(made, operands, place);
  if (is_float(type) || type == Type::Bool) return true;
  if (made.op() == Op::Cast) return is_integer(made[0].type()) || made[0].type() == Type::Bool || repeats();
  // There is no precondition to prove for these on integers, so only the input's own calls are allowed.
  if (is_integer(type) && (is_call_of(made, Function::Pow) || is_call_of(made, Function::Remainder))) return repeats();
  if (!is_known(type)) return !(may_overflow(made) || is_dividing(made) || is_shifting(made)) || repeats();
  // A back end that evaluates both arms of a select gives a division no guard.
  if (is_dividing(made)) return can_divide(made, operands, must_be_portable_ ? kTrue : place) || repeats();
  if (is_shifting(made) && !can_shift(made, operands[1], place) && !repeats()) return false;
  return !is_index(type) || !may_overflow(made) || !checks_overflow() || fits(value, type, place);
}

}  // namespace tc::egraph
