// Follows what an optimization makes of loops and branches, where statements no longer pair one to one.
//
// The origins of the statements say which change to expect: a loop cut into ranges, split in two, shifted or versioned,
// branches merged, or something removed. They are only a hint. Each change is then proved from the two programs alone.
//
// Invariant: the new loops make just the trips of the old one, in its order. So the bodies can be compared as usual,
// with the old counter standing for a term over the new ones.
//
//   for (k, 0, 4 * n) S(k)   =>   for (i, 0, n) for (j, 0, 4) S'(i, j)
//   proved: for 0 <= j < 4, i * 4 + j lies in the old range just where i lies in the new one
//   compared: S(i * 4 + j) with S'(i, j)
#include <algorithm>
#include <array>

#include <tc/ir/smt/verify/comparison.h>
#include <tc/ir/transform/conditions.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

using Kind = Fact::Kind;

/// Whether a statement of `block`, at any depth, has `origin`.
bool holds(const Block& block, std::uint32_t origin) {
  return any_statement(block, [&](const Stmt& stmt) { return stmt.origin == origin; });
}

bool is_zero(Expr e) { return e.op() == Op::Literal && e.value().bits == 0; }

/// A loop may lose a promise about its trips, but gain none.
bool may_become(const For& before, const For& after) {
  if (before.kind == LoopKind::ThreadBind || before.var.type() != after.var.type() || !is_index(before.var.type()))
    return false;
  return runs_in_order(after.kind) || (before.kind == after.kind && before.argument == after.argument);
}

}  // namespace

bool Comparison::follow_reshaping(Cursor& before, Cursor& after) {
  const Stmt* first = before.peek();
  const Stmt* second = after.peek();
  // A new let comes before the statement that it serves.
  if (second != nullptr && second->origin == 0) return skip_in_second(before, after);
  if (first == nullptr || second == nullptr || first->origin != second->origin) return false;

  Cursor rest = after;
  std::vector<const Stmt*> pieces;
  for (; rest.peek_as<For>() != nullptr && rest.peek()->origin == first->origin; rest.advance())
    pieces.push_back(rest.peek());
  const For* loop = first->as<For>();
  const std::vector<Stmt>* body = pieces.size() == 1 ? &second->as<For>()->body.stmts : nullptr;
  if (loop != nullptr && pieces.size() > 1) {
    check_range_split(*loop, pieces);
  } else if (loop != nullptr && body != nullptr && body->size() == 1 && body->front().origin == first->origin &&
             body->front().as<For>() != nullptr) {
    check_fused_split(*loop, *second->as<For>(), *body->front().as<For>());
  } else if (loop != nullptr && body != nullptr && is_shifted(*loop, *second->as<For>())) {
    check_shifted(*loop, *second->as<For>());
  } else if (loop != nullptr && second->as<If>() != nullptr) {
    check_versions(*first, *second->as<If>());
  } else if (first->as<If>() == nullptr || second->as<If>() == nullptr ||
             !check_merged(*first->as<If>(), *second->as<If>())) {
    return false;
  }
  before.advance();
  for (std::size_t i = 0; i < std::max<std::size_t>(pieces.size(), 1); ++i) after.advance();
  return true;
}

std::pair<Expr, Expr> Comparison::evaluate_bounds(const For& loop) {
  const auto evaluate = [&](Expr bound) {
    if (has_events(bound)) shared_.diverge();
    const Expr term = shared_.first.lower(converted(context_, bound, loop.var.type()), shared_.memory);
    shared_.facts.add({Kind::Evaluated, term});
    return term;
  };
  return {evaluate(loop.begin), evaluate(loop.end)};
}

void Comparison::assume_between(Expr begin, Expr value, Expr end) {
  shared_.facts.add({Kind::Given, is_between(context_, begin, value, end)});
}

/// Each piece starts where the last one ended, and none runs backward or outside the range.
void Comparison::check_range_split(const For& before, const std::vector<const Stmt*>& pieces) {
  const auto [begin, end] = evaluate_bounds(before);
  const Expr runs = context_.binary(Op::Lt, begin, end);
  Expr tiles = context_.boolean(true);
  Expr reached = begin;
  std::vector<std::pair<Expr, Expr>> ranges;
  for (const Stmt* stmt : pieces) {
    const For& piece = *stmt->as<For>();
    if (!may_become(before, piece) || piece.begin.has_load() || piece.end.has_load()) shared_.diverge();
    const Expr from = shared_.require_defined(converted(context_, piece.begin, piece.var.type()));
    const Expr to = shared_.require_defined(converted(context_, piece.end, piece.var.type()));
    const Expr follows =
        context_.binary(Op::And, context_.binary(Op::Eq, from, reached), context_.binary(Op::Le, from, to));
    tiles = context_.binary(Op::And, tiles, context_.select(runs, follows, context_.binary(Op::Le, to, from)));
    ranges.emplace_back(from, reached = to);
  }
  const Expr ends = context_.select(runs, context_.binary(Op::Eq, reached, end), context_.boolean(true));
  shared_.require(context_.binary(Op::And, tiles, ends), "the pieces of a split loop do not make up its range");

  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const For& piece = *pieces[i]->as<For>();
    const Facts::Nested nested(shared_.facts);
    assume_between(ranges[i].first, share_variable(before.var, piece.var), ranges[i].second);
    compare_trips(before, piece.body.stmts);
  }
}

/// `outer * radix + inner`, with `inner` below the radix, runs in order. Counted from the old start, it must give just
/// the values of the old loop.
void Comparison::check_fused_split(const For& before, const For& outer, const For& inner) {
  if (!may_become(before, outer) || !may_become(before, inner) || inner.end.has_load() || inner.begin.has_load()) {
    shared_.diverge();
  }
  const auto [begin, end] = evaluate_bounds(before);
  const Type type = before.var.type();
  const auto bound = [&](Expr e) { return shared_.require_defined(converted(context_, e, type)); };
  const Expr outer_begin = bound(outer.begin);
  const Expr outer_end = bound(outer.end);
  const Expr zero = context_.integer(type, 0);

  const auto uses_outer = [&](Expr e) { return std::ranges::count(parts_of(e), outer.var) > 0; };
  const Expr written_radix = inner.end.op() == Op::Min && uses_outer(inner.end) ? inner.end[0] : inner.end;
  if (uses_outer(written_radix) || has_events(inner.end) || has_events(inner.begin)) shared_.diverge();
  const Expr radix = shared_.second.lower(written_radix, shared_.memory);
  Expr value = context_.binary(Op::Add, context_.binary(Op::Mul, outer.var, radix), inner.var);
  if (is_zero(outer.begin) && !is_zero(before.begin)) value = context_.binary(Op::Add, begin, value);
  {
    const Facts::Nested nested(shared_.facts);
    shared_.facts.add({Kind::Given, context_.binary(Op::Lt, begin, end)});
    shared_.require(context_.binary(Op::Gt, radix, zero), "a loop is split at a size that is not positive");
    shared_.facts.add({Kind::Given, context_.binary(Op::Gt, radix, zero)});
    assume_between(zero, inner.var, radix);
    assume_between(begin, value, end);
    const auto term = [&](Expr e) { return shared_.second.lower(converted(context_, e, type), shared_.memory); };

    shared_.require(context_.binary(Op::And, is_between(context_, outer_begin, outer.var, outer_end),
                                    is_between(context_, term(inner.begin), inner.var, term(inner.end))),
                    "a split loop leaves out a trip");
  }
  const Facts::Nested nested(shared_.facts);
  assume_between(outer_begin, outer.var, outer_end);
  const Expr inner_begin = bound(inner.begin);
  assume_between(inner_begin, inner.var, bound(inner.end));
  const Expr is_trip =
      context_.binary(Op::And, is_between(context_, zero, inner.var, radix), is_between(context_, begin, value, end));
  shared_.require(is_trip, "a split loop makes a trip too many");
  shared_.facts.add({Kind::Given, is_trip});
  shared_.check({.after = value, .second = value});
  shared_.first.bind(before.var, value);
  compare_trips(before, inner.body.stmts);
}

/// A start that was only simplified to 0 is no shift.
bool Comparison::is_shifted(const For& before, const For& after) {
  const auto is_plain = [](Expr e) { return !e.has_load() && !has_events(e); };
  if (is_zero(before.begin) || !is_zero(after.begin) || after.end.op() != Op::Sub || !may_become(before, after))
    return false;
  if (!is_plain(before.begin) || !is_plain(before.end) || !is_plain(after.end)) return false;
  const Type type = before.var.type();
  return !shared_.proves(shared_.first.lower(converted(context_, before.begin, type), shared_.memory),
                         context_.integer(type, 0));
}

/// The loop makes as many trips from 0, and each does what the one that far from the old start did.
void Comparison::check_shifted(const For& before, const For& after) {
  const auto [begin, end] = evaluate_bounds(before);
  const Type type = before.var.type();
  const Expr length = shared_.require_defined(converted(context_, after.end, type));
  shared_.require(context_.binary(Op::Eq, length, context_.binary(Op::Sub, end, begin)),
                  "a shifted loop has another length");
  const Facts::Nested nested(shared_.facts);
  const Expr var = share_variable(before.var, after.var);
  assume_between(context_.integer(type, 0), var, length);
  shared_.first.bind(before.var, context_.binary(Op::Add, var, begin));
  compare_trips(before, after.body.stmts);
}

/// A loop has become a choice between two forms of it.
void Comparison::check_versions(const Stmt& before, const If& choice) {
  evaluate_bounds(*before.as<For>());
  const Expr condition = shared_.require_defined(converted(context_, choice.condition, Type::Bool));
  const Memory entry = shared_.memory;
  for (const bool truth : {true, false}) {
    const Facts::Nested nested(shared_.facts);
    shared_.facts.add({Kind::Given, having_truth(context_, condition, truth)});
    compare({&before, 1}, truth ? choice.then.stmts : choice.otherwise->stmts);
    shared_.memory = entry;
  }
  apply_effects(before.as<For>()->body);
}

/// Returns false if `after` has absorbed no branch.
bool Comparison::check_merged(const If& before, const If& after) {
  if (has_else(before) || has_else(after) || after.then.stmts.empty() || has_events(before.condition)) return false;
  If merged{before.condition, {}, Block()};
  const Block* body = &before.then;
  while (body->stmts.size() == 1 && body->stmts.front().origin != after.then.stmts.front().origin) {
    const If* inner = body->stmts.front().as<If>();
    if (inner == nullptr || has_else(*inner) || has_events(inner->condition)) break;
    if (!holds(inner->then, after.then.stmts.front().origin)) break;
    merged.condition = context_.binary(Op::And, merged.condition, inner->condition);
    body = &inner->then;
  }
  if (body == &before.then) return false;
  merged.then = *body;
  compare(merged, after);
  return true;
}

void Comparison::follow_removal(Cursor& before, const Cursor& after) {
  const Stmt* stmt = before.peek();
  if (stmt == nullptr) shared_.diverge();
  const std::uint32_t next = after.peek() != nullptr ? after.peek()->origin : 0;
  before.advance();
  if (const If* branch = stmt->as<If>()) {
    follow_removed_branch(*branch, next, before);
  } else if (const For* loop = stmt->as<For>()) {
    follow_removed_loop(*loop, next, before);
  } else if (stmt->as<Allocate>() == nullptr) {
    shared_.diverge();
  }
}

/// `next` is the origin of the second program's next statement.
void Comparison::follow_removed_branch(const If& branch, std::uint32_t next, Cursor& before) {
  if (has_events(branch.condition)) shared_.diverge();
  const Expr truth = converted(context_, shared_.first.lower(branch.condition, shared_.memory), Type::Bool);
  shared_.facts.add({Kind::Evaluated, truth});
  const std::array arms = {std::pair(truth, &branch.then),
                           std::pair(context_.unary(Op::Not, truth), &*branch.otherwise)};
  for (const auto& [is_taken, arm] : arms) {
    if (next == 0 || !holds(*arm, next)) continue;
    shared_.require(is_taken, "a branch that may not run has lost its condition");
    shared_.facts.add({Kind::Given, is_taken});
    before.enter(arm->stmts);
    return;
  }
  for (const auto& [is_taken, arm] : arms) {
    const Facts::Nested nested(shared_.facts);
    shared_.facts.add({Kind::Given, is_taken});
    check_idle(arm->stmts);
  }
}

void Comparison::follow_removed_loop(const For& loop, std::uint32_t next, Cursor& before) {
  if (loop.kind == LoopKind::ThreadBind) shared_.diverge();
  const auto [begin, end] = evaluate_bounds(loop);
  if (next != 0 && holds(loop.body, next)) {
    const Expr trips = context_.binary(Op::Sub, converted(context_, end, Type::Int64), begin);
    shared_.require(context_.binary(Op::Eq, trips, context_.integer(Type::Int64, 1)),
                    "a loop of several trips, or none, runs once");
    shared_.first.bind(loop.var, begin);
    before.enter(loop.body.stmts);
    return;
  }
  const Facts::Nested nested(shared_.facts);
  shared_.first.bind(loop.var, loop.var);
  assume_between(begin, loop.var, end);
  // It is gone only if it writes nothing, so each trip sees the memory as it is.
  check_idle(loop.body.stmts);
}

/// Statements that are gone must have had no effect, or never have been reached.
void Comparison::check_idle(const std::vector<Stmt>& stmts) {
  const Facts::Nested nested(shared_.facts);
  const Cursor nothing({});
  for (Cursor rest(stmts); rest.peek() != nullptr;) {
    const Stmt& stmt = *rest.peek();
    bool has_calls = false;
    for_each_expr(stmt, [&](Expr e) { has_calls |= has_events(e); });
    const For* loop = stmt.as<For>();
    if (skip_in_first(rest, nothing)) continue;
    if (stmt.as<Allocate>() != nullptr && !has_calls) {
      rest.advance();
    } else if (!has_calls && (stmt.as<If>() != nullptr || (loop != nullptr && loop->kind != LoopKind::ThreadBind))) {
      follow_removal(rest, nothing);
    } else {
      shared_.location = stmt.location;
      shared_.require(context_.boolean(false), "a statement that runs is gone");
      return;
    }
  }
}

}  // namespace tc::smt
