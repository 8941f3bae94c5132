#pragma once

#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include <tc/rules/rule.h>

namespace tc {

/// The files rules/*.rules, as they were when the library was built.
std::vector<Source> builtin_rule_files();

/// What each of their rules says, whatever its name and examples.
std::unordered_set<std::string> builtin_statements();

/// The built-in rules. Those of an operator are compiled when it is first met, without Z3.
TC_EXPORT RuleSet builtin_rules();

enum class BuiltinRules : std::uint8_t { Include, Exclude };

struct RuleChoice {
  std::vector<Source> files;
  BuiltinRules builtin = BuiltinRules::Include;
  /// Shell patterns, with `*`, `?` and `[...]`, for the names of rules to leave out.
  std::vector<std::string> disabled;
};

struct ChosenRules {
  /// Those from the files.
  std::vector<Rule> own;
  /// The same, laid over the built-in ones if those are included.
  std::vector<Rule> all;
};

/// It proves nothing. Throws Error, also for a pattern that matches no rule.
ChosenRules choose_rules(const RuleChoice& choice);

/// The rules of `files`, laid over the built-in ones if those are included. It proves nothing, unlike
/// `load_proved_rules`. Throws Error.
RuleSet load_rules(const std::vector<Source>& files, BuiltinRules builtin);

}  // namespace tc
