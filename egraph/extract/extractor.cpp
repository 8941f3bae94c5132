#include <tc/egraph/extract/extractor.h>

#include <algorithm>

#include <tc/egraph/budget.h>
#include <tc/egraph/extract/sum_writer.h>
#include <tc/egraph/graph/normal_form.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/definition.h>
#include <tc/ir/transform/rewrite.h>

// Extraction has three stages: list the choices of each class, select cheap ones, and write them from the root down. An
// ordinary extractor stops after the second, but here the cheapest form may be undefined where the input is not. That
// depends on the guards above an operation and on the types of its operands, which are known only while writing.
//
// So each operation is checked as it is written, and a null Expr means that it is not safe. Its choice is banned, and
// selection runs again, since the picks above it may no longer be the best. After a few such attempts a class falls
// back on its other choices, cheapest first, among which is the input's own. Only a safe and cheaper result replaces
// the input, so extraction can give up at any point.
//
// An integer may be wanted in a wrapping type. What is written for it is then either an exact int32 or int64, or has
// that type and the right low bits. An operation that needs more than the low bits must prove that its operands fit.
//
// For example, the class of `x / a / b` also holds `x / (a * b)`, which is selected because it has one division less.
// With no facts, `a * b` is not known to fit int32, so that choice is banned and the input stays. If overflow is
// ignored, the result is `x / (a * b)`.
namespace tc::egraph {
namespace {

using Ids = boost::container::small_vector<ClassId, 4>;
using Exprs = boost::container::small_vector<Expr, 4>;

template <class Vector>
auto view(const Vector& all) {
  return std::span(all.data(), all.size());
}

/// Whether `e` means the same whichever of int32 and int64 its integer operands are, short of overflow.
bool takes_any_width(Expr e) {
  if (e.op() == Op::Load || e.op() == Op::Cast) return true;
  const auto is_integer = [](Expr operand) { return is_index(operand.type()); };
  return e.op() != Op::Call && e.op() != Op::Extern &&
         std::all_of(e.operands().begin() + (e.op() == Op::Select ? 1 : 0), e.operands().end(), is_integer);
}

bool can_leave_int32(Expr e) {
  const Op op = e.op();
  if (op == Op::Call) return e.function() == Function::Abs;
  return is_arithmetic(op);
}

/// A cost counts a shared part once, but the text repeats it. Nested repeats make that exponential.
bool outgrows(Expr result, Expr input) {
  constexpr std::size_t kAlwaysAllowed = 4000;
  return printed_size(result, kAlwaysAllowed) == kAlwaysAllowed && tree_size(result) > 2 * tree_size(input);
}

}  // namespace

Expr Extractor::extract(Context& context, Expr root, Width width, std::span<const Expr> evaluated,
                        const Options& options) {
  context_ = &context;
  written_.clear();
  const ClassId id = loader_.class_of(root);
  Expr best = root;
  Cost best_cost = model_.cost(root);
  const AllowedOperators allowed(options);
  const auto consider = [&](Expr e) {
    if (e && (width == Width::Same || !is_index(e.type()))) e = with_type(context, e, root.type());
    if (e) e = allowed.admitted(context, root, e);
    if (!e || e == best || sort_of(e.type()) != sort_of(root.type())) return;
    if (const Cost cost = model_.cost(e); cost.improves_on(best_cost) && !outgrows(e, root)) {
      best = e;
      best_cost = cost;
    }
  };
  if (const std::optional<Value> value = graph_.constant(id)) {
    consider(value->type == kInt ? integer_literal(context, value->as_int(), root.type()) : context.literal(*value));
    return best;
  }

  try {
    const int passes = Budget::of(options.effort).sharing_passes;
    choices_.gather(root, passes > 0, allowed);
    safety_.start(root, evaluated, options);
    if (choices_.has_wrapping_arithmetic()) safety_.let_wrap();
    falls_back_ = false;
    for (int attempt = 1; selection_.select(id, passes); ++attempt) {
      has_new_ban_ = false;
      written_.clear();
      wrapped_.clear();
      steps_left_ = 500 + (16 * static_cast<std::int64_t>(choices_.classes().size()));
      const Expr written = write(id, is_index(root.type()) ? root.type() : usual_type(), kTrue);
      consider(written);
      if (written || falls_back_) break;
      falls_back_ = !has_new_ban_ || attempt + 1 == kMostSelections;
    }
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the best so far stands.
  }
  return best;
}

/// The place inside `place` where `guard` has the given truth.
Place Extractor::under(Place place, ClassId guard, bool truth) {
  return conjunction(graph_, place, truth ? guard : negation(graph_, guard));
}

Extractor::Written& Extractor::entry(ClassId id, Type wanted) {
  return wraps(wanted) ? wrapped_[(id * kTypeCount) + static_cast<std::uint32_t>(wanted)] : written_[id];
}

/// Writes a class, or reuses what was written for it if that is safe at `place` too.
Expr Extractor::write(ClassId id, Type wanted, Place place) {
  if (graph_[id].sort == kInt && graph_.is_constant(id))
    return integer_literal(*context_, graph_.head(id).operands.constant, wanted);
  const Written before = entry(id, wanted);
  if (before.place == kTrue || before.place == place) {
    reuses_at_places_ += before.place != kTrue ? 1 : 0;
    return before.expr;
  }
  cycles_met_ += before.is_in_progress ? 1 : 0;
  if (before.is_in_progress || before.failed_at == place || --steps_left_ < 0) {
    ++failures_;
    return {};
  }

  const std::uint32_t reliance = safety_.uses_of_places() + reuses_at_places_;
  const std::uint32_t cycles = cycles_met_;
  const Type source_type = choices_.source_type(id);
  entry(id, wanted).is_in_progress = true;
  const Expr e = write_any_choice(id, is_index(source_type) ? source_type : wanted, place);
  Written& after = entry(id, wanted);
  after.is_in_progress = false;
  failures_ += e ? 0 : 1;
  if (e) {
    after.expr = e;
    // If no check below relied on a place, the expression is safe everywhere.
    after.place = reliance == safety_.uses_of_places() + reuses_at_places_ ? kTrue : place;
  } else if (cycles == cycles_met_) {
    // Only a failure that met no cycle is remembered, since the others depend on which classes were in progress.
    after.failed_at = place;
  }
  return e;
}

/// The input's own operations are never banned, as each is safe where the input has it.
void Extractor::ban(Choice& choice) {
  if (choice.kind != Choice::Kind::Source && !choice.is_banned) has_new_ban_ = choice.is_banned = true;
}

/// Writes all, and not only up to the first that fails, so that one attempt finds each unsafe pick.
bool Extractor::write_all(const Form& operands, Type wanted, Place place) {
  bool are_safe = true;
  for (const Term& operand : operands) are_safe = write(operand.id, wanted, place) && are_safe;
  return are_safe;
}

/// The number of a wrapping value is best computed in that type, with one cast at the end. Null for any other class.
Expr Extractor::write_as_number(ClassId id, const Choice& choice, Type wanted, Place place) {
  const Type type = choices_.wrapping_type();
  const bool is_computed =
      choice.kind == Choice::Kind::Sum || (choice.kind == Choice::Kind::Node && is_numeric(choice.shape.op));
  if (!is_computed || !wraps(type) || wraps(wanted) || !safety_.is_number_of(id, type)) return {};
  const std::uint32_t failures = failures_;
  const Expr value = write_choice(id, choice, type, place);
  failures_ = failures;
  return value && wraps(value.type()) ? as_index(value, id, wanted, place) : value;
}

/// `value`, whose number is `id`, as an int32 if that is wanted and holds it, or else as an int64.
Expr Extractor::as_index(Expr value, ClassId id, Type wanted, Place place) {
  for (const Type type : {wanted, Type::Int64}) {
    if (safety_.fits(id, type, place)) return context_->cast(type, value);
  }
  return {};
}

Expr Extractor::write_any_choice(ClassId id, Type wanted, Place place) {
  Choice* const picked = selection_.pick(id);
  if (picked == nullptr) return {};
  if (const Expr e = write_as_number(id, *picked, wanted, place)) return e;
  // A value that does not fit rules out all ways to compute it at once.
  const bool may_grow = picked->kind == Choice::Kind::Sum || (picked->shape.is_flat() && picked->shape.op == Op::Mul);
  if (may_grow && !wraps(wanted) && safety_.checks_overflow() &&
      !safety_.fits(id, std::max(wanted, usual_type()), place)) {
    for (Choice& choice : choices_.of(id)) ban(choice);
    return {};
  }
  const auto attempt = [&](Choice& choice) {
    const std::uint32_t failures = failures_;
    const Expr e = write_choice(id, choice, wanted, place);
    if (!e && failures == failures_) ban(choice);
    return e;
  };
  if (const Expr e = attempt(*picked); e || !falls_back_) return e;

  boost::container::small_vector<std::pair<std::int64_t, Choice*>, 8> others;
  for (Choice& choice : choices_.of(id)) {
    const std::int64_t cost = selection_.tree_cost(choice);
    if (&choice != picked && cost != Selection::kImpossible) others.emplace_back(cost, &choice);
  }
  std::sort(others.begin(), others.end());
  for (const auto& [cost, choice] : others) {
    if (const Expr e = attempt(*choice)) return e;
  }
  return {};
}

Expr Extractor::write_choice(ClassId id, const Choice& choice, Type wanted, Place place) {
  if (choice.kind == Choice::Kind::Source) return write_source(id, choice.source, place);
  if (choice.kind == Choice::Kind::Constant) return context_->literal({graph_[id].sort, graph_.head(id).shape.payload});
  if (choice.kind == Choice::Kind::Node) return write_node(id, choice, wanted, place);
  // A comparison is tried in the input's wrapping type, unless the input made it on int32 or int64.
  const Type source_type = choices_.source_type(id);
  const Type wrapping = wraps(source_type) ? source_type : choices_.wrapping_type();
  if (choice.kind == Choice::Kind::Test && wraps(wrapping) && !is_index(source_type)) {
    if (const Expr e = write_sum(choice, wrapping, place); e || !choices_.has_indices()) return e;
  }
  return write_sum(choice, wanted, place);
}

Expr Extractor::write_sum(const Choice& choice, Type wanted, Place place) {
  if (!write_all(choice.operands, wanted, place)) return {};
  const SumWriter::WriteAtom write_atom = [this, wanted, place](ClassId atom) { return write(atom, wanted, place); };
  SumWriter writer(*context_, graph_, safety_, wanted, place, write_atom);
  return choice.kind == Choice::Kind::Sum ? writer.value(choice.operands)
                                          : writer.test(choice.shape.op, choice.operands);
}

/// Between a value of a wrapping type and an integer. No cast is needed where the integer is computed in that type.
Expr Extractor::write_conversion(ClassId id, const Choice& choice, Type wanted, Place place) {
  const Shape& shape = choice.shape;
  const ClassId operand = choice.operands[0].id;
  if (shape.is_wrap()) return wrapped_to(*context_, write(operand, shape.sort, place), shape.sort);
  const Expr value = write(operand, usual_type(), place);
  return !value || wraps(wanted) ? wrapped_to(*context_, value, wanted) : as_index(value, id, wanted, place);
}

/// The operation `made`, whose value is the integer `id`, computed in a wrapping type. Null if that may be wrong.
Expr Extractor::in_wrapping_type(Expr made, ClassId id, std::span<const ClassId> operands, Type type, Place place) {
  const Op op = made.op();
  const Range& last = graph_[operands.back()].range;
  const Wide period = Wide{1} << bit_width(type);
  const bool is_by_constant = is_remainder(op) && last.is_point() && last.lo > 0;
  if (is_by_constant && last.lo % period == 0) return wrapped_to(*context_, made[0], type);
  const bool takes_low_bits = op == Op::FloorMod && is_by_constant && period % last.lo == 0;
  if (can_overflow(op) && !safety_.may_wrap() && !safety_.fits(id, type, place)) return {};
  Exprs converted;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const bool is_condition = op == Op::Select && i == 0;
    const bool needs_all_bits = !is_condition && !keeps_low_bits(op, i) && !(takes_low_bits && i == 0);
    if (needs_all_bits && !safety_.fits(operands[i], type, place)) return {};
    converted.push_back(is_condition ? made[i] : wrapped_to(*context_, made[i], type));
  }
  made = is_floor(op) && is_unsigned(type)
             ? context_->binary(is_remainder(op) ? Op::Mod : Op::Div, converted[0], converted[1])
             : context_->with_operands(made, {converted.data(), converted.size()});
  return safety_.allows(made, id, operands, place) ? made : Expr();
}

/// `e`, whose value is `id`, in another width. Null if it may not fit.
Expr Extractor::as_type(Expr e, ClassId id, Type type, Place place) {
  const bool narrows = e && e.type() == Type::Int64 && type == Type::Int32;
  return narrows && !safety_.fits(id, type, place) ? Expr() : with_type(*context_, e, type);
}

/// `made` if it is safe, widened first if it would compute in int32 what may need int64.
Expr Extractor::checked(Expr made, ClassId id, std::span<const ClassId> operands, Type wanted, Place place) {
  if (wraps(wanted) && graph_[id].sort == kInt) {
    const auto is_computed_index = [](Expr operand) { return is_index(operand.type()) && operand.op() != Op::Literal; };
    const bool is_exact = std::ranges::none_of(made.operands(), wraps, &Expr::type) &&
                          std::ranges::any_of(made.operands(), is_computed_index);
    const Expr exact = is_exact ? checked(made, id, operands, usual_type(), place) : Expr();
    return exact ? exact : in_wrapping_type(made, id, operands, wanted, place);
  }
  if (sort_of(made.type()) != graph_[id].sort) return {};
  if (made.type() == Type::Int32 && wanted == Type::Int64 && can_leave_int32(made)) {
    const bool stays_narrow = safety_.fits(id, Type::Int32, place) && safety_.allows(made, id, operands, place);
    if (stays_narrow) return made;
    Exprs widened(made.operands().begin(), made.operands().end());
    Expr& chosen = widened.back().op() == Op::Literal ? widened.back() : widened.front();
    chosen = is_index(chosen.type()) ? with_type(*context_, chosen, wanted) : context_->cast(wanted, chosen);
    const Operands wide(widened.data(), widened.size());
    made = made.op() == Op::Call ? context_->call(made.function(), wanted, wide) : context_->with_operands(made, wide);
  }
  return safety_.allows(made, id, operands, place) ? made : Expr();
}

Expr Extractor::write_source(ClassId id, Expr source, Place place) {
  if (source.op() == Op::Var || source.op() == Op::Literal) return source;
  const bool any_width = takes_any_width(source);
  Exprs operands;
  Ids ids;
  for (std::size_t i = 0; i < source.operands().size(); ++i) {
    const Expr old = source[i];
    ids.push_back(loader_.class_of(old));
    if (choices_.keeps_operand(source, i)) {
      operands.push_back(old);
      continue;
    }
    const Place inner =
        is_guarded(source, i) ? under(place, loader_.load_truth(source[0]), guard_truth(source, i)) : place;
    const Expr e = write(ids.back(), is_index(old.type()) ? old.type() : usual_type(), inner);
    operands.push_back(
        e && any_width && is_index(e.type()) && is_index(old.type()) ? e : as_type(e, ids.back(), old.type(), inner));
  }
  if (std::ranges::count(operands, Expr()) != 0) return {};
  const bool is_same = std::equal(operands.begin(), operands.end(), source.operands().begin());
  const Expr made = is_same ? source : context_->with_operands(source, {operands.data(), operands.size()});
  return checked(made, id, view(ids), is_index(source.type()) ? choices_.source_type(id) : source.type(), place);
}

Expr Extractor::write_node(ClassId id, const Choice& choice, Type wanted, Place place) {
  const Shape& shape = choice.shape;
  if (shape.is_wrap() || shape.is_number()) return write_conversion(id, choice, wanted, place);
  if (shape.op == Op::Call && wraps(wanted)) wanted = usual_type();
  if (shape.op == Op::And || shape.op == Op::Or) return write_logic(shape.op, choice.operands, place);
  if (shape.is_flat()) return write_chain(id, shape.op, choice.operands, wanted, place);
  if (shape.op == Op::Call && static_cast<Function>(shape.payload) == Function::Defined) {
    return write_defined_call(id, choice, wanted, place);
  }

  const auto function = static_cast<Function>(shape.payload);
  const bool has_fixed_width = shape.op == Op::Call && shape.sort == kInt && sees_width(function);
  if (shape.sort != kInt || shape.op == Op::Cast) wanted = usual_type();
  Exprs operands;
  Ids ids;
  for (const Term& operand : choice.operands) {
    const bool is_arm = shape.op == Op::Select && !ids.empty();
    const Type type = shape.op == Op::Select && !is_arm ? usual_type() : wanted;
    operands.push_back(write(operand.id, type, is_arm ? under(place, ids[0], ids.size() == 1) : place));
    ids.push_back(operand.id);
    if (has_fixed_width) operands.back() = as_type(operands.back(), operand.id, shape.exact, place);
    if (!operands.back()) return {};
  }
  if (shape.commutes() && operands[0].op() == Op::Literal) {
    std::swap(operands[0], operands[1]);
    std::swap(ids[0], ids[1]);
  }
  // A conversion to an unknown type cannot be written. It is implied by an operand of that type beside it, and only
  // where that operand is an alternative to it, not in new arithmetic.
  if (shape.op == Op::Cast && shape.sort == Type::Unknown)
    return as_type(operands[0], ids[0], static_cast<Type>(shape.payload), place);
  Expr made;
  if (shape.op == Op::Cast) {
    made = context_->cast(shape.exact, operands[0]);
  } else if (shape.op == Op::Call) {
    const bool follows_operands = shape.sort == kInt && !has_fixed_width;
    made = context_->call(function,
                          follows_operands ? common_type(operands.front().type(), operands.back().type()) : shape.exact,
                          {operands.data(), operands.size()});
  } else if (shape.op == Op::Select) {
    made = context_->select(operands[0], operands[1], operands[2]);
  } else {
    made = operands.size() == 1 ? context_->unary(shape.op, operands[0])
                                : context_->binary(shape.op, operands[0], operands[1]);
  }
  const auto unknown =
      std::count_if(operands.begin(), operands.end(), [](Expr e) { return e.type() == Type::Unknown; });
  const bool chooses = shape.op == Op::Select || shape.op == Op::Min || shape.op == Op::Max;
  if (shape.domain == Type::Unknown && unknown < (chooses ? 1 : std::ssize(operands))) return {};
  return checked(made, id, view(ids), wanted, place);
}

/// Writes a call of a defined function, with the narrowest argument types at which its body is safe.
Expr Extractor::write_defined_call(ClassId id, const Choice& choice, Type wanted, Place place) {
  const Definition& definition = Definition::of(choice.shape.payload);
  Exprs written;
  Ids ids;
  for (const Term& operand : choice.operands) {
    ids.push_back(operand.id);
    written.push_back(write(operand.id, choice.shape.sort == kInt ? wanted : usual_type(), place));
    if (!written.back()) return {};
  }
  const Definition::Body* taking = definition.body_taking({written.data(), written.size()});
  for (const Definition::Body& body : definition.bodies) {
    if (taking != nullptr && &body < taking) continue;
    Exprs arguments = written;
    // Only the arguments' types say which body a call means.
    for (std::size_t i = 0; i < ids.size() && (&body != taking || definition.sees_width); ++i) {
      arguments[i] = as_type(written[i], ids[i], body.parameters[i].type(), place);
    }
    if (std::ranges::count(arguments, Expr()) != 0) continue;
    const Expr made = context_->call(definition, {arguments.data(), arguments.size()});
    if (safety_.allows(made, id, view(ids), place)) return made;
  }
  return {};
}

/// Writes an `and` or an `or`. Each operand runs only where those before it leave the answer open, so one that is not
/// safe yet is put off until the others guard it: `x / n > 0` comes after `n != 0`.
Expr Extractor::write_logic(Op op, const Form& operands, Place place) {
  Ids waiting;
  for (const Term& operand : operands) waiting.push_back(operand.id);
  Expr whole;
  while (!waiting.empty()) {
    Expr next;
    const auto ready = std::find_if(waiting.begin(), waiting.end(),
                                    [&](ClassId id) { return bool(next = write(id, usual_type(), place)); });
    if (!next) return {};
    whole = whole ? context_->binary(op, whole, next) : next;
    place = under(place, *ready, op == Op::And);
    waiting.erase(ready);
  }
  return whole;
}

/// A flat operator on integers: outer-loop operands first and the constant last.
Expr Extractor::write_chain(ClassId id, Op op, const Form& operands, Type wanted, Place place) {
  if (!write_all(operands, wanted, place)) return {};
  Ids ids;
  for (const Term& operand : operands) ids.push_back(operand.id);
  const auto key = [this](ClassId each) { return std::tuple(graph_.is_constant(each), graph_[each].level, each); };
  std::sort(ids.begin(), ids.end(), [&](ClassId a, ClassId b) { return key(a) < key(b); });

  // A product's partial results may fit in one order and not in another.
  constexpr int kMostOrders = 6;
  for (int order = 0; order < (op == Op::Mul ? kMostOrders : 1); ++order) {
    Expr whole = write(ids[0], wanted, place);
    ClassId so_far = ids[0];
    for (std::size_t i = 1; i < ids.size() && whole; ++i) {
      const Expr next = write(ids[i], wanted, place);
      whole = next ? context_->binary(op, whole, next) : Expr();
      if (!whole || (is_min_or_max(op) && !wraps(wanted))) continue;
      const std::array factors = {so_far, ids[i]};
      const std::array forms = {graph_.form(so_far), graph_.form(ids[i])};
      so_far = i + 1 == ids.size() ? id : graph_.intern(build_integer(graph_, op, forms));
      whole = checked(whole, so_far, factors, wanted, place);
    }
    if (whole || ids.size() == 2) return whole;
    std::next_permutation(ids.begin(), ids.end(), [&](ClassId a, ClassId b) { return key(a) < key(b); });
  }
  return {};
}

}  // namespace tc::egraph
