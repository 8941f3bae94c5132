#pragma once

#include <optional>
#include <string>

#include <tc/rules/synthesis/generalize.h>

// Names for a rule and its variables.
namespace tc::synthesis {

/// From the operators of the two sides, as in `div_of_add_to_operand`.
std::string describe_shape(const RuleInstance& rule);

/// With one letter for each variable. A variable of the equation that has such a name keeps it.
Pattern with_short_names(Context& context, const Pattern& pattern);

/// `example` with names that give its variables their types under the rule, where all others are int32. Empty if the
/// rule has too few variables for that.
std::optional<Equation> named_after(Context& context, const Pattern& pattern, const Equation& example);

}  // namespace tc::synthesis
