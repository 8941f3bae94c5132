#pragma once

#include <tc/ir/smt/theorem.h>

namespace tc {

/// Asks Z3 about predicates in the total meaning, the one that rules are written in (docs/rules.md):
///  - int32 and int64 are one sort of unbounded integers. Only a variable, a load or a narrowing cast has its type's
///    range; a widening cast changes nothing;
///  - `x / 0` and `floordiv(x, 0)` are 0, `x % 0` and `floormod(x, 0)` are `x`;
///  - `x << n` is `x * pow2(n)` and `x >> n` is `floordiv(x, pow2(n))` for `0 <= n < 64`;
///  - any other undefined result, a load, an inexact call and arithmetic of Unknown type are unknown functions of
///    their operands.
///
/// Z3 starts at the first question. An answer depends only on this object's questions so far, never on time.
class Solver {
 public:
  /// Whether `claim` holds wherever all `facts` do. `work_limit` counts Z3's resource units.
  Verdict implies(Operands facts, Expr claim, unsigned work_limit);

 private:
  smt::TheoremProver prover_;
};

}  // namespace tc
