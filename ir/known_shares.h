#pragma once

#include <cstdint>
#include <unordered_map>

#include <tc/ir/expr.h>

namespace tc {

/// Finds the known types that have a share in an unknown one, as int64 has in that of `A[i] + 1ll`. A value with such a
/// share may be wider than one without, so neither can stand for the other.
class KnownShares {
 public:
  /// One bit for each type. An int32 literal has no share, since old dumps print the number of any type that way.
  std::uint32_t of(Expr e);

  /// Whether `e` is a `select`, `min` or `max` of unknown type between values with different shares.
  bool is_mixed_choice(Expr e);

  void clear() { shares_.clear(); }

 private:
  std::unordered_map<Expr, std::uint32_t> shares_;
};

}  // namespace tc
