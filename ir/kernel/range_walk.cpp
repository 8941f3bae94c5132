#include <tc/ir/kernel/range_walk.h>

#include <algorithm>
#include <string>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

/// A longer definition is known only by its range, so that a chain of lets cannot nest without end.
constexpr std::uint32_t kMaxInlinedDepth = 32;

}  // namespace

RangeWalk::RangeWalk(Context& context, const Kernel& kernel) : RangeWalk(context, kernel, {}) {
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.shape || !is_integer(parameter.type)) continue;
    std::optional<std::int64_t> least;
    if (is_unsigned(parameter.type) || parameter.is_implicit_size) least = 0;
    add_parameter(context.var(parameter.name, parameter.type), least);
  }
}

Bound RangeWalk::add_parameter(Expr var, std::optional<std::int64_t> least) {
  Bound itself = algebra().atom(var, least);
  intervals_.narrow(var, {itself, itself});
  return itself;
}

void RangeWalk::run(Visitor visitor) {
  visitor_ = std::move(visitor);
  intervals_.in_scope([&] { read(kernel_.body.stmts); });
}

Expr RangeWalk::over_parameters(Expr expr) {
  const Expr closed = close(expr);
  return closed.has_load() || varying_.contains(closed) ? Expr() : closed;
}

std::vector<std::pair<std::size_t, Interval>> RangeWalk::thread_ranges() {
  std::vector<std::pair<std::size_t, Interval>> ranges;
  ranges.reserve(bound_loops_.size());
  for (const auto& [axis, index] : bound_loops_) ranges.emplace_back(axis, intervals_.of(index));
  return ranges;
}

Expr RangeWalk::close(Expr expr) {
  if (expr.op() == Op::Var) {
    const Expr* meaning = variable(expr.text());
    return meaning != nullptr ? *meaning : expr;
  }
  if (const auto found = closed_.find(expr); found != closed_.end()) return found->second;
  std::vector<Expr> operands;
  for (const Expr operand : expr.operands()) operands.push_back(close(operand));
  const Expr closed = context_.with_operands(expr, operands);
  if (std::ranges::any_of(operands, [&](Expr operand) { return varying_.contains(operand); })) varying_.insert(closed);
  return closed_[expr] = closed;
}

Expr RangeWalk::fresh(Type type, const Interval& interval) {
  const Expr var = context_.var("#" + std::to_string(fresh_count_++), type);
  varying_.insert(var);
  intervals_.narrow(var, interval);
  return var;
}

Expr RangeWalk::definition(Expr var, Expr value) {
  if (!value) return fresh(var.type(), {});
  const Expr closed = close(value.type() == var.type() ? value : context_.cast(var.type(), value));
  const bool is_inlined = !closed.has_load() && !has_events(closed) && closed.depth() <= kMaxInlinedDepth;
  return is_inlined ? closed : fresh(var.type(), intervals_.of(closed));
}

Interval RangeWalk::values_of(const For& loop) {
  const auto bound = [&](Expr e) {
    return intervals_.sees_wrapping() ? intervals_.as(loop.var.type(), close(e)) : range(e);
  };
  return {bound(loop.begin).low, bound(loop.end).high - 1};
}

Interval RangeWalk::values_of(const PolyFor& loop) {
  // A step may wrap the variable around.
  if (intervals_.sees_wrapping()) return {};
  const Interval begin = range(loop.begin);
  const Interval step = range(substitute(context_, loop.step, {{loop.var, fresh(loop.var.type(), {})}}));
  return {algebra().at_most(0, step.low) ? begin.low : Bound(), algebra().at_most(step.high, 0) ? begin.high : Bound()};
}

Expr RangeWalk::meaning_of(Expr& var, Expr value, Stmt& stmt) {
  Expr meaning;
  if (const auto* loop = stmt.as<For>()) meaning = fresh(var.type(), values_of(*loop));
  if (const auto* loop = stmt.as<PolyFor>()) meaning = fresh(var.type(), values_of(*loop));
  if (!meaning) meaning = definition(var, value);
  closed_.clear();
  return meaning;
}

void RangeWalk::visit(Stmt& stmt) {
  visitor_.statement(stmt);
  NameWalk::visit(stmt);
  if (const auto* fact = stmt.as<Assume>()) intervals_.assume(close(fact->condition), true);
  closed_.clear();
}

void RangeWalk::use(Expr& e, Stmt& stmt) {
  std::unordered_set<Expr> seen;
  const auto* loop = stmt.as<PolyFor>();
  if (loop == nullptr || &e != &loop->step) return visit_uses(e, stmt, seen);
  under_guard(loop->condition, true, [&] { visit_uses(e, stmt, seen); });
}

void RangeWalk::enter(Block& block, Stmt& stmt) {
  const std::size_t outer_loops = bound_loops_.size();
  intervals_.in_scope([&] {
    if (const auto* loop = stmt.as<For>()) {
      const Interval trips = range(loop->var);
      algebra().assume_positive(trips.high - trips.low + 1);
      if (const std::optional<std::size_t> axis = bound_axis(*loop)) bound_loops_.emplace_back(*axis, close(loop->var));
    }
    if (const auto* loop = stmt.as<PolyFor>()) intervals_.assume(close(loop->condition), true);
    if (const auto* branch = stmt.as<If>()) {
      intervals_.assume(close(branch->condition), &block == &branch->then);
      if (&block == &branch->then) visitor_.guarded(*branch);
    }
    NameWalk::enter(block, stmt);
  });
  bound_loops_.resize(outer_loops);
}

void RangeWalk::under_guard(Expr condition, bool truth, const std::function<void()>& work) {
  intervals_.in_scope([&] {
    intervals_.assume(close(condition), truth);
    work();
  });
}

void RangeWalk::visit_uses(Expr expr, const Stmt& stmt, std::unordered_set<Expr>& seen) {
  if (!seen.insert(expr).second) return;
  if (expr.op() == Op::Var || expr.op() == Op::Load) visitor_.use(expr, stmt);
  for (std::size_t i = 0; i < expr.operands().size(); ++i) {
    if (!is_guarded(expr, i) || open_guards_ == kMostOpenGuards || expr[0].depth() > kDeepestGuard) {
      visit_uses(expr[i], stmt, seen);
      continue;
    }
    std::unordered_set<Expr> seen_under_guard;
    ++open_guards_;
    under_guard(expr[0], guard_truth(expr, i), [&] { visit_uses(expr[i], stmt, seen_under_guard); });
    --open_guards_;
  }
}

}  // namespace tc
