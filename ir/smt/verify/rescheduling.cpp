// Proves that one loop nest is another schedule of a second, with nothing to tell how it was made: by splitting,
// fusing, interchanging, peeling, unrolling or fission, in either direction.
//
// Both become sets of store instances, each a function of the memory that it finds. Then four things are proved:
//
//   1. The instances can be paired one to one, and the two of a pair store the same to the same cell (matching.cpp).
//   2. Two instances share a local in one nest just if they do in the other.
//   3. Two instances that meet in a cell, one of them to store, keep their order.
//   4. The second's bounds, guards and lets are defined.
//
// By induction over the first's run, each instance finds the same values in both nests, so they end with one memory.
//
//   for (i, 1, m) for (j, 0, n) A[i, j] = A[i - 1, j]    =>    for (j, 0, n) for (i, 1, m) A[i, j] = A[i - 1, j]
//   (i, j) meets (i', j') only if i' = i + 1 and j' = j, and then comes first in both
//
// A right schedule may miss one of the four, so nothing is refuted here.
#include <fmt/core.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/smt/verify/buffer_sizes.h>
#include <tc/ir/smt/verify/comparison.h>
#include <tc/ir/smt/verify/conflicts.h>
#include <tc/ir/smt/verify/forwarding.h>
#include <tc/ir/smt/verify/lookahead.h>
#include <tc/ir/smt/verify/matching.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {
namespace {

using Evaluation = Instances::Evaluation;
using Kind = Fact::Kind;
using Write = Instances::Write;

constexpr std::size_t kMostStatements = 500;
constexpr std::size_t kMostConflictQuestions = 2000;

class Rescheduling {
 public:
  Rescheduling(Obligations& shared, const Instances& before, const Instances& after)
      : shared_(shared), before_(before), after_(after) {}

  /// Empty if all is proved.
  std::string obstacle() {
    for (const auto& [nest, file] : {std::pair(&before_, "first"), std::pair(&after_, "second")}) {
      for (const Write& write : nest->writes()) {
        if (matching_.is_complete(write)) continue;
        return fmt::format("some runs of the store on line {} of the {} file have no proved counterpart",
                           nest->line_of(write), file);
      }
    }
    for (const Match& one : matching_.matches()) {
      for (const Match& other : matching_.matches()) {
        if (share_locals_alike(one, other) && keep_their_order(one, other)) continue;
        const int line = before_.line_of(*one.first);
        const int other_line = before_.line_of(*other.first);
        return fmt::format("a dependence {} of the first file may be broken",
                           line == other_line ? fmt::format("on line {}", line)
                                              : fmt::format("from line {} to line {}", line, other_line));
      }
    }
    for (const Evaluation& evaluation : after_.evaluations()) {
      const Judgement alone = judge_alone(evaluation);
      if (alone.verdict == Verdict::Proved || is_defined_by_a_store(evaluation)) continue;
      return fmt::format(
          "{} on line {} of the second file may be {}{}", shown(evaluation.term), after_.line_of(evaluation),
          evaluation.role == Evaluation::Role::Assumption ? "false" : "undefined",
          alone.verdict == Verdict::Refuted ? " (" + alone.witness.values + ") unless an assumption excludes that"
                                            : "");
    }
    return {};
  }

  /// Whether all stores are matched, and some with its loops paired otherwise than from the outside in.
  bool pairs_other_loops() {
    const auto is_complete = [this](const Write& write) { return matching_.is_complete(write); };
    if (!std::ranges::all_of(before_.writes(), is_complete) || !std::ranges::all_of(after_.writes(), is_complete))
      return false;
    return std::ranges::any_of(matching_.matches(), [](const Match& match) {
      return !std::ranges::equal(
          match.first->counters, match.second->counters,
          [&](const Counter& a, const Counter& b) { return match.counters.first.at(a.var) == b.var; });
    });
  }

 private:
  Expr both(Expr a, Expr b) const { return conjoin(context_, a, b); }

  Expr all_of(const std::vector<Expr>& conditions) const {
    return conditions.empty() ? context_.boolean(true) : conjoin(context_, conditions);
  }

  // All questions are over the first nest's counters, and those of `other` are primed.
  Order::Instance in_second(const Match& match, bool is_primed) {
    return [this, &match, is_primed](Expr counter) {
      const Expr value = match.counters.second.at(counter);
      return is_primed ? conflicts_.primed(value) : value;
    };
  }

  Expr are_paired(const Match& one, const Match& other) {
    return both(one.in_first, other.in_first ? conflicts_.primed(other.in_first) : Expr());
  }

  bool share_locals_alike(const Match& one, const Match& other) {
    // Two cells are in one local if it has one declaration, in one trip of the loops around that.
    const auto is_one = [&](const Nest& nest, Expr a, Expr b, const Order::Instance& x, const Order::Instance& y) {
      Expr holds = context_.boolean(a.text() == b.text());
      for (const Expr owner : a.text() == b.text() ? nest.owners_of(a) : std::vector<Expr>())
        holds = both(holds, context_.binary(Op::Eq, x(owner), y(owner)));
      return holds;
    };
    if (other.second->site < one.second->site) return true;  // It is asked the other way round.
    const Expr run =
        both(both(all_of(one.first->domain), conflicts_.primed(all_of(other.first->domain))), are_paired(one, other));
    for (const LocalPair& a : one.likeness.locals) {
      for (const LocalPair& b : other.likeness.locals) {
        if (a.first.text() != b.first.text() && a.second.text() != b.second.text()) continue;
        const Expr was = is_one(before_.nest(), a.first, b.first, std::identity(),
                                [this](Expr counter) { return conflicts_.primed(counter); });
        const Expr is = is_one(after_.nest(), a.second, b.second, in_second(one, false), in_second(other, true));
        for (const bool truth : {true, false}) {
          if (!conflicts_.is_impossible(
                  both(run, both(having_truth(context_, was, truth), having_truth(context_, is, !truth)))))
            return false;
        }
      }
    }
    return true;
  }

  /// Whether each instance of `one` stays before the later ones of `other` that it meets.
  bool keep_their_order(const Match& one, const Match& other) {
    const Order is(after_.nest(), one.second->site, other.second->site);
    if (is.levels.empty() && !is.is_second_earlier) return true;
    const Expr swapped =
        both(are_paired(one, other), is.allows(context_, in_second(one, false), Op::Gt, in_second(other, true)));
    for (const Nest::Access& a : before_.accesses_of(*one.first)) {
      for (const Nest::Access& b : before_.accesses_of(*other.first)) {
        if (!(a.is_store || b.is_store) || !before_.nest().may_alias(a.cell, b.cell)) continue;
        const auto [meet, equal] =
            conflicts_.meeting_of({a.cell, all_of(one.first->domain)}, {b.cell, all_of(other.first->domain)});
        const Order was(before_.nest(), one.first->site, other.first->site, equal);
        if (was.levels.empty() && !was.is_first_earlier) continue;
        const Expr depends = both(meet, conflicts_.allows(was, Op::Lt));
        if (!conflicts_.is_impossible(depends) && !conflicts_.is_impossible(both(depends, swapped))) return false;
      }
    }
    return true;
  }

  Judgement judge(const Evaluation& evaluation, const std::vector<LocalPair>& locals) {
    const Expr term = with_first_locals(context_, evaluation.term, locals);
    if (evaluation.predicate)
      shared_.facts.add({Kind::Given, with_first_locals(context_, evaluation.predicate, locals)});
    if (evaluation.role == Evaluation::Role::Assumption) return shared_.judge(context_.boolean(true), term);
    if (evaluation.role != Evaluation::Role::Extent) return shared_.judge({}, term);
    return shared_.judge(context_.boolean(true), context_.binary(Op::Ge, term, context_.integer(Type::Int32, 0)));
  }

  Judgement judge_alone(const Evaluation& evaluation) {
    if (is_literal_or_var(evaluation.term.op()) && evaluation.role != Evaluation::Role::Assumption &&
        (evaluation.role != Evaluation::Role::Extent || constant_in(evaluation.term) >= 0)) {
      return {Verdict::Proved};
    }
    const Facts::Nested nested(shared_.facts);
    for (const Expr condition : evaluation.domain) shared_.facts.add({Kind::Given, condition});
    for (const Expr term : certain_) shared_.facts.add({Kind::Evaluated, term});
    assume_addressable(shared_);
    return judge(evaluation, {});
  }

  /// A let that serves a store is defined if that of the store's counterpart is. This does not go for a bound, since
  /// the claims about a store take its counters to fit their types.
  bool is_defined_by_a_store(const Evaluation& evaluation) {
    if (evaluation.role == Evaluation::Role::Bound) return false;
    constexpr int kMostTries = 4;
    int tries = 0;
    for (const Write& write : after_.writes()) {
      if (!after_.leads_to(evaluation, write) || !is_reached(evaluation, write)) continue;
      const auto is_defined = [&](const Match& match) {
        if (match.second != &write) return true;
        const Facts::Nested nested(shared_.facts);
        matching_.assume_pair(match);
        return judge(evaluation, match.likeness.locals).verdict == Verdict::Proved;
      };
      if (std::ranges::all_of(matching_.matches(), is_defined)) return true;
      if (++tries == kMostTries) break;
    }
    return false;
  }

  /// Whether `write` has an instance in the first trip of the loops between the two.
  bool is_reached(const Evaluation& evaluation, const Write& write) {
    Expr runs = all_of(write.domain);
    for (std::size_t i = write.counters.size(); i-- > evaluation.counters.size();)
      runs = with_counters(context_, runs, {{write.counters[i].var, write.counters[i].begin}});
    return write.domain == evaluation.domain ||
           conflicts_.is_impossible(both(all_of(evaluation.domain), context_.unary(Op::Not, runs)));
  }

  /// Those that load are left out, since the nests number the states of memory in their own way.
  std::vector<Expr> certain_arithmetic() {
    Lowering lowering = shared_.first;
    std::vector<Expr> terms =
        certain_terms(context_, Cursor(before_.stmts()), lowering, shared_.memory, EvaluatedBy::ThisThread);
    std::erase_if(terms, [](Expr term) { return term.has_load(); });
    return terms;
  }

  Obligations& shared_;
  Context& context_ = shared_.context;
  const Instances& before_;
  const Instances& after_;
  Matching matching_{shared_, before_, after_};
  Conflicts conflicts_{shared_, before_.nest(), kMostConflictQuestions};
  const std::vector<Expr> certain_ = certain_arithmetic();
};

/// The statements that come next and only compute.
struct Run {
  explicit Run(Cursor cursor) : rest(std::move(cursor)) {
    for (; rest.peek() != nullptr && size <= kMostStatements && only_computes({*rest.peek()}); rest.advance()) {
      stmts.push_back(*rest.peek());
      walk(stmts.back(), [&](const Stmt&) { ++size; });
    }
  }

  /// Whether its first statements must be walked in step: they state facts, or declare what outlives it.
  bool has_preamble() const {
    const auto work = std::ranges::find_if(
        stmts, [](const Stmt& stmt) { return stmt.as<Let>() == nullptr && stmt.as<Allocate>() == nullptr; });
    return (work != stmts.end() && work->as<Assume>() != nullptr) || (work != stmts.begin() && rest.peek() != nullptr);
  }

  /// Whether later statements use a let or a local of its own.
  bool has_escaping_name() const {
    for (const std::string_view name : names_declared_in(stmts)) {
      for (Cursor later = rest; later.peek() != nullptr; later.advance()) {
        if (mentions(*later.peek(), name)) return true;
      }
    }
    return false;
  }

  std::vector<Stmt> stmts;
  Cursor rest;
  std::size_t size = 0;
};

/// Equal for two statements that read alike.
std::string outline_of(const Stmt& outer) {
  std::string outline;
  walk(outer, [&](const Stmt& stmt) {
    outline += fmt::format(";{} {}", stmt.node.index(), is_parallel_loop(stmt));
    if (const auto* loop = stmt.as<For>()) outline += shown(loop->var);
    for_each_expr(stmt, [&](Expr e) { outline += ' ' + shown(e); });
    for_each_block(stmt, [&](const Block& block) { outline += fmt::format(" {}", block.stmts.size()); });
  });
  return outline;
}

}  // namespace

bool Comparison::follow_schedule(Cursor& before, Cursor& after) {
  if (before.peek() != nullptr && after.peek() != nullptr && outline_of(*before.peek()) == outline_of(*after.peek()))
    return false;
  const Run first(before);
  const Run second(after);
  const auto is_held_up = [](const Run& run) { return run.stmts.empty() && run.rest.peek() != nullptr; };
  if (first.has_preamble() || second.has_preamble() || is_held_up(first) || is_held_up(second)) return false;
  if (!has_loops(first.stmts) && !has_loops(second.stmts)) return false;

  const auto insist = [&](bool holds, const std::string& obstacle) {
    if (holds) return;
    shared_.result.obstacle = obstacle;
    shared_.diverge();
  };
  insist(std::max(first.size, second.size) <= kMostStatements,
         fmt::format("the loops that differ have more than {} statements", kMostStatements));
  if (first.has_escaping_name() || second.has_escaping_name()) return false;
  std::optional<std::vector<Stmt>> old_stmts = forward_lets(shared_, shared_.first, first.stmts);
  std::optional<std::vector<Stmt>> new_stmts = forward_lets(shared_, shared_.second, second.stmts);
  insist(old_stmts && new_stmts, "a chain of lets is too long");
  const Instances old_nest(shared_, shared_.first, std::move(*old_stmts));
  const Instances new_nest(shared_, shared_.second, std::move(*new_stmts));
  if (!old_nest.is_static() || !new_nest.is_static()) return false;

  const Memory outer_rivals = shared_.rivals;
  if (any_statement({second.stmts}, is_parallel_loop)) shared_.second.apply_effects(second.stmts, shared_.rivals);
  {
    const Facts::Nested nested(shared_.facts);
    assume_natural_extents(shared_);
    Rescheduling rescheduling(shared_, old_nest, new_nest);
    shared_.pairs_other_loops |= rescheduling.pairs_other_loops();
    const std::string obstacle = rescheduling.obstacle();
    insist(obstacle.empty(), obstacle);
  }
  shared_.rivals = outer_rivals;
  shared_.count(true);
  shared_.first.apply_effects(first.stmts, shared_.memory);
  before = first.rest;
  after = second.rest;
  return true;
}

}  // namespace tc::smt
