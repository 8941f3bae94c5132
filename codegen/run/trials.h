#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/kernel/kernel.h>

namespace tc {

struct TrialFailure {
  /// The arguments, as in `S0 = 3, buffers from seed 2`.
  std::string values;
  std::string outcome;
};

struct Trials {
  /// The integer arguments of each run on which the first kernel was defined.
  std::vector<Valuation> runs;
  /// The choices of sizes that were left out because they take too much work.
  int too_large = 0;
  /// Why the last choice that gave no run did not.
  std::string last_refusal;
  bool ran_suspect = false;
  std::optional<TrialFailure> failure;
};

struct TrialOptions {
  std::vector<Expr> assumptions;
  /// As for `bind_arguments`. All runs get them.
  std::vector<std::string> assignments;
  bool fast_math = false;
  /// The usual sizes are run however long that takes, as they are if there are assignments.
  bool is_patient = false;
  /// Values of some scalars, under which a difference is expected. They are tried too.
  std::optional<Valuation> suspect = {};
};

/// Interprets two kernels with the same parameters on seeded arguments of several sizes that meet the assumptions, and
/// looks for a run in which the second does not do what the first does. Throws Error if one cannot be interpreted.
Trials try_refinement(const Kernel& first, const Kernel& second, const TrialOptions& options);

}  // namespace tc
