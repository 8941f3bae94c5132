#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <tc/rules/rule.h>

// Writes rules as a person would: with infix operators, few brackets, and numbers that take their neighbours' types.
namespace tc::rules {

/// `e` has no loads and no unknown calls, and the operands of each operation have one type.
std::string notation_of(Expr e);

/// `left => right  if condition`. The last two may be null.
std::string notation_of(Expr left, Expr right, Expr condition);

/// How the variables of a rule are declared.
enum class Typing : std::uint8_t {
  AsGiven,
  /// float32 as `float`, and uint32 as `uint`.
  WholeFamilies,
};

/// A rule with this one instance, and a line break at the end.
std::string write_rule(std::string_view name, const RuleInstance& instance, bool fast_math,
                       Typing typing = Typing::AsGiven);

/// The one rule of `text`. Empty if the language does not allow it.
std::optional<Rule> read_rule(std::string text);

}  // namespace tc::rules
