#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tc/ir/givens.h>
#include <tc/ir/smt/verdict.h>

// Asks Z3 whether one piece of IR refines another: wherever the first is defined, the second is defined and has the
// same bits. No rule and no e-graph takes part. The answers depend on counted work, never on time.
namespace tc {

/// Values under which a rewrite fails. They have been run, and are not just a model of Z3's.
struct Counterexample {
  /// In the first program.
  Location location;
  /// The two expressions, as text. `before` is empty if `after` has no counterpart.
  std::string before;
  std::string after;
  /// As in `i = 3, x[3] = -1`.
  std::string values;
  /// What the two give there.
  std::string outcome;
  /// The variables and cells of `values`, one by one.
  std::vector<std::pair<std::string, Value>> assignments = {};
  /// The pass that made the change, if the steps of an optimization were checked.
  std::string pass = {};
  /// The two name different cells. Other trips of their loops may make up for that.
  bool is_about_cell = false;
};

/// Expressions that are the same on both sides are not counted. The first counterexample ends the check.
struct Verification {
  std::size_t proved = 0;
  /// The statements, one entry for each expression of theirs that was neither proved nor refuted.
  std::vector<Location> undecided;
  std::optional<Counterexample> counterexample;
  /// Where the two stop having the same loops, branches, stores and unknown calls. Nothing after it was checked.
  std::optional<Location> divergence;
  /// Why one program was not proved to be another schedule of the other, if that was tried. It is a clause.
  std::string obstacle = {};

  TC_EXPORT Verdict verdict() const;
  Verification& operator+=(const Verification& more);
};

/// Under `ignores_overflow`, int32 and int64 operations on both sides are those of the mathematical integers.
TC_EXPORT Verification verify(Expr before, Expr after, const Givens& givens = {});

/// The same for any two programs. Functions find their counterparts by name, and statements by order and meaning.
/// Loops may have been split, fused or interchanged.
TC_EXPORT Verification verify(const Program& before, const Program& after, const Givens& givens = {});

/// For the steps of an optimization, whose statements find their counterparts by origin.
TC_EXPORT Verification verify(const std::vector<Revision>& revisions, const Givens& givens = {});

/// Whether `predicate` holds over the mathematical integers, for all values of its variables' types. It need not hold
/// where it is undefined for another reason than overflow, such as a division by zero.
TC_EXPORT Verification prove(Expr predicate, const Givens& givens = {});

/// Whether it is proved that no values meet the assumptions and make `expr` defined. Any claim about it then holds.
bool is_never_defined(Expr expr, const Givens& givens = {});

}  // namespace tc
