#pragma once

#include <unordered_set>

#include <tc/ir/context.h>

namespace tc::smt {

/// Takes out of predicates in the total meaning the integer casts that are known to keep their value. Z3 would
/// otherwise have to reason about wrapping at 2^32, which it does badly.
class ExactCasts {
 public:
  explicit ExactCasts(Context& context) : context_(context) {}

  /// Whether `e` is a cast to 32 or 64 bits that may wrap.
  static bool may_wrap(Expr e);

  /// That the operand of `cast` lies in the range of its type.
  Expr keeps_value(Expr cast);

  void add(Expr cast) { exact_.insert(cast); }

  /// `e` without the casts that were added. An int32 may become an int64.
  Expr removed_from(Expr e);

 private:
  Expr with_wide_values(Expr root);

  Context& context_;
  std::unordered_set<Expr> exact_;
};

}  // namespace tc::smt
