#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <tc/ir/eval/evaluate.h>
#include <tc/rules/rule.h>

// Runs a rule in the evaluator at one point. Z3 has no part in it.
namespace tc::rules {

/// The total meaning of `expr`, or where that is unknown, what this machine's math library makes of it.
std::optional<Value> best_value(Expr expr, const Valuation& valuation);

enum class Match : std::uint8_t { SameBits, WithinRounding };

constexpr Match match_for(bool fast_math) { return fast_math ? Match::WithinRounding : Match::SameBits; }

enum class Comparison : std::uint8_t {
  ConditionFails,
  /// A side has no value here, or its rounding error has no bound.
  Skipped,
  Agree,
  /// A counterexample.
  Differ,
  /// The difference rests on an inexact call, and is not gross: another math library might not show it.
  DifferInexactly,
};

Comparison compare_sides(const RuleInstance& instance, const Valuation& point, Match match);

/// `x = 1, y = 0: the left side is 0 and the right side is 1`
std::string describe_counterexample(const RuleInstance& instance, const Valuation& counterexample);

/// The instance for undeclared loads needs no check of its own: whatever type they have, another instance covers it.
bool is_covered_by_others(const RuleInstance& instance);

}  // namespace tc::rules
