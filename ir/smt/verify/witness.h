#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <tc/ir/smt/verify/claim.h>

// Runs claims on values. Only a claim that has been seen to fail counts as refuted.
namespace tc::smt {

struct Witness {
  std::string values;
  std::string outcome;
  std::vector<std::pair<std::string, Value>> assignments = {};
};

struct WitnessRules {
  const Buffers& buffers;
  /// The second may overflow.
  bool ignores_overflow = false;
  /// So may the first and the facts: int32 and int64 operations are those of the mathematical integers.
  bool is_unbounded = false;
  /// Floats may differ by rounding.
  bool fast_math = false;
};

/// The variables and loads of `claim`, each after those in its indices.
std::vector<Expr> leaves_of(const Claim& claim, const Buffers& buffers);

/// Runs `claim` with `values` for its `leaves_of`, and makes them as plain as they can be while it fails.
std::optional<Witness> try_values(const Claim& claim, const WitnessRules& rules, std::span<const Value> values);

/// The same for a fixed series of small, extreme and random values.
std::optional<Witness> try_samples(const Claim& claim, const WitnessRules& rules);

}  // namespace tc::smt
