#pragma once

#include <optional>
#include <string_view>

#include <tc/ir/kernel/reductions.h>

namespace tc {

/// What a callee's name tells, which is all but the operands.
struct ReductionName {
  Reduction reduction;
  /// Its arguments may be `(tensor, offset, n)`.
  bool may_take_tensor = false;
};

std::optional<ReductionName> reduction_named(std::string_view callee);

}  // namespace tc
