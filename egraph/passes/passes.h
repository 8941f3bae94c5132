#pragma once

#include <tc/egraph/scope/scoped_walk.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/fresh_names.h>

// The passes of level 2, each in its own file. They take a program in the plain form (ir/transform/plain_form.h), leave
// it so, and return whether they changed it.
namespace tc::egraph {

/// What the passes know of one program, beyond its text.
struct Plan {
  NamePool names;
  Target target;
  /// The outermost lets of a list of statements, which what follows the list may use.
  NameSet exported;
  /// The variables that splitting made.
  NameSet digits;
  /// The variables of loops that are not to be split.
  NameSet whole;
  /// The operations that copying loops may still add.
  std::size_t growth_left = 12'000;
};

/// Puts small integer values, and copies, in place of their names, so that the rules and the other passes see them.
bool inline_lets(const PassContext& pass, Program& program, const Plan& plan);

/// Gives an access to a declared buffer one index, where the divisions in its indices then cancel.
bool flatten_accesses(const PassContext& pass, Program& program);

/// Splits each loop whose variable is divided, at one divisor that the rules then cancel.
bool split_fused_loops(const PassContext& pass, Program& program, Plan& plan);

/// Has the rules simplify the divisions of the variables that splitting made, and nothing around them.
bool cancel_divisions(const PassContext& pass, Program& program, const Plan& plan);

/// Splits the range of each loop where a guard or a clamp in it changes its outcome.
bool split_ranges(const PassContext& pass, Program& program, Plan& plan);

/// After `split_ranges` under `portable`, makes each piece count from 0, as CINN takes every loop to.
bool shift_pieces_to_zero(const PassContext& pass, Program& program, const Plan& plan);

/// Removes loops of no trip or one, and statements that do nothing.
bool remove_idle(const PassContext& pass, Program& program);
bool remove_unused_lets(Program& program, const Plan& plan);
bool merge_branches(const PassContext& pass, Program& program);

/// Merges a branch with the lone one in it only where that one's condition implies its own. Level 1 runs this too, on
/// any form.
bool merge_implied_branches(const PassContext& pass, Program& program);

/// Computes in int32, and divides without sign, where the values are proved to allow it and the target gains.
bool narrow(const PassContext& pass, Program& program, const Plan& plan);

/// Names each value that is computed twice, and moves each invariant one out of as many loops as is safe.
bool share_and_hoist(const PassContext& pass, Program& program, Plan& plan);

}  // namespace tc::egraph
