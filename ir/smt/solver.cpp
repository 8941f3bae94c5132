#include <tc/ir/smt/solver.h>

#include <algorithm>

#include <tc/ir/smt/encoder.h>
#include <tc/ir/smt/search.h>
#include <tc/ir/support/deep_stack.h>

namespace tc {

struct Solver::State {
  z3::context z3;

  Verdict implies(Operands facts, Expr claim, unsigned work_limit) {
    smt::Encoder encoder(z3, {});
    smt::Query query{.is_cautious = true};
    bool has_all_facts = true;
    for (const Expr fact : facts) {
      if (smt::is_encodable(fact)) {
        query.conjuncts.push_back(encoder.truth(fact));
      } else {
        has_all_facts = false;
      }
    }
    query.conjuncts.push_back(!encoder.truth(claim));
    query.conjuncts.insert(query.conjuncts.end(), encoder.axioms().begin(), encoder.axioms().end());
    query.divisors = encoder.divisors();

    // Never one solver with push and pop: once it has run out of work, Z3 4.8.12 goes on to prove false claims.
    z3::solver solver = smt::core_solver(z3);
    const z3::check_result result = smt::search_with_lemmas(solver, query, work_limit).result;
    if (result == z3::unsat) return Verdict::Proved;
    return result == z3::sat && has_all_facts && encoder.is_precise() ? Verdict::Refuted : Verdict::Undecided;
  }
};

Solver::Solver() = default;
Solver::~Solver() = default;

Verdict Solver::implies(Operands facts, Expr claim, unsigned work_limit) {
  if (!smt::is_encodable(claim)) return Verdict::Undecided;
  std::size_t depth = claim.depth();
  for (const Expr fact : facts) depth = std::max<std::size_t>(depth, fact.depth());

  Verdict verdict = Verdict::Undecided;
  // One level of an expression becomes several of a formula.
  with_stack_for(depth * 4, [&] {
    try {
      if (!state_) state_ = std::make_unique<State>();
      verdict = state_->implies(facts, claim, work_limit);
    } catch (const z3::exception&) {
      // Whatever went wrong is not to reach the next question.
      state_.reset();
    }
  });
  return verdict;
}

}  // namespace tc
