#pragma once

#include <optional>

#include <tc/ir/context.h>
#include <tc/ir/smt/theorem.h>
#include <tc/ir/smt/verify/memory.h>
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
  RefinementProver(Context& context, const WitnessRules& rules, const Memory& rivals)
      : context_(context), rules_(rules), rivals_(rivals) {}

  Judgement decide(const Claim& claim);

  /// Whether it is proved that nothing meets `facts`.
  bool contradict(const std::vector<Fact>& facts);

 private:
  class Session;

  Context& context_;
  WitnessRules rules_;
  const Memory& rivals_;
  /// Z3 starts with the first claim that needs it.
  std::optional<TheoremProver> z3_;
};

}  // namespace tc::smt
