#pragma once

#include <vector>

#include <tc/ir/eval/arguments.h>

// Chooses the sizes at which two kernels are compared.
namespace tc {

/// Values for the integer parameters that `given` lacks. Each choice comes once, and breaks neither `assumptions` nor
/// those at the top of `first`.
struct TrialSizes {
  /// Small ones, which suit any kernel.
  std::vector<Valuation> usual;
  /// Those around the literals of the kernels and the assumptions, where a tile ends or a guard turns. The most
  /// telling come first.
  std::vector<Valuation> notable;
};

TrialSizes choose_trial_sizes(const Kernel& first, const Kernel& second, Operands assumptions, const Valuation& given);

}  // namespace tc
