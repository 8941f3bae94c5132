#include <tc/ir/kernel/range_walk.h>

#include <algorithm>
#include <string>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/walk.h>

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
  walk(kernel_.body);
}

Expr RangeWalk::over_parameters(Expr expr) {
  const Expr closed = close(expr);
  return closed.has_load() || varying_.contains(closed) ? Expr() : closed;
}

bool RangeWalk::is_free(Expr use) const {
  return use.op() == Op::Load ? locals_.find(use.text()) == nullptr : variables_.find(use.text()) == nullptr;
}

const Allocate* RangeWalk::local_of(Expr load) const {
  const Allocate* const* local = locals_.find(load.text());
  return local != nullptr ? *local : nullptr;
}

std::vector<std::pair<std::size_t, Interval>> RangeWalk::thread_ranges() {
  std::vector<std::pair<std::size_t, Interval>> ranges;
  ranges.reserve(bound_loops_.size());
  for (const auto& [axis, index] : bound_loops_) ranges.emplace_back(axis, intervals_.of(index));
  return ranges;
}

Expr RangeWalk::close(Expr expr) {
  if (expr.op() == Op::Var) {
    const Expr* meaning = variables_.find(expr.text());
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

void RangeWalk::declare(Expr var, Expr meaning) {
  variables_.add(var.text(), meaning);
  closed_.clear();
}

void RangeWalk::walk(const Block& block) {
  const auto walk_all = [&] {
    for (const Stmt& stmt : block.stmts) walk(stmt);
  };
  intervals_.in_scope([&] { locals_.in_scope([&] { variables_.in_scope(walk_all); }); });
  closed_.clear();
}

void RangeWalk::walk(const Stmt& stmt) {
  visitor_.statement(stmt);
  if (stmt.as<PolyFor>() == nullptr) {
    std::unordered_set<Expr> seen;
    for_each_expr(stmt, [&](Expr expr) { visit_uses(expr, stmt, seen); });
  }
  if (const auto* let = stmt.as<Let>()) return declare(let->var, definition(let->var, let->value));
  if (const auto* local = stmt.as<Allocate>()) return locals_.add(local->buffer.name, local);
  if (const auto* fact = stmt.as<Assume>()) return intervals_.assume(close(fact->condition), true);
  const auto enter_node = [&] {
    if (const auto* block = stmt.as<Block>()) walk(*block);
    if (const auto* loop = stmt.as<For>()) enter(*loop);
    if (const auto* loop = stmt.as<PolyFor>()) enter(*loop, stmt);
    if (const auto* branch = stmt.as<If>()) enter(*branch);
    if (const auto* block = stmt.as<ScheduleBlock>()) enter(*block);
  };
  intervals_.in_scope([&] { variables_.in_scope(enter_node); });
  closed_.clear();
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

void RangeWalk::enter(const For& loop) {
  const auto bound = [&](Expr e) {
    return intervals_.sees_wrapping() ? intervals_.as(loop.var.type(), close(e)) : range(e);
  };
  const Interval trips{bound(loop.begin).low, bound(loop.end).high - 1};
  algebra().assume_positive(trips.high - trips.low + 1);
  const Expr counter = fresh(loop.var.type(), trips);
  declare(loop.var, counter);
  const std::optional<std::size_t> axis = loop.kind == LoopKind::ThreadBind ? axis_named(loop.argument) : std::nullopt;
  if (axis) bound_loops_.emplace_back(*axis, counter);
  walk(loop.body);
  if (axis) bound_loops_.pop_back();
}

void RangeWalk::enter(const PolyFor& loop, const Stmt& stmt) {
  const auto visit = [&](Expr expr) {
    std::unordered_set<Expr> seen;
    visit_uses(expr, stmt, seen);
  };
  visit(loop.begin);
  const Interval begin = range(loop.begin);
  const Expr counter = fresh(loop.var.type(), {});
  declare(loop.var, counter);
  const Interval step = range(loop.step);
  // A step may wrap the variable around.
  if (!intervals_.sees_wrapping()) {
    intervals_.narrow(counter, {algebra().at_most(0, step.low) ? begin.low : Bound(),
                                algebra().at_most(step.high, 0) ? begin.high : Bound()});
  }
  visit(loop.condition);
  under_guard(loop.condition, true, [&] {
    walk(loop.body);
    visit(loop.step);
  });
}

void RangeWalk::enter(const If& branch) {
  under_guard(branch.condition, true, [&] {
    visitor_.guarded(branch);
    walk(branch.then);
  });
  if (!branch.otherwise) return;
  const Block& otherwise = *branch.otherwise;
  under_guard(branch.condition, false, [&] { walk(otherwise); });
}

void RangeWalk::enter(const ScheduleBlock& block) {
  std::vector<Expr> meanings;
  meanings.reserve(block.bindings.size());
  for (const Binding& binding : block.bindings) meanings.push_back(definition(binding.var, binding.value));
  for (std::size_t i = 0; i < meanings.size(); ++i) declare(block.bindings[i].var, meanings[i]);
  walk(block.body);
}

}  // namespace tc
