#include <tc/egraph/scope/expr_simplifier.h>

#include <algorithm>
#include <utility>

#include <tc/egraph/scope/call_order.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

/// Each link of a long `and` has all earlier ones as its guard, which would take quadratic time to assume.
constexpr std::uint32_t kDeepestGuard = 100;

/// Each part of a vector is tried by itself, in case the whole gains nothing. Unlimited, that would take quadratic
/// time.
constexpr std::uint32_t kDeepestPart = 16;

/// The operations that differ from lane to lane.
std::ptrdiff_t count_vector_operations(Expr e) {
  return std::ranges::count_if(parts_of(e),
                               [](Expr part) { return (is_broadcast(part) ? part[0] : part).has_opaque(); });
}

std::ptrdiff_t count_vector_floors(Expr e) {
  return std::ranges::count_if(parts_of(e), [](Expr part) { return part.has_opaque() && is_floor(part.op()); });
}

/// A fact that says only that `e` is defined.
Fact evaluation_of(Context& context, Expr e) {
  return {context.binary(Op::Or, context.binary(Op::Eq, e, e), context.boolean(true))};
}

}  // namespace

/// CINN's LLVM back end evaluates an operand whatever its guard says.
bool ExprSimplifier::may_rely_on_guard(Expr operand) {
  if (!engine_.options().portable) return true;
  engine_.charge(operand.depth());
  return !may_need_guard(operand);
}

/// Calls `change(operand, index)` for each operand, in the scope of its guard.
template <class Change>
Expr ExprSimplifier::map_operands(Expr e, Change change) {
  std::vector<Expr> operands(e.operands().begin(), e.operands().end());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Scope::Nested nested(scope_);
    // An unknown call in the guarded operand may change what the guard read.
    const bool uses_guard = is_guarded(e, i) && !e[i].operands().empty() && operands[0].depth() <= kDeepestGuard &&
                            !(e[i].has_extern() && operands[0].has_load()) && may_rely_on_guard(e[i]);
    if (uses_guard) {
      engine_.charge(operands[0].depth());
      scope_.assume({operands[0], guard_truth(e, i)});
    }
    const bool skipped_lanes =
        std::exchange(may_skip_lanes_, may_skip_lanes_ || (is_guarded(e, i) && e[0].has_opaque()));
    const Expr changed = change(e[i], i);
    may_skip_lanes_ = skipped_lanes;
    if (!uses_guard || may_rely_on_guard(changed)) operands[i] = changed;
  }
  return std::equal(operands.begin(), operands.end(), e.operands().begin()) ? e : context_.with_operands(e, operands);
}

Expr ExprSimplifier::simplify_operands(Expr e) {
  const bool takes_places = is_foreign(e.op()) && !e.is_pure_call();
  return map_operands(e, [&](Expr operand, std::size_t) {
    if (takes_places && (operand.op() == Op::Load || is_vector_load(operand))) return simplify_operands(operand);
    return simplify(operand, e.op() == Op::Load ? Width::Any : Width::Same);
  });
}

Expr ExprSimplifier::rewrite(Expr e, Width width) {
  if (e.operands().empty()) return e;
  const std::vector<Fact>& facts = scope_.facts_about(e);
  return tracer_ == nullptr ? engine_.rewrite(e, facts, width) : tracer_->rewrite(engine_, e, facts, width);
}

Expr ExprSimplifier::rewrite_under_guards(Expr e) {
  if (!e.has_lazy() || engine_.work() > guarded_work_limit_) return e;
  return map_operands(e, [&](Expr operand, std::size_t i) {
    if (is_guarded(e, i) && engine_.work() <= guarded_work_limit_) operand = rewrite(operand, Width::Same);
    return rewrite_under_guards(operand);
  });
}

Expr ExprSimplifier::rewrite_around_calls(Expr e, Width width) {
  if (!CallOrder::is_open(e)) return e;
  const Scope::Nested nested(scope_);
  CallOrder order(context_, scope_, sealed_);
  const Expr hidden = order.hide(e);
  const std::size_t explained = tracer_ != nullptr ? tracer_->mark() : 0;
  const Expr plain = simplify(hidden, width);
  if (plain == hidden) return e;
  if (const Expr restored = order.restore(plain, engine_.options().portable)) return restored;
  if (tracer_ != nullptr) tracer_->take_back(explained);
  sealed_.insert(e);
  return e;
}

/// A result may have forms that saturation never saw, and its own operations are known not to overflow. So it is
/// simplified again until that gains nothing, which is also why a caller's second run finds nothing to do.
Expr ExprSimplifier::simplify(Expr e, Width width) {
  if (!e.has_extern() && vectors_.count(e) > 0) return simplify_vector(e);
  if (has_events(e)) return rewrite_around_calls(simplify_operands(e), width);
  const int most_repeats = engine_.options().effort == Effort::Fast ? 1 : kMostRepeats;
  for (int repeat = 0; repeat < most_repeats && !e.operands().empty(); ++repeat) {
    const Expr simple = simplify_once(e, width);
    if (std::exchange(e, simple) == simple) break;
  }
  return e;
}

Expr ExprSimplifier::simplify_once(Expr e, Width width) {
  const std::int64_t work_before = engine_.work();
  const Expr plain = rewrite(e, width);
  if (!plain.has_lazy()) return plain;

  const Cost cost = engine_.cost(plain);
  constexpr std::int64_t kLeastAllowance = 3000;
  guarded_work_limit_ = engine_.work() + kLeastAllowance + (3 * (engine_.work() - work_before));
  const std::size_t explained = tracer_ != nullptr ? tracer_->mark() : 0;
  const Expr guarded = rewrite_under_guards(plain);
  if (guarded == plain) return plain;
  const Expr again = rewrite(guarded, width);
  if (engine_.cost(again).improves_on(cost)) return again;
  if (tracer_ != nullptr) tracer_->take_back(explained);
  return plain;
}

Expr ExprSimplifier::simplify_vector(Expr e) {
  const bool is_part = std::exchange(is_in_vector_, true);
  for (int repeat = 0; repeat < kMostRepeats; ++repeat) {
    e = simplify_operands(e);
    if (is_part && e.depth() > kDeepestPart) break;
    const Expr simple = rewrite_lanes(e);
    if (std::exchange(e, simple) == simple) break;
  }
  is_in_vector_ = is_part;
  return e;
}

/// A vector is simplified as the scalar in its lane, so that every rule applies, and is then written as a vector again.
///
///   Ramp(i * 4, 1, 4) / Broadcast(4, 4)     is (i * 4 + lane) / 4 with 0 <= lane < 4, which is i: Broadcast(i, 4)
Expr ExprSimplifier::rewrite_lanes(Expr e) {
  // Not `vectors_`, which would offer the parts of other vectors to this one.
  Vectors vectors(context_);
  const int count = vectors.count(e);
  const Expr lane = context_.var("lane#", Type::Int32);
  const Expr scalar = vectors.at(e, lane);
  if (!scalar) return e;

  const Scope::Nested nested(scope_);
  scope_.declare(lane.text(), scope_.level());
  scope_.assume({context_.binary(Op::Ge, lane, context_.integer(Type::Int32, 0))});
  scope_.assume({context_.binary(Op::Lt, lane, context_.integer(Type::Int32, count))});
  const std::size_t explained = tracer_ != nullptr ? tracer_->mark() : 0;
  const Expr simple = simplify(scalar, Width::Same);

  // A ramp regroups its sum, so it may overflow where the lane does not. The outer lanes often show that it cannot.
  std::vector<Expr> defined = {scalar, simple};
  if (!may_skip_lanes_) defined.insert(defined.end(), {vectors.at(e, 0), vectors.at(e, count - 1)});
  const Expr result = vectors.vector_of(simple, lane, count, [&](Expr part, Expr base, Expr stride) {
    const Expr made = ramp(context_, simplify(base, Width::Same), simplify(stride, Width::Same), count);
    const Expr regrouped = vectors.at(made, lane);
    std::vector<Fact> facts = scope_.facts_about(part);
    for (const Expr known : defined) facts.push_back(evaluation_of(context_, known));
    return engine_.is_safe(regrouped, facts) ? made : Expr();
  });

  // A ramp's lane has a product that the ramp gets for nothing, so each operation on vectors counts for more than one.
  const int weight = engine_.model().operation(Op::Mul, Type::Int32) + 1;
  const auto cost = [&](Expr vector) {
    return engine_.cost(vectors.at(vector, lane)).plain + (weight * count_vector_operations(vector));
  };
  // CINN has no way to write the floor of a vector.
  if (result && vectors.at(result, lane) && cost(result) < cost(e) &&
      (!engine_.options().portable || count_vector_floors(result) <= count_vector_floors(e))) {
    return result;
  }
  if (tracer_ != nullptr) tracer_->take_back(explained);
  return e;
}

}  // namespace tc::egraph
