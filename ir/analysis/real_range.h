#pragma once

#include <functional>
#include <optional>

#include <tc/ir/expr.h>

namespace tc {

/// Both ends are included, and a double holds every integer between them.
struct RealRange {
  double low = 0;
  double high = 0;
};

/// The range of a short float32 or float64 expression over integers, as in the index `int32(floor(float32(i) / 2))`.
std::optional<RealRange> real_range(Expr expr, const std::function<std::optional<RealRange>(Expr)>& range_of_integer);

}  // namespace tc
