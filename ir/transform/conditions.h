#pragma once

#include <vector>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/context.h>

// Builds conditions. A null one always holds.
namespace tc {

inline Expr conjoin(Context& context, Expr a, Expr b) { return a && b ? context.binary(Op::And, a, b) : (a ? a : b); }

inline Expr conjoin(Context& context, Operands all) {
  Expr whole;
  for (const Expr part : all) whole = conjoin(context, whole, part);
  return whole;
}

/// That `condition` has the value `truth`.
inline Expr having_truth(Context& context, Expr condition, bool truth) {
  return truth ? condition : context.unary(Op::Not, condition);
}

/// The parts that `condition` joins by `and`, also where a negation hides that.
inline std::vector<Expr> conjuncts_of(Context& context, Expr condition) {
  std::vector<Expr> parts;
  if (!condition) return parts;
  for_each_conjunct(condition, true,
                    [&](Expr part, bool truth) { parts.push_back(having_truth(context, part, truth)); });
  return parts;
}

/// That the int32 or int64 `value`, which is unbounded in the total meaning, lies in the range of `type`.
inline Expr within_range(Context& context, Expr value, Type type) {
  const std::int64_t greatest = INT64_MAX >> (64 - bit_width(type));
  const Expr from_below = context.binary(Op::Ge, value, context.integer(type, -greatest - 1));
  return conjoin(context, from_below, context.binary(Op::Le, value, context.integer(type, greatest)));
}

}  // namespace tc
