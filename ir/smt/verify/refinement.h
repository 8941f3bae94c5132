#pragma once

#include <optional>

#include <tc/ir/givens.h>
#include <tc/ir/smt/theorem.h>
#include <tc/ir/smt/verify/witness.h>

namespace tc::smt {

struct Judgement {
  Verdict verdict = Verdict::Undecided;
  /// Present if the verdict is Refuted.
  Witness witness;
};

/// Decides claims. The arguments must outlive it.
class RefinementProver {
 public:
  RefinementProver(Context& context, const Buffers& buffers, const Givens& givens)
      : context_(context), rules_{buffers, givens.ignores_overflow, givens.fast_math} {}

  Judgement decide(const Claim& claim);

  /// Whether it is proved that nothing meets `premises`.
  bool contradict(const std::vector<Premise>& premises);

 private:
  class Session;

  Context& context_;
  WitnessRules rules_;
  /// Z3 starts with the first claim that needs it.
  std::optional<TheoremProver> z3_;
};

}  // namespace tc::smt
