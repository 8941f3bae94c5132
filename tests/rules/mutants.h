#pragma once

#include <string>
#include <vector>

#include <tc/ir/error.h>

namespace tc {

struct RuleText {
  /// Up to the end of the condition.
  std::string statement;
  /// The `have` lines.
  std::string lemmas;
};

/// The rules of a file that is laid out as the built-in ones are: only a rule's first line starts at the margin.
std::vector<RuleText> split_rules(const Source& file);

/// `statement` with one part of its condition dropped, or one constant or operator changed, in every possible way.
/// Some of these are not well-formed rules.
std::vector<std::string> mutants_of(const std::string& statement);

}  // namespace tc
