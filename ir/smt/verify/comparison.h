#pragma once

#include <deque>
#include <vector>

#include <tc/ir/smt/verify/cursor.h>
#include <tc/ir/smt/verify/obligations.h>

namespace tc::smt {

/// BySchedule is ByMeaning, but for loop nests that differ, whose stores are paired instance by instance.
enum class Pairing : std::uint8_t { ByOrigin, ByMeaning, BySchedule };

/// Whether the trips of such a loop run one after the other.
inline bool runs_in_order(LoopKind kind) { return kind != LoopKind::Parallel && kind != LoopKind::ThreadBind; }

inline bool has_else(const If& branch) { return !branch.otherwise->stmts.empty(); }

/// Walks two flattened programs in step. Their loops, branches, stores and unknown calls must correspond, so both
/// always see one memory. A let, an assumption or a branch whose outcome is proved may stand on one side alone.
class Comparison {
 public:
  Comparison(Obligations& obligations, Pairing pairing)
      : shared_(obligations), context_(obligations.context), pairing_(pairing) {}

  /// For the statements of a file or a function, which every thread of a launch runs. Throws CheckEnded.
  void compare_units(const std::vector<Stmt>& before, const std::vector<Stmt>& after);

 private:
  // comparison.cpp: statements that correspond, and lets and facts that stand alone.
  void compare(std::span<const Stmt> before, std::span<const Stmt> after);
  void step(Cursor& before, Cursor& after);
  bool are_counterparts(const Cursor& before, const Cursor& after);
  bool skip_in_first(Cursor& before, const Cursor& after);
  bool skip_in_second(const Cursor& before, Cursor& after);
  bool skip_branch(Cursor& cursor, Lowering& lowering, bool is_first);
  void check_new_let(const Let& let, const Cursor& before, const Pair& pair);
  bool may_race(Expr term) const;
  Expr named(Expr var, Expr term);

  void compare(const For& before, const For& after);
  void compare(const PolyFor& before, const PolyFor& after);
  void compare(const If& before, const If& after);
  void compare(const Let& before, const Let& after, const Cursor& rest);
  void compare(const Allocate& before, const Allocate& after);
  void compare(const Store& before, const Store& after);
  void compare(const Evaluate& before, const Evaluate& after);
  void compare(const Assume& before, const Assume& after);
  void compare(const FunctionDef& before, const FunctionDef& after);
  void compare_trips(const For& before, const std::vector<Stmt>& after);
  Pair check_size(Expr before, Expr after);
  Expr share_variable(Expr before, Expr after);
  void apply_effects(const Block& before);
  void note(Fact::Kind kind, const Pair& pair);

  // reshaping.cpp: what an optimization makes of loops and branches. Each checks its own obligation.
  bool follow_reshaping(Cursor& before, Cursor& after);
  void follow_removal(Cursor& before, const Cursor& after);
  void follow_removed_branch(const If& branch, std::uint32_t next, Cursor& before);
  void follow_removed_loop(const For& loop, std::uint32_t next, Cursor& before);
  void check_idle(const std::vector<Stmt>& stmts);
  void check_range_split(const For& before, const std::vector<const Stmt*>& pieces);
  void check_fused_split(const For& before, const For& outer, const For& inner);
  bool is_shifted(const For& before, const For& after);
  void check_shifted(const For& before, const For& after);
  void check_versions(const Stmt& before, const If& choice);
  bool check_merged(const If& before, const If& after);
  std::pair<Expr, Expr> evaluate_bounds(const For& loop);
  void assume_between(Expr begin, Expr value, Expr end);

  // reordering.cpp and storage.cpp: what scheduling makes of a loop nest.
  bool follow_reordering(Cursor& before, Cursor& after);
  bool follow_new_local(Cursor& before, Cursor& after);

  // rescheduling.cpp: loop nests that have no origins.
  bool follow_schedule(Cursor& before, Cursor& after);

  Obligations& shared_;
  Context& context_;
  Pairing pairing_;
  bool has_threads_ = false;
  /// Statements that a cursor walks in place of a program's own.
  std::deque<std::vector<Stmt>> rewritten_;
};

}  // namespace tc::smt
