#include <tc/ir/analysis/intervals.h>

#include <utility>

#include <tc/ir/analysis/comparisons.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/analysis/real_range.h>

namespace tc {
namespace {

/// Each select whose condition is taken as a fact has its arms worked out afresh, so their nesting is limited.
constexpr int kMaxOpenSelects = 4;

/// A fact passes to the operands of a `min` or `max` only in so small an expression, as they may be shared.
constexpr std::uint32_t kDeepestClamp = 12;

bool is_whole(Expr expr) { return is_integer(expr.type()) || expr.type() == Type::Bool; }

/// Only the sign is known of a type that is wider than `widest`.
Interval range_of(Type type, int widest) {
  const int width = bit_width(type);
  if (width > widest) return {is_unsigned(type) ? Bound(0) : Bound(), {}};
  const std::int64_t count = std::int64_t{1} << width;
  return is_signed(type) ? Interval{-count / 2, (count / 2) - 1} : Interval{0, count - 1};
}

Interval power_of_two(const Interval& exponent) {
  const auto power = [](const Bound& bound) {
    const std::int64_t count = bound.constant().value_or(-1);
    return count >= 0 && count < 63 ? Bound(std::int64_t{1} << count) : Bound();
  };
  const Bound low = power(exponent.low);
  return {low.known() ? low : Bound(1), power(exponent.high)};
}

}  // namespace

Interval Intervals::of(Expr expr) {
  if (!is_whole(expr)) return {};
  if (const auto found = memo_.find(expr); found != memo_.end()) return found->second;
  Interval interval = wrapped(expr.type(), from_operands(expr));
  if (const auto found = facts_.find(expr); found != facts_.end()) {
    for (const Interval& fact : found->second) interval = intersect(interval, fact);
  }
  if (sees_wrapping()) {
    const Interval whole = range_of(expr.type(), 32);
    interval = {interval.low.known() ? interval.low : whole.low, interval.high.known() ? interval.high : whole.high};
  }
  return memo_[expr] = interval;
}

Interval Intervals::as(Type type, Expr expr) {
  Interval interval = wrapped(type, of(expr));
  if (!sees_wrapping() || holds_all_of(type, expr.type()) || bit_width(type) < 32) return interval;
  // A uint64 has an upper end only if it came from an int64 by steps that cannot grow, so an int64 holds it.
  const Interval whole = range_of(type, 32);
  const bool is_kept = bit_width(type) == 64 ? interval.high.known() : lies_in(whole, interval) || fits_(interval);
  return is_kept ? interval : whole;
}

void Intervals::narrow(Expr expr, const Interval& interval) {
  // A store may change what a load gives.
  if (expr.has_load() || expr.op() == Op::Literal) return;
  facts_[expr].push_back(interval);
  narrowed_.push_back(expr);
  memo_.clear();
  if (is_index(expr.type()) && is_min_or_max(expr.op()) && expr.depth() <= kDeepestClamp) {
    for (const Expr arm : expr.operands())
      narrow(arm, expr.op() == Op::Min ? Interval{interval.low, {}} : Interval{{}, interval.high});
  }
  const bool is_sum = expr.op() == Op::Add || expr.op() == Op::Sub;
  if (!is_index(expr.type()) || (!is_sum && expr.op() != Op::Cast)) return;
  if (!is_sum) {
    if (expr.type() == Type::Int64 && expr[0].type() == Type::Int32) narrow(expr[0], interval);
  } else if (expr[1].op() == Op::Literal) {
    const Bound offset = expr.op() == Op::Add ? of(expr[1]).low : -of(expr[1]).low;
    narrow(expr[0], {interval.low - offset, interval.high - offset});
  } else if (expr[0].op() == Op::Literal && expr.op() == Op::Add) {
    const Bound offset = of(expr[0]).low;
    narrow(expr[1], {interval.low - offset, interval.high - offset});
  }
}

void Intervals::assume(Expr condition, bool truth) {
  for_each_conjunct(condition, truth, [this](Expr part, bool holds) { assume_comparison(part, holds); });
}

void Intervals::assume_comparison(Expr condition, bool truth) {
  if (!is_comparison(condition.op()) || !is_signed(operand_type(condition))) return;
  const Op op = truth ? condition.op() : opposite(condition.op());
  if (op == Op::Lt || op == Op::Le || op == Op::Eq) assume_order(condition[0], condition[1], op == Op::Lt ? 1 : 0);
  if (op == Op::Gt || op == Op::Ge || op == Op::Eq) assume_order(condition[1], condition[0], op == Op::Gt ? 1 : 0);
}

void Intervals::assume_order(Expr smaller, Expr larger, int gap) {
  const Bound high = of(larger).high - gap;
  const Bound low = of(smaller).low + gap;
  algebra_.assume_positive(high - of(smaller).low + 1);
  narrow(smaller, {{}, high});
  narrow(larger, {low, {}});
  // The two ranges alone would not show that `i - n` is natural where `i >= n`.
  const Expr lead = context_.binary(Op::Sub, larger, smaller);
  if (is_index(lead.type()) && smaller.op() != Op::Literal && larger.op() != Op::Literal) narrow(lead, {gap, {}});
}

void Intervals::forget_after(std::size_t count, std::size_t signs) {
  if (narrowed_.size() > count || algebra_.fact_count() > signs) memo_.clear();
  algebra_.forget_after(signs);
  for (; narrowed_.size() > count; narrowed_.pop_back()) facts_[narrowed_.back()].pop_back();
}

Interval Intervals::from_operands(Expr expr) {
  const Op op = expr.op();
  const Type type = expr.type();
  if (op == Op::Literal) {
    const std::int64_t number = expr.value().as_int();
    return number < 0 && !is_signed(type) ? Interval{} : Interval{number, number};
  }
  if (op == Op::Cast && is_integer(type) && is_float(expr[0].type())) return of_truncated(expr[0]);
  if (op == Op::Cast) return type == Type::Bool ? Interval{} : as(type, expr[0]);
  if (op == Op::Select) return of_select(expr);
  if (sees_wrapping() && is_unsigned(type) && may_overflow(expr)) return {};
  if (!is_numeric(op) && !is_dividing(expr) && !is_call_of(expr, Function::Abs)) return {};
  const Interval a = as(type, expr[0]);
  if (op == Op::Neg) return {-a.high, -a.low};
  if (op == Op::BitNot) return {-a.high - 1, -a.low - 1};
  if (is_call_of(expr, Function::Abs)) return {0, algebra_.max(a.high, -a.low)};
  const Op call = is_call_of(expr, Function::Mod) ? Op::FloorMod : Op::Mod;
  return of_binary(op == Op::Call ? call : op, a, as(type, expr[1]));
}

Interval Intervals::of_truncated(Expr real) {
  const std::optional<RealRange> range = real_range(real, [&](Expr whole) -> std::optional<RealRange> {
    const Interval interval = of(whole);
    const std::optional<std::int64_t> low = interval.low.constant();
    const std::optional<std::int64_t> high = interval.high.constant();
    if (!low || !high) return std::nullopt;
    return RealRange{static_cast<double>(*low), static_cast<double>(*high)};
  });
  if (!range) return {};
  return {static_cast<std::int64_t>(range->low), static_cast<std::int64_t>(range->high)};
}

Interval Intervals::of_binary(Op op, const Interval& a, const Interval& b) {
  const auto as_mask = [&](const Interval& x) { return algebra_.at_most(0, x.low) ? Interval{0, x.high} : Interval{}; };
  // clang-format off
  switch (op) {
    case Op::Add: return {a.low + b.low, a.high + b.high};
    case Op::Sub: return {a.low - b.high, a.high - b.low};
    case Op::Mul: return product(a, b);
    case Op::Div: case Op::FloorDiv: return quotient(op, a, b);
    case Op::Mod: case Op::FloorMod: return remainder(op, a, b);
    case Op::Min: return {algebra_.min(a.low, b.low), intersect({{}, a.high}, {{}, b.high}).high};
    case Op::Max: return {intersect({a.low, {}}, {b.low, {}}).low, algebra_.max(a.high, b.high)};
    case Op::Shl: return product(a, power_of_two(b));
    case Op::Shr: return quotient(Op::FloorDiv, a, power_of_two(b));
    case Op::BitAnd: return intersect(as_mask(a), as_mask(b));
    case Op::BitOr: case Op::BitXor: return {as_mask(a).low + as_mask(b).low, as_mask(a).high + as_mask(b).high};
    default: return {};
  }
  // clang-format on
}

Interval Intervals::of_select(Expr select) {
  const auto arm = [&](bool truth) {
    Interval interval;
    in_scope([&] {
      if (open_selects_ <= kMaxOpenSelects) assume(select[0], truth);
      interval = as(select.type(), select[truth ? 1 : 2]);
    });
    return interval;
  };
  ++open_selects_;
  const Interval then = arm(true);
  const Interval otherwise = arm(false);
  --open_selects_;
  return {algebra_.min(then.low, otherwise.low), algebra_.max(then.high, otherwise.high)};
}

Interval Intervals::product(const Interval& a, const Interval& b) {
  if (algebra_.at_most(0, a.low) && algebra_.at_most(0, b.low)) return {a.low * b.low, a.high * b.high};
  for (const auto& [factor, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const std::optional<std::int64_t> scale = factor->low.constant();
    if (!scale || scale != factor->high.constant()) continue;
    if (*scale >= 0) return {other->low * *scale, other->high * *scale};
    return {other->high * *scale, other->low * *scale};
  }
  Interval hull{a.low * b.low, a.low * b.low};
  for (const Bound& corner : {a.low * b.high, a.high * b.low, a.high * b.high}) {
    hull = {algebra_.min(hull.low, corner), algebra_.max(hull.high, corner)};
  }
  return hull;
}

Interval Intervals::quotient(Op op, const Interval& a, const Interval& b) {
  // In this order, because in dead code an interval may be empty, and so both positive and negative.
  if (!algebra_.at_most(0, b.low)) {
    const Interval negated{-b.high, -b.low};
    return algebra_.at_most(0, negated.low) ? quotient(op, {-a.high, -a.low}, negated) : Interval{};
  }
  // A defined division has no zero divisor.
  const Bound smallest = algebra_.max(b.low, 1);
  const Bound high = algebra_.floor_div(algebra_.max(a.high, 0), smallest);
  if (algebra_.at_most(0, a.low)) {
    const Bound low = algebra_.at_most(1, b.high) ? algebra_.floor_div(a.low, b.high) : Bound();
    return {algebra_.at_most(0, low) ? low : Bound(0), high};
  }
  const Bound low = algebra_.min(a.low, 0);
  return {op == Op::Div ? -algebra_.floor_div(-low, smallest) : algebra_.floor_div(low, smallest), high};
}

Interval Intervals::remainder(Op op, const Interval& a, const Interval& b) {
  const bool positive_divisor = algebra_.at_most(0, b.low);
  const Bound largest = (positive_divisor ? b.high : algebra_.max(b.high, -b.low)) - 1;
  const bool natural_dividend = algebra_.at_most(0, a.low);
  const bool natural = op == Op::Mod ? natural_dividend : positive_divisor;
  const Interval by_divisor{natural ? Bound(0) : -largest, largest};
  return natural && natural_dividend ? intersect(by_divisor, {0, a.high}) : by_divisor;
}

bool Intervals::lies_in(const Interval& outer, const Interval& inner) const {
  return (!outer.low.known() || algebra_.at_most(outer.low, inner.low)) &&
         (!outer.high.known() || algebra_.at_most(inner.high, outer.high));
}

/// The range of a wide type is too large to say anything about a buffer, so this looks only at its sign.
Interval Intervals::wrapped(Type type, const Interval& exact) const {
  const Interval whole = range_of(type, 16);
  return lies_in(whole, exact) ? exact : whole;
}

Interval Intervals::intersect(const Interval& a, const Interval& b) {
  const auto first_known = [](const Bound& x, const Bound& y, const Bound& z) {
    if (x.known()) return x;
    return y.known() ? y : z;
  };
  // A single point, such as a parameter, stays itself: nothing tighter can be said of it.
  if ((a.high - a.low).constant() == 0) return a;
  return {first_known(algebra_.max(a.low, b.low), a.low, b.low),
          first_known(algebra_.min(a.high, b.high), a.high, b.high)};
}

}  // namespace tc
