#pragma once

#include <cstddef>

#include <tc/ir/expr.h>

// When an operand of `select`, `and` or `or` is evaluated, and what a condition says of its parts.
namespace tc {

/// What lies under a lazy operation is visited afresh with its condition known, down to this many levels.
inline constexpr int kMostOpenGuards = 8;
/// Each operand of `a and b and ...` has all those before it as its guard, which would take quadratic time.
inline constexpr std::uint32_t kDeepestGuard = 256;

/// Whether the first operand of `e` decides if this one is evaluated.
inline bool is_guarded(Expr e, std::size_t operand) { return operand > 0 && is_lazy(e.op()); }

/// The truth that the first operand of `e` has wherever a guarded operand is evaluated.
inline bool guard_truth(Expr e, std::size_t operand) { return operand == 1 && e.op() != Op::Or; }

/// Calls `visit(part, truth)` for each part of `condition` whose truth follows from its own. For `!(a or b) and c`
/// being true, those are `a` and `b` with false, and `c` with true.
template <class Visit>
void for_each_conjunct(Expr condition, bool truth, const Visit& visit) {
  if (condition.op() == Op::Not) {
    for_each_conjunct(condition[0], !truth, visit);
  } else if (condition.op() == (truth ? Op::And : Op::Or)) {
    for_each_conjunct(condition[0], truth, visit);
    if (condition[1] != condition[0]) for_each_conjunct(condition[1], truth, visit);
  } else {
    visit(condition, truth);
  }
}

}  // namespace tc
