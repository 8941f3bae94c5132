#pragma once

#include <cstdint>
#include <optional>

#include <tc/egraph/options.h>
#include <tc/ir/stmt.h>

namespace tc {

/// Sums over the expressions of a program. Within one expression, a repeated part counts once.
struct ProgramCost {
  /// What `Statistics::cost_before` counts.
  std::int64_t plain = 0;
  /// What extraction minimizes: each operation weighs more for each loop that its value changes with.
  std::int64_t weighted = 0;
};

/// `target` is as in Options. It only reads the context of `program`.
ProgramCost cost_of(Program program, std::optional<Target> target = {});

}  // namespace tc
