#pragma once

#include <optional>
#include <string>

#include <tc/ir/kernel/kernel.h>

namespace tc {

struct TrialFailure {
  /// The arguments, as in `S0 = 3, buffers from seed 2`.
  std::string values;
  std::string outcome;
};

struct Trials {
  /// Those on which the first kernel was defined.
  int runs = 0;
  std::optional<TrialFailure> failure;
};

/// Interprets two kernels with the same parameters on seeded arguments of several sizes that meet `assumptions`, and
/// looks for a run in which the second does not do what the first does. Throws Error if one cannot be interpreted.
Trials try_refinement(const Kernel& first, const Kernel& second, Operands assumptions, bool fast_math);

}  // namespace tc
