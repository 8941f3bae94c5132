// Reduces "the second program refines the first" to claims about expressions, by walking both in step.
//
// Statements are paired: by their origin between the steps of an optimization, and by their order and meaning between
// any two programs. The two expressions of a pair make a claim. A let or an assumption may stand on one side alone:
// a let is put into the terms that use it, and a new one must be shown to be defined. Loops are never unrolled. Their
// bodies are compared once, for any trip, with all that they may write made unknown on entry.
//
// Invariant: all stores and unknown calls so far were paired, so both programs see one memory here, and `shared_.facts`
// hold whenever the first gets here. Where no pairing keeps that true, the check ends in a divergence.
//
//   for (i, 0, n) { A[i] = (i * 2) / 2 }      the bounds are the same; known inside: 0 <= i < n
//   for (i, 0, n) { int32 t = i; A[t] = t }   `t` stands alone, and becomes `i`
//                                             claims: A[i] is A[i], and (i * 2) / 2 is i
#include <tc/ir/smt/verify/comparison.h>

#include <algorithm>
#include <set>

#include <tc/ir/conventions.h>
#include <tc/ir/kernel/kernel.h>
#include <tc/ir/smt/verify/definedness.h>
#include <tc/ir/smt/verify/lookahead.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

using Kind = Fact::Kind;

bool have_one_name(const Let& a, const Let& b) {
  return unmarked(a.var.text()) == unmarked(b.var.text()) && static_cast<bool>(a.value) == static_cast<bool>(b.value);
}

/// Whether one of the lets that come next has the name of `let`.
bool is_coming(const Let& let, Cursor cursor) {
  constexpr int kFarthest = 64;
  for (int i = 0; i < kFarthest && cursor.peek_as<Let>() != nullptr; ++i, cursor.advance()) {
    if (have_one_name(let, *cursor.peek_as<Let>())) return true;
  }
  return false;
}

/// Whether two branches may differ in their conditions because arms were swapped, or nested branches merged.
bool reshapes_branches(const If& a, const If& b) {
  const auto is_branch = [](const Stmt& stmt) { return stmt.as<If>() != nullptr; };
  return has_else(a) != has_else(b) || a.then.stmts.size() != b.then.stmts.size() ||
         std::ranges::count_if(a.then.stmts, is_branch) != std::ranges::count_if(b.then.stmts, is_branch);
}

/// The thread axes that `stmts` bind or read. The functions among them do not count.
std::set<std::string_view> axes_of(const std::vector<Stmt>& stmts) {
  std::set<std::string_view> axes;
  std::vector<Expr> roots;
  for (const Stmt& outer : stmts) {
    if (outer.as<FunctionDef>() != nullptr) continue;
    walk(outer, [&](const Stmt& stmt) {
      if (const For* loop = as_bound_loop(stmt)) axes.insert(loop->argument);
      for_each_expr(stmt, [&](Expr e) { roots.push_back(e); });
    });
  }
  for (const Expr part : parts_of(roots)) {
    if (part.op() == Op::Var && is_thread_index_name(part.text())) axes.insert(part.text());
  }
  return axes;
}

/// A barrier shows a thread what others wrote, and writes nothing itself.
std::vector<Stmt> without_barriers(std::vector<Stmt> stmts) {
  edit_all(stmts, [](Stmt& stmt) {
    if (is_barrier(stmt)) stmt.node = Block();
  });
  return stmts;
}

}  // namespace

// Two programs with the same stores can differ in their races only by their loads and their threads.
void Comparison::compare_units(const std::vector<Stmt>& before, const std::vector<Stmt>& after) {
  const std::set<std::string_view> axes = axes_of(before);
  const Memory outer_rivals = std::exchange(shared_.rivals, Memory(shared_.buffers, shared_.givens.no_alias));
  const bool had_threads = std::exchange(has_threads_, !axes.empty());
  if (has_threads_) shared_.first.apply_effects(without_barriers(before), shared_.rivals);
  compare(before, after);
  if (!std::ranges::includes(axes, axes_of(after))) shared_.diverge();
  has_threads_ = had_threads;
  shared_.rivals = outer_rivals;
}

void Comparison::compare(std::span<const Stmt> before, std::span<const Stmt> after) {
  const Facts::Nested nested(shared_.facts);
  Cursor first(before);
  Cursor second(after);
  while (first.peek() != nullptr || second.peek() != nullptr) step(first, second);
}

void Comparison::step(Cursor& before, Cursor& after) {
  if (before.peek() != nullptr) shared_.location = before.peek()->location;
  if (pairing_ == Pairing::ByOrigin &&
      (follow_new_local(before, after) || follow_reordering(before, after) || follow_reshaping(before, after))) {
    return;
  }
  if (pairing_ == Pairing::BySchedule && follow_schedule(before, after)) return;
  if (!are_counterparts(before, after)) {
    // An assumption that looks new may come from the arm that replaced a branch.
    if (after.peek_as<Assume>() != nullptr && skip_branch(before, shared_.first, true)) return;
    if (skip_in_first(before, after) || skip_in_second(before, after)) return;
    if (pairing_ == Pairing::ByOrigin) {
      follow_removal(before, after);
      return;
    }
    if (skip_branch(before, shared_.first, true) || skip_branch(after, shared_.second, false)) return;
    // Two branches whose conditions are not proved equal are still each other's best match.
    if (before.peek_as<If>() == nullptr || after.peek_as<If>() == nullptr) shared_.diverge();
  }
  const Stmt& first = *before.peek();
  const Stmt& second = *after.peek();
  const Cursor rest = first.as<Let>() != nullptr ? before : Cursor({});
  before.advance();
  after.advance();
  std::visit(
      [&]<class Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, Let>) {
          compare(node, *second.as<Let>(), rest);
        } else if constexpr (requires { compare(node, node); }) {
          compare(node, *second.as<Node>());
        }
      },
      first.node);
}

bool Comparison::are_counterparts(const Cursor& before, const Cursor& after) {
  const Stmt* first = before.peek();
  const Stmt* second = after.peek();
  if (first == nullptr || second == nullptr || first->node.index() != second->node.index()) return false;
  if (pairing_ == Pairing::ByOrigin) return first->origin == second->origin;
  if (const auto* let = first->as<Let>(); let != nullptr && !have_one_name(*let, *second->as<Let>())) return false;
  if (const auto* assumption = first->as<Assume>()) return has_events(assumption->condition);
  const auto* branch = first->as<If>();
  if (branch == nullptr || has_events(branch->condition) || has_events(second->as<If>()->condition)) return true;
  const Pair pair = shared_.lower(branch->condition, second->as<If>()->condition, Type::Bool);
  return shared_.proves(pair.first, pair.second);
}

/// A long chain of lets would make ever larger terms, so now and then one stays a variable.
Expr Comparison::named(Expr var, Expr term) {
  constexpr std::uint32_t kDeepestTerm = 48;
  if (term.depth() <= kDeepestTerm) return term;
  const Expr name = context_.var(var.text(), term.type());
  shared_.facts.add({Kind::Names, name, term});
  return name;
}

bool Comparison::skip_in_first(Cursor& before, const Cursor& after) {
  const auto lower = [&](Expr e) { return shared_.first.lower(e, shared_.memory); };
  if (const auto* let = before.peek_as<Let>();
      let != nullptr && !has_events(let->value) && (pairing_ == Pairing::ByOrigin || !is_coming(*let, after))) {
    const Type type = term_type(let->var.type());
    const Expr term = let->value ? converted(context_, lower(let->value), type) : context_.var(let->var.text(), type);
    shared_.facts.add({Kind::Evaluated, term});
    shared_.first.bind(let->var, named(let->var, term));
  } else if (const auto* fact = before.peek_as<Assume>(); fact != nullptr && !has_events(fact->condition)) {
    shared_.facts.add({Kind::Holds, lower(fact->condition)});
  } else if (const auto* idle = before.peek_as<Evaluate>(); idle != nullptr && !has_events(idle->value)) {
    shared_.facts.add({Kind::Evaluated, lower(idle->value)});
  } else {
    return false;
  }
  before.advance();
  return true;
}

bool Comparison::skip_in_second(const Cursor& before, Cursor& after) {
  const auto lower = [&](Expr e) { return shared_.second.lower(e, shared_.memory); };
  if (const auto* let = after.peek_as<Let>(); let != nullptr && let->value && !has_events(let->value)) {
    const Expr term = converted(context_, lower(let->value), term_type(let->var.type()));
    check_new_let(*let, before, {.after = let->value, .second = term});
  } else if (const auto* fact = after.peek_as<Assume>(); fact != nullptr && !has_events(fact->condition)) {
    const Expr truth = context_.boolean(true);
    shared_.check({truth, fact->condition, truth, converted(context_, lower(fact->condition), Type::Bool)});
  } else {
    return false;
  }
  after.advance();
  return true;
}

void Comparison::check_new_let(const Let& let, const Cursor& before, const Pair& pair) {
  const auto judge = [&](EvaluatedBy who) {
    const Facts::Nested nested(shared_.facts);
    const std::vector<Expr> terms = certain_terms(context_, before, shared_.first, shared_.memory, who);
    // The facts prefer the newest, which had better be those that compute the same.
    for (const bool is_wanted : {false, true}) {
      for (const Expr term : terms) {
        if ((std::ranges::count(parts_of(term), pair.second) != 0) == is_wanted)
          shared_.facts.add({Kind::Evaluated, term});
      }
    }
    return shared_.judge({}, pair.second);
  };
  Judgement judgement = judge(EvaluatedBy::AnyThread);
  // A load that leaves a thread loop is made by more threads.
  if (judgement.verdict == Verdict::Proved && has_threads_ && may_race(pair.second) &&
      judge(EvaluatedBy::ThisThread).verdict != Verdict::Proved) {
    judgement = {};
  }
  shared_.record(judgement, pair);
  if (!shared_.givens.ignores_overflow) shared_.facts.add({Kind::Evaluated, pair.second});
  shared_.second.bind(let.var, named(let.var, pair.second));
}

bool Comparison::may_race(Expr term) const {
  return std::ranges::any_of(parts_of(term), [&](Expr part) {
    if (part.op() != Op::Load) return false;
    const std::string_view buffer = without_version(part.text());
    const auto declared = shared_.buffers.find(buffer);
    return shared_.rivals.has_changed(buffer) || (declared != shared_.buffers.end() && declared->second.is_local);
  });
}

/// Replaces a branch by the arm that it is proved to take.
bool Comparison::skip_branch(Cursor& cursor, Lowering& lowering, bool is_first) {
  const auto* branch = cursor.peek_as<If>();
  if (branch == nullptr || has_events(branch->condition)) return false;
  const Expr condition = converted(context_, lowering.lower(branch->condition, shared_.memory), Type::Bool);
  for (const bool truth : {true, false}) {
    const Expr constant = context_.boolean(truth);
    if (!(is_first ? shared_.proves(condition, constant) : shared_.proves(constant, condition))) continue;
    // The longest loop on an axis sets the number of threads, whether it runs or not.
    if (!is_first && std::ranges::any_of((truth ? *branch->otherwise : branch->then).stmts, binds_threads))
      return false;
    shared_.result.proved += condition == constant ? 0 : 1;
    shared_.facts.add({Kind::Evaluated, condition});
    cursor.advance();
    cursor.enter(truth ? branch->then.stmts : branch->otherwise->stmts);
    return true;
  }
  return false;
}

void Comparison::note(Kind kind, const Pair& pair) {
  shared_.facts.add({kind, pair.first});
  // Under `ignores_overflow` nothing has shown that the second is defined.
  if (pair.second != pair.first && !shared_.givens.ignores_overflow) shared_.facts.add({kind, pair.second});
}

/// The stores of both sides correspond, so one side's effects are the other's.
void Comparison::apply_effects(const Block& before) { shared_.first.apply_effects(before.stmts, shared_.memory); }

/// One variable for a counter of each side, whose values fit both types.
Expr Comparison::share_variable(Expr before, Expr after) {
  if (before.type() != after.type() && !(is_index(before.type()) && is_index(after.type()))) shared_.diverge();
  const Expr var = context_.var(before.text(), term_type(std::min(before.type(), after.type())));
  shared_.first.bind(before, var);
  shared_.second.bind(after, var);
  return var;
}

/// For the bound of a loop or the extent of a buffer.
Pair Comparison::check_size(Expr before, Expr after) {
  const Pair pair = shared_.lower(before, after);
  const Judgement judgement = shared_.judge(pair.first, pair.second);
  // Another compiler may count from elsewhere, leave out idle trips or pad a buffer, and still be right.
  if (judgement.verdict == Verdict::Refuted && pairing_ != Pairing::ByOrigin) shared_.diverge();
  shared_.record(judgement, pair);
  return pair;
}

void Comparison::compare(const For& before, const For& after) {
  const bool are_serial = runs_in_order(before.kind) && runs_in_order(after.kind);
  if (!are_serial && (before.kind != after.kind || before.argument != after.argument)) shared_.diverge();
  const auto check_bound = [&](Expr first, Expr second) {
    const Pair pair =
        check_size(converted(context_, first, before.var.type()), converted(context_, second, after.var.type()));
    note(Kind::Evaluated, pair);
    return pair.first;
  };
  const Expr begin = check_bound(before.begin, after.begin);
  const Expr end = check_bound(before.end, after.end);

  const Facts::Nested nested(shared_.facts);
  const Expr var = share_variable(before.var, after.var);
  shared_.facts.add({Kind::Given, context_.binary(Op::Ge, var, begin)});
  shared_.facts.add({Kind::Given, context_.binary(Op::Lt, var, end)});
  compare_trips(before, after.body.stmts);
}

void Comparison::compare_trips(const For& before, const std::vector<Stmt>& after) {
  const Memory outer_rivals = shared_.rivals;
  if (before.kind == LoopKind::Parallel) shared_.first.apply_effects(before.body.stmts, shared_.rivals);
  apply_effects(before.body);
  compare(before.body.stmts, after);
  apply_effects(before.body);
  shared_.rivals = outer_rivals;
}

void Comparison::compare(const PolyFor& before, const PolyFor& after) {
  if (before.parallel != after.parallel || before.var.type() != after.var.type()) shared_.diverge();
  const Type type = before.var.type();
  const Expr begin = shared_.check(shared_.lower(before.begin, after.begin, type)).first;
  const auto apply_trip = [&] {
    apply_effects(before.body);
    if (before.condition.has_extern() || before.step.has_extern()) shared_.memory.change_all();
  };
  const Facts::Nested nested(shared_.facts);
  const Expr var = share_variable(before.var, after.var);
  const bool only_rises = before.step.op() == Op::Literal && is_index(before.step.type()) && is_index(type) &&
                          before.step.type() <= type && before.step.value().as_int() >= 0;
  if (only_rises) shared_.facts.add({Kind::Given, context_.binary(Op::Ge, var, begin)});
  const Memory outer_rivals = shared_.rivals;
  if (before.parallel) shared_.first.apply_effects(before.body.stmts, shared_.rivals);
  apply_trip();
  note(Kind::Holds, shared_.check(shared_.lower(before.condition, after.condition, Type::Bool)));
  const Location location = shared_.location;
  compare(before.body.stmts, after.body.stmts);
  shared_.location = location;
  if (before.step.type() != after.step.type()) shared_.diverge();
  shared_.check(shared_.lower(before.step, after.step));
  apply_trip();
  shared_.rivals = outer_rivals;
}

void Comparison::compare(const If& before, const If& after) {
  const Pair pair = shared_.lower(before.condition, after.condition, Type::Bool);
  const Judgement judgement = shared_.judge(pair.first, pair.second);
  if (judgement.verdict == Verdict::Refuted && pairing_ != Pairing::ByOrigin) {
    if (reshapes_branches(before, after) || shared_.proves(context_.unary(Op::Not, pair.first), pair.second))
      shared_.diverge();
  }
  shared_.record(judgement, pair);
  note(Kind::Evaluated, pair);
  const Memory entry = shared_.memory;
  for (const bool truth : {true, false}) {
    const Facts::Nested nested(shared_.facts);
    note(Kind::Given,
         {.first = having_truth(context_, pair.first, truth), .second = having_truth(context_, pair.second, truth)});
    compare(truth ? before.then.stmts : before.otherwise->stmts, truth ? after.then.stmts : after.otherwise->stmts);
    shared_.memory = entry;
  }
  apply_effects(before.then);
  apply_effects(*before.otherwise);
}

void Comparison::compare(const Let& before, const Let& after, const Cursor& rest) {
  if (!before.value) {
    const Expr var = share_variable(before.var, after.var);
    if (!is_known(var.type())) return;
    // Like a cell that nothing wrote, it may be read only where the first program reads it.
    const Expr unwritten = context_.load(var.text(), var.type(), {});
    shared_.first.bind(before.var, unwritten);
    shared_.second.bind(after.var, unwritten);
    return;
  }
  Pair pair = shared_.lower(before.value, after.value);
  pair.first = converted(context_, pair.first, term_type(before.var.type()));
  pair.second = converted(context_, pair.second, term_type(after.var.type()));
  const Judgement judgement = shared_.judge(pair.first, pair.second);
  if (judgement.verdict == Verdict::Proved || pairing_ == Pairing::ByOrigin) {
    shared_.record(judgement, pair);
    note(Kind::Evaluated, pair);
    const Expr term = named(before.var, shared_.givens.ignores_overflow ? pair.first : pair.second);
    shared_.first.bind(before.var, term);
    shared_.second.bind(after.var, term);
    return;
  }
  // Two values under one name need not be equal: the stores decide.
  shared_.facts.add({Kind::Evaluated, pair.first});
  check_new_let(after, rest, {.after = after.value, .second = pair.second});
  shared_.first.bind(before.var, named(before.var, pair.first));
}

void Comparison::compare(const Allocate& before, const Allocate& after) {
  const Buffer& first = before.buffer;
  const Buffer& second = after.buffer;
  if (before.shared != after.shared || first.element != second.element || first.shape.size() != second.shape.size()) {
    shared_.diverge();
  }
  DeclaredBuffer buffer{.is_local = true};
  for (std::size_t i = 0; i < first.shape.size(); ++i)
    buffer.shape.push_back(check_size(first.shape[i], second.shape[i]).first);
  shared_.buffers[first.name] = std::move(buffer);
  shared_.second.bind_buffer(second.name, first.name);
}

void Comparison::compare(const Store& before, const Store& after) {
  if (before.target.op() != after.target.op()) shared_.diverge();
  const Pair target = shared_.lower(before.target, after.target);
  const Pair value = shared_.lower(before.value, after.value, target.first.type());
  const bool is_cell = target.first.op() == Op::Load;
  if (is_cell) {
    const Expr inside = Definedness(context_, shared_.buffers).in_bounds(target.first);
    if (inside) shared_.facts.add({Kind::Bounds, inside});
    for (const Expr index : target.first.operands()) shared_.facts.add({Kind::Evaluated, index});
  }
  shared_.facts.add({Kind::Evaluated, value.first});
  shared_.record(
      is_cell ? shared_.judge_cells(target.first, target.second) : shared_.judge(target.first, target.second), target);
  shared_.check(value);
  shared_.first.apply_store(before.target, shared_.memory);
  if (pairing_ != Pairing::ByOrigin && is_known(before.target.type()) && !has_events(before.target)) {
    // Its indices were read before the store.
    const Expr fresh = shared_.first.lower(before.target, shared_.memory);
    shared_.facts.add({Kind::Names, context_.with_operands(fresh, target.first.operands()), value.first});
  }
}

void Comparison::compare(const Evaluate& before, const Evaluate& after) {
  shared_.check(shared_.lower(before.value, after.value));
}

void Comparison::compare(const Assume& before, const Assume& after) {
  note(Kind::Holds, shared_.check(shared_.lower(before.condition, after.condition, Type::Bool)));
}

void Comparison::compare(const FunctionDef& before, const FunctionDef& after) {
  const auto are_same = [](const Parameter& a, const Parameter& b) {
    return a.name == b.name && a.type == b.type && a.shape == b.shape;
  };
  if (before.name != after.name || !std::ranges::equal(before.parameters, after.parameters, are_same))
    shared_.diverge();
  // A function starts afresh: nothing that holds around its text holds when it is called.
  Facts outer_facts = std::exchange(shared_.facts, {});
  Buffers outer_buffers = std::exchange(shared_.buffers, {});
  for (const Parameter& parameter : before.parameters) {
    if (parameter.shape) shared_.buffers[parameter.name].shape = *parameter.shape;
  }
  shared_.assume_given_facts(before.body.stmts, before.parameters);
  compare_units(before.body.stmts, after.body.stmts);
  shared_.facts = std::move(outer_facts);
  shared_.buffers = std::move(outer_buffers);
  shared_.memory.change_all();
}

}  // namespace tc::smt
