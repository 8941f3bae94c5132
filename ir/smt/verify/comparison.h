#pragma once

#include <vector>

#include <tc/ir/smt/verify/cursor.h>
#include <tc/ir/smt/verify/obligations.h>

namespace tc::smt {

enum class Pairing : std::uint8_t { ByOrigin, ByMeaning };

/// Walks two flattened programs in step. Their loops, branches, stores and unknown calls must correspond, so both
/// always see one memory. A let, an assumption or a branch whose outcome is proved may stand on one side alone.
class Comparison {
 public:
  Comparison(Obligations& obligations, Pairing pairing)
      : shared_(obligations), context_(obligations.context), pairing_(pairing) {}

  /// Throws CheckEnded.
  void compare(const std::vector<Stmt>& before, const std::vector<Stmt>& after);

 private:
  void step(Cursor& before, Cursor& after);
  bool are_counterparts(const Cursor& before, const Cursor& after);
  bool skip_in_first(Cursor& before, const Cursor& after);
  bool skip_in_second(const Cursor& before, Cursor& after);
  bool skip_branch(Cursor& cursor, Lowering& lowering, bool is_first);
  void check_new_let(const Let& let, const Cursor& before, const Pair& pair);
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
  Expr share_variable(Expr before, Expr after);
  void apply_effects(const Block& before);
  void note(Premise::Kind kind, const Pair& pair);

  Obligations& shared_;
  Context& context_;
  Pairing pairing_;
};

}  // namespace tc::smt
