#pragma once

#include <optional>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/smt/theorem.h>

namespace tc::smt {

/// A theorem taken apart by the values of one variable. It holds if `coverage` and each of `cases` do.
struct Split {
  /// That the variable can have no other value.
  Theorem coverage;
  /// Each has a value in place of the variable, and its constants folded. Those that are plainly true are left out.
  std::vector<Theorem> cases;
};

/// Guesses that `variable` is a shift count, a mask or a power of two. Empty if the facts about it alone say otherwise.
/// `theorem` is exact, and calls no defined function. The result's expressions belong to `context`.
std::optional<Split> split_on(Context& context, const Theorem& theorem, Expr variable);

}  // namespace tc::smt
