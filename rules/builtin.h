#pragma once

#include <cstdint>
#include <vector>

#include <tc/rules/rule.h>

namespace tc {

/// The files rules/*.rules, as they were when the library was built.
std::vector<Source> builtin_rule_files();

/// The built-in rules. They are compiled at the first call, without Z3.
RuleSet builtin_rules();

enum class BuiltinRules : std::uint8_t { Include, Exclude };

/// The rules of `files`, laid over the built-in ones if those are included. It proves nothing. Throws Error.
RuleSet load_rules(const std::vector<Source>& files, BuiltinRules builtin);

}  // namespace tc
