#pragma once

#include <cstdint>
#include <unordered_map>

#include <tc/ir/expr.h>

namespace tc {

/// Whether `e` is a `select`, `min` or `max` of unknown type.
bool is_untyped_choice(Expr e);

/// As an arm of such a choice, it has the type of the other arm: old dumps print the number of any type that way.
inline bool is_plain_number(Expr e) { return e.op() == Op::Literal && e.type() == Type::Int32; }

/// Finds the known types that have a share in an unknown one, as int64 has in that of `A[i] + 1ll`. A value with such a
/// share may be wider than one without, so neither can stand for the other.
class MixedTypes {
 public:
  /// One bit for each type.
  std::uint32_t of(Expr e);

  /// Whether `e` is an untyped choice between values with different shares.
  bool is_mixed_choice(Expr e);

  void clear() { shares_.clear(); }

 private:
  std::unordered_map<Expr, std::uint32_t> shares_;
};

}  // namespace tc
