#include <tc/ir/smt/verify/verify.h>

#include <algorithm>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/smt/verify/comparison.h>
#include <tc/ir/smt/verify/flatten.h>
#include <tc/ir/smt/verify/nest.h>
#include <tc/ir/smt/verify/units.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/vectors.h>

namespace tc {
namespace {

struct Walked {
  Verification found;
  bool pairs_other_loops = false;
};

/// Runs `check` on a stack that suits expressions of `depth`.
template <class Check>
Walked run_check(Dialect dialect, std::size_t depth, const Givens& givens, bool is_unbounded, const Check& check) {
  for (const Expr assumption : givens.assumptions) depth = std::max<std::size_t>(depth, assumption.depth());
  Context context(dialect);
  smt::Obligations obligations(context, givens, is_unbounded);
  with_stack_for(depth, [&] {
    try {
      check(obligations);
    } catch (const smt::CheckEnded&) {  // NOLINT(bugprone-empty-catch): the result says why.
    }
  });
  return {std::move(obligations.result), obligations.pairs_other_loops};
}

Verification verify_as(Expr before, Expr after, Type type, const Givens& givens) {
  const std::size_t depth = std::max(before.depth(), after.depth());
  return run_check(Context::dialect_of(before), depth, givens, givens.ignores_overflow,
                   [&](smt::Obligations& shared) {
                     shared.assume_given_facts({}, {});
                     const Expr first = smt::flatten(shared.context, before);
                     shared.check(shared.lower(first, smt::flatten(shared.context, after), type));
                   })
      .found;
}

Walked verify_by(smt::Pairing pairing, const Program& before, const Program& after, const Givens& givens) {
  // The optimizer's promise is for inputs that do not overflow, whatever it allows its output.
  const bool is_unbounded = givens.ignores_overflow && pairing != smt::Pairing::ByOrigin;
  return run_check(dialect_of(before.stmts), std::max(nesting_depth(before.stmts), nesting_depth(after.stmts)), givens,
                   is_unbounded, [&](smt::Obligations& obligations) {
                     std::size_t next_number = 0;
                     const std::vector<Stmt> first = smt::flatten(obligations.context, before.stmts, next_number);
                     const std::vector<Stmt> second = smt::flatten(obligations.context, after.stmts, next_number);
                     obligations.assume_given_facts(first, {});
                     smt::Comparison(obligations, pairing).compare_units(first, second);
                   });
}

Verification verify_units(const Program& before, const Program& after, const Givens& givens) {
  Verification in_step = verify_by(smt::Pairing::ByMeaning, before, after, givens).found;
  if (in_step.verdict() == Verdict::Proved || !(smt::has_loops(before.stmts) || smt::has_loops(after.stmts)))
    return in_step;
  auto [scheduled, pairs_other_loops] = verify_by(smt::Pairing::BySchedule, before, after, givens);
  if (scheduled.verdict() == Verdict::Proved) return scheduled;
  // In step, two loops of one length that changed places look like a wrong index.
  if (in_step.counterexample && pairs_other_loops)
    in_step.divergence = std::exchange(in_step.counterexample, {})->location;
  if (in_step.divergence) in_step.obstacle = std::move(scheduled.obstacle);
  return in_step;
}

}  // namespace

Verdict Verification::verdict() const {
  if (counterexample) return Verdict::Refuted;
  return undecided.empty() && !divergence ? Verdict::Proved : Verdict::Undecided;
}

Verification& Verification::operator+=(const Verification& more) {
  proved += more.proved;
  undecided.insert(undecided.end(), more.undecided.begin(), more.undecided.end());
  if (!counterexample) counterexample = more.counterexample;
  if (!divergence) divergence = more.divergence;
  if (obstacle.empty()) obstacle = more.obstacle;
  return *this;
}

Verification verify(Expr before, Expr after, const Givens& givens) {
  return verify_as(before, after, Type::Unknown, givens);
}

Verification verify(const Program& before, const Program& after, const Givens& givens) {
  Verification all;
  for (UnitPair& pair : pair_units(before, after)) {
    if (all.counterexample) break;
    if (!pair.before || !pair.after) {
      all += {.divergence = pair.before ? pair.before->location : Location()};
      continue;
    }
    if (!pair.after->name.empty()) pair.after->program.stmts.front().as<FunctionDef>()->name = pair.before->name;
    all += verify_units(pair.before->program, pair.after->program, givens);
  }
  return all;
}

Verification verify(const std::vector<Revision>& revisions, const Givens& givens) {
  Verification all;
  for (const Revision& revision : revisions) {
    all += verify_by(smt::Pairing::ByOrigin, revision.before, revision.after, givens).found;
    if (!all.counterexample) continue;
    all.counterexample->pass = revision.pass;
    break;
  }
  return all;
}

Verification prove(Expr predicate, const Givens& givens) {
  Context context;
  Givens unbounded = givens;
  unbounded.ignores_overflow = true;
  int lanes = 0;
  with_stack_for(predicate.depth(), [&] { lanes = Vectors(context).count(predicate); });
  const Expr truth = lanes > 0 ? broadcast(context, context.boolean(true), lanes) : context.boolean(true);
  Verification result = verify_as(predicate, truth, Type::Bool, unbounded);
  if (result.counterexample) result.counterexample->outcome = "the predicate is false";
  return result;
}

bool is_never_defined(Expr expr, const Givens& givens) {
  bool is_proved = false;
  run_check(Context::dialect_of(expr), expr.depth(), givens, givens.ignores_overflow, [&](smt::Obligations& shared) {
    shared.assume_given_facts({}, {});
    const Expr term = shared.first.lower(smt::flatten(shared.context, expr), shared.memory);
    std::vector<smt::Fact> facts = shared.facts.claim({}, term, shared.buffers).facts;
    facts.push_back({smt::Fact::Kind::Evaluated, term});
    is_proved = shared.prover.contradict(facts);
  });
  return is_proved;
}

}  // namespace tc
