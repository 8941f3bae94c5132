#pragma once

#include <tc/ir/context.h>
#include <tc/ir/smt/theorem.h>
#include <tc/ir/smt/verify/memory.h>
#include <tc/ir/smt/verify/witness.h>

namespace tc::smt {

struct Judgement {
  Verdict verdict = Verdict::Undecided;
  /// Present if the verdict is Refuted.
  Counterexample witness;
};

/// Decides claims.
struct RefinementProver {
  Judgement decide(const Claim& claim);

  /// Whether it is proved that nothing meets `facts`.
  bool contradict(const std::vector<Fact>& facts);

  Context& context;
  WitnessRules rules;
  const Memory& rivals;
  TheoremProver z3 = {};
};

}  // namespace tc::smt
