#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tc/rules/rule.h>

namespace tc {

struct LintFinding {
  enum class Kind : std::uint8_t {
    // Failures.
    NeverFires,
    /// It fires on an `example not`.
    FiresWrongly,
    /// The two sides of an example differ, or the optimizer ends at something dearer than the right one.
    MissesResult,
    // Warnings.
    /// The other rules get as far without it.
    Derived,
    ExhaustsBudget,
    NeedlessCondition,
  };

  Kind kind = Kind::NeverFires;
  std::string rule;
  std::string file;
  Location location;
  std::string message;

  bool is_failure() const { return kind < Kind::Derived; }
};

/// Runs the optimizer on each of `rules` and its examples. `all` are the rules that they will be used among; those of
/// `rules` may be in it.
std::vector<LintFinding> lint_rules(const std::vector<Rule>& rules, const std::vector<Rule>& all);

/// `file:line:column: error: name: message`, or the same with `warning`.
std::string describe(const LintFinding& finding);

}  // namespace tc
