#pragma once

#include <string>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/linear_form.h>

// The passes that order a function's trips for a CPU, and what they share. docs/scheduling.md follows a matrix product
// through them. They take and leave a program in the plain form.
namespace tc::egraph {

/// A nest with no more trips than this is unrolled by the back end, so it counts as straight-line code.
inline constexpr double kUnrolledNest = 16;

/// The base of a scheduling pass.
class ScheduleWalk : public PassWalk {
 public:
  using PassWalk::PassWalk;

 protected:
  /// Tells `--explain` about the loop.
  void remark(const Stmt& loop, const std::string& text);

  /// Whether `stmt` is a loop of this kind that strip-mining made.
  bool is_within_tile(const Stmt& stmt, LoopKind kind) const;

  /// Whether `strip_mine` can take the loop.
  bool can_strip_mine(const For& loop);

  /// Stands in for `visit` on a loop that is not walked.
  void pass_over() {
    forget_loads([](Expr) { return true; });
  }

  CpuModel cpu() const { return options_.schedule.value_or(CpuModel()); }
};

/// Whether the bounds of a loop are integers that can be computed again, or elsewhere.
bool has_plain_bounds(const For& loop);

/// Whether the order of a loop's trips is left to the optimizer.
inline bool is_movable(const For& loop) { return loop.kind <= LoopKind::Default && has_plain_bounds(loop); }

/// The loop that is the whole body of `loop`, or null.
Stmt* only_loop_in(For& loop);
inline const Stmt* only_loop_in(const For& loop) { return only_loop_in(const_cast<For&>(loop)); }

bool holds_loop(const Block& block);

/// The trips of `loop`, or a guess.
double likely_trips(const For& loop);

/// The cells that `loop` reads and writes, with indices that no trip changes.
std::vector<Expr> accumulators_of(const For& loop);

/// How many of the accesses skip through memory as `var` counts. A store counts twice.
int strided_accesses(std::span<const Access> accesses, Expr var);

/// Why trips must keep their order, for `--explain`.
std::string describe(const Dependence& dependence);

bool promote_accumulators(PassContext& pass, Program& program);
bool fission(PassContext& pass, Program& program);
bool block_for_cache(PassContext& pass, Program& program);
bool interchange(PassContext& pass, Program& program);
bool strip_mine(PassContext& pass, Program& program);
bool peel_last_tile(PassContext& pass, Program& program);
bool pack_operands(PassContext& pass, Program& program);
bool expand_locals(PassContext& pass, Program& program);
bool unroll_and_jam(PassContext& pass, Program& program);
bool unroll_for_transposes(PassContext& pass, Program& program);
bool parallelize(PassContext& pass, Program& program);

/// Whether the passes for a GPU, which follow, can take `program`: it has no threads, and no calls with effects.
bool lacks_threads(const Program& program);
bool sink_serial_loops(PassContext& pass, Program& program);
bool cut_into_vectors(PassContext& pass, Program& program);
bool bind_threads(PassContext& pass, Program& program);

}  // namespace tc::egraph
