#include <tc/ir/smt/verify/definedness.h>

#include <fmt/core.h>

#include <cmath>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

/// Sharing under guards can put a term in exponentially many places.
constexpr std::size_t kMostVisits = 100'000;

std::int64_t greatest(Type type) { return type == Type::Int32 ? INT32_MAX : INT64_MAX; }

}  // namespace

std::vector<Condition> Definedness::conditions(Expr term, bool are_required) {
  are_required_ = are_required;
  visits_left_ = kMostVisits;
  visit(term, {});
  if (visits_left_ == 0 && are_required) found_.push_back({Condition::Kind::Domain, context_.boolean(false)});
  return std::exchange(found_, {});
}

void Definedness::visit(Expr e, Expr guard) {
  if (e.op() == Op::Literal || e.op() == Op::Var || visits_left_ == 0) return;
  if (seen_.contains({e, Expr()}) || !seen_.emplace(e, guard).second) return;
  --visits_left_;
  for (std::size_t i = 0; i < e.operands().size(); ++i) {
    const Expr condition = is_guarded(e, i) ? converted(context_, e[0], Type::Bool) : Expr();
    visit(e[i], condition ? both(guard, having_truth(context_, condition, guard_truth(e, i))) : guard);
  }
  guard_ = guard;
  if (e.op() == Op::Load) {
    add_for_load(e);
  } else if (!is_known(e.type())) {
    // The type that the text leaves out may be one in which the operation can fail.
    if (!is_dividing(e) && !is_shifting(e) && !may_overflow(e)) return;
    const std::string name = fmt::format("defined {} {}", static_cast<int>(e.op()), e.value().bits);
    add(is_dividing(e) || is_shifting(e) ? Condition::Kind::Domain : Condition::Kind::Overflow,
        unknown_predicate(name, e.operands()));
  } else if (!is_float(e.type())) {
    if (e.op() == Op::Cast || (e.op() == Op::Call && e.function() != Function::BitCast)) {
      for (const Expr operand : e.operands()) add_for_conversion(operand, e.type());
    }
    add_for_integer(e);
  }
}

void Definedness::add(Condition::Kind kind, Expr holds) {
  if (kind == Condition::Kind::Overflow && is_unbounded_) return;
  found_.push_back({kind, guard_ ? context_.binary(Op::Or, context_.unary(Op::Not, guard_), holds) : holds});
}

Expr Definedness::in_bounds(Expr load) {
  const auto buffer = buffers_.find(without_version(load.text()));
  if (buffer == buffers_.end()) return {};
  std::vector<Expr> extents;
  for (const Expr extent : buffer->second.shape) extents.push_back(converted(context_, extent, Type::Int64));
  if (load.operands().size() == 1) {
    Expr cells = context_.integer(Type::Int64, 1);
    for (const Expr extent : extents) cells = context_.binary(Op::Mul, cells, extent);
    extents = {cells};
  }
  if (extents.size() != load.operands().size()) return {};
  Expr inside = context_.boolean(true);
  for (std::size_t i = 0; i < extents.size(); ++i) {
    const Expr index = converted(context_, load[i], Type::Int64);
    inside = both(inside, context_.binary(Op::Ge, index, context_.integer(Type::Int64, 0)));
    inside = both(inside, context_.binary(Op::Lt, index, extents[i]));
  }
  return inside;
}

void Definedness::add_for_load(Expr load) {
  const Expr readable = unknown_predicate("readable " + std::string(load.text()), load.operands());
  const Expr inside = in_bounds(load);
  if (inside && !are_required_) add(Condition::Kind::Memory, inside);
  const std::string_view buffer = without_version(load.text());
  const bool suffices = inside && are_required_ && !buffers_.find(buffer)->second.is_local &&
                        (rivals_ == nullptr || !rivals_->has_changed(buffer));
  add(Condition::Kind::Memory, suffices ? context_.binary(Op::Or, readable, inside) : readable);
}

void Definedness::add_for_integer(Expr e) {
  const Type type = e.type();
  const auto last = [&] { return converted(context_, e[e.operands().size() - 1], type); };
  const auto compare = [&](Op op, Expr a, std::int64_t b) { return context_.binary(op, a, context_.integer(type, b)); };
  if (is_dividing(e)) {
    const bool is_plain = e[1].op() == Op::Literal && is_index(type) && is_index(e[1].type()) &&
                          e[1].value().as_int() != 0 && e[1].value().as_int() != -1;
    if (is_plain) return;
    add(Condition::Kind::Domain, compare(Op::Ne, last(), 0));
    if (!is_index(type)) return;
    const Expr is_above_least = compare(Op::Ge, converted(context_, e[0], type), -greatest(type));
    add(Condition::Kind::Overflow, context_.binary(Op::Or, is_above_least, compare(Op::Ne, last(), -1)));
  }
  if (is_shifting(e) && is_unbounded_ && is_index(type) && e.op() != Op::Call) {
    add(Condition::Kind::Domain, compare(Op::Ge, last(), 0));
    if (!are_required_ && e[1].op() != Op::Literal) add_for_long_shift(e, last());
  } else if (is_shifting(e)) {
    add(Condition::Kind::Domain, both(compare(Op::Ge, last(), 0), compare(Op::Le, last(), bit_width(type) - 1)));
  }
  if (is_call_of(e, Function::Pow)) add(Condition::Kind::Domain, compare(Op::Ge, last(), 0));
  if (may_overflow(e) && is_index(type)) add_fit(e, type);
}

/// The total meaning leaves a shift by 64 or more open. It keeps the sign, and goes at least as far as one by 63.
void Definedness::add_for_long_shift(Expr shift, Expr count) {
  const Type type = shift.type();
  const Expr longest = context_.integer(type, 63);
  const Expr zero = context_.integer(type, 0);
  const Expr value = converted(context_, shift[0], type);
  const Expr known = context_.binary(shift.op(), value, longest);
  const bool goes_up = shift.op() == Op::Shl;
  const Expr is_negative = context_.binary(Op::Lt, value, zero);
  Expr holds = context_.select(is_negative, context_.binary(goes_up ? Op::Le : Op::Ge, shift, known),
                               context_.binary(goes_up ? Op::Ge : Op::Le, shift, known));
  holds = both(holds, context_.binary(Op::Eq, context_.binary(Op::Lt, shift, zero), is_negative));
  add(Condition::Kind::Domain, context_.binary(Op::Or, context_.binary(Op::Le, count, longest), holds));
}

void Definedness::add_for_conversion(Expr operand, Type type) {
  if (type == Type::Bool) return;
  if (!is_known(operand.type())) {
    add(Condition::Kind::Domain, unknown_predicate("converts " + std::string(type_name(type)), {&operand, 1}));
  }
  if (!is_float(operand.type())) return;
  const Expr whole = context_.call(Function::Trunc, Type::Float64, {&operand, 1});
  const double end = std::ldexp(1.0, bit_width(type) - (is_signed(type) ? 1 : 0));
  const auto number = [&](double bound) { return context_.literal(Value::real(Type::Float64, bound)); };
  add(Condition::Kind::Domain, both(context_.binary(Op::Ge, whole, number(is_signed(type) ? -end : 0)),
                                    context_.binary(Op::Lt, whole, number(end))));
}

void Definedness::add_fit(Expr value, Type type) {
  add(Condition::Kind::Overflow, both(context_.binary(Op::Ge, value, context_.integer(type, -greatest(type) - 1)),
                                      context_.binary(Op::Le, value, context_.integer(type, greatest(type)))));
}

/// A load is an unknown function of its indices, and no buffer has a space in its name.
Expr Definedness::unknown_predicate(const std::string& name, Operands operands) {
  return context_.load(name, Type::Bool, operands);
}

}  // namespace tc::smt
