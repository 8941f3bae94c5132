#pragma once

#include <tc/ir/context.h>

// Builds conditions. A null one always holds.
namespace tc {

inline Expr conjoin(Context& context, Expr a, Expr b) { return a && b ? context.binary(Op::And, a, b) : (a ? a : b); }

/// That `condition` has the value `truth`.
inline Expr having_truth(Context& context, Expr condition, bool truth) {
  return truth ? condition : context.unary(Op::Not, condition);
}

}  // namespace tc
