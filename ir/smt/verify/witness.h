#pragma once

#include <optional>
#include <span>
#include <vector>

#include <tc/ir/smt/verify/claim.h>
#include <tc/ir/smt/verify/verify.h>

// Runs claims on values. Only a claim that has been seen to fail counts as refuted. The caller fills in a
// counterexample's place and its two expressions.
namespace tc::smt {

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
std::optional<Counterexample> try_values(const Claim& claim, const WitnessRules& rules, std::span<const Value> values);

/// The same for a fixed series of small, extreme and random values.
std::optional<Counterexample> try_samples(const Claim& claim, const WitnessRules& rules);

}  // namespace tc::smt
