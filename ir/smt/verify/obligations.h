#pragma once

#include <vector>

#include <tc/ir/smt/verify/facts.h>
#include <tc/ir/smt/verify/lowering.h>
#include <tc/ir/smt/verify/refinement.h>
#include <tc/ir/smt/verify/verify.h>

namespace tc::smt {

/// Ends a check at a counterexample or a divergence, which the result holds.
struct CheckEnded {};

/// Two expressions that play one part, and their terms.
struct Pair {
  Expr before;
  Expr after;
  Expr first;
  Expr second;
};

inline Expr is_between(Context& context, Expr begin, Expr value, Expr end) {
  return context.binary(Op::And, context.binary(Op::Le, begin, value), context.binary(Op::Lt, value, end));
}

/// The state that two programs share at one place of a walk through both. It turns their expressions into claims, has
/// those decided, and keeps the count.
struct Obligations {
  /// If `is_unbounded`, nothing rests on the first program's integers not overflowing.
  Obligations(Context& terms, const Givens& granted, bool is_unbounded)
      : context(terms),
        givens(granted),
        prover{context, {buffers, givens.ignores_overflow, is_unbounded, givens.fast_math}, rivals} {}

  /// Lowers both from the current memory, applies their events to it, and checks those events. The terms are converted
  /// to `type`, if that is known.
  Pair lower(Expr before, Expr after, Type type = Type::Unknown);

  /// Of two terms. A null `before` asks only whether `after` is defined.
  Judgement judge(Expr before, Expr after);

  /// Whether two loads name one cell.
  Judgement judge_cells(Expr before, Expr after);

  /// Whether `after` is proved to refine `before`. It is not counted.
  bool proves(Expr before, Expr after) { return judge(before, after).verdict == Verdict::Proved; }

  /// Whether it is proved that `predicate` is false in the total meaning. It is not counted.
  bool is_impossible(Expr predicate);

  /// Counts a change that cannot be refuted.
  void count(bool is_proved);

  /// Counts `judgement`, unless the two are the same. Throws CheckEnded if it is a refutation.
  void record(const Judgement& judgement, const Pair& pair);

  /// Judges and records. Returns `pair`.
  Pair check(const Pair& pair);

  /// Records the claim that `predicate` holds in the total meaning. `failure` says what it means if it does not.
  void require(Expr predicate, const std::string& failure);

  /// Records the claim that `after`, which has no counterpart, is defined. Returns its term.
  Expr require_defined(Expr after);

  [[noreturn]] void diverge();

  void assume_given_facts(const std::vector<Stmt>& stmts, const std::vector<Parameter>& parameters);

  Context& context;
  const Givens& givens;
  Buffers buffers;
  Facts facts;
  Memory memory{buffers, givens.no_alias};
  /// Has seen the stores of the other threads, and of the other trips of the parallel loops around this place.
  Memory rivals{buffers, givens.no_alias};
  Lowering first{context, buffers};
  Lowering second{context, buffers};
  RefinementProver prover;
  Location location;
  Verification result;
  /// Stores were found equal with their loops paired otherwise than a walk in step pairs them.
  bool pairs_other_loops = false;

 private:
  Judgement decide(Expr before, Expr after);
  void check_events(const std::vector<Event>& before, const std::vector<Event>& after, const Pair& pair);
};

}  // namespace tc::smt
