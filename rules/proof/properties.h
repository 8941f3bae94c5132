#pragma once

#include <optional>

#include <tc/rules/proof/counterexample.h>

// Property tests of one instance of a rule. They are seeded, so every run tries the same inputs.
namespace tc::rules {

struct PropertyTest {
  /// Shrunk. It has a zero divisor only if all the failing inputs had one.
  std::optional<Valuation> counterexample;
  /// The sides differ here under this machine's math library, which refutes nothing.
  std::optional<Valuation> inexact_difference;
  bool met_condition = false;
  /// The inputs that met the condition and gave the two sides matching values.
  int passed = 0;
};

/// What happens at such a point rests on the convention for `x / 0`, and may hide what matters more.
bool divides_by_zero(const RuleInstance& instance, const Valuation& point);

/// How many inputs `instance` is usually tested on. It grows with the number of variables.
int usual_input_count(const RuleInstance& instance);

/// About how many operations the evaluator runs to draw and test one input.
std::int64_t work_per_input(const RuleInstance& instance, Match match);

PropertyTest test_instance(const RuleInstance& instance, Match match, int input_count);

/// A point at least as plain as `point`, at which the sides compare as they do there. It brings in no zero divisor.
Valuation shrink(const RuleInstance& instance, Match match, Valuation point);

}  // namespace tc::rules
