#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <tc/rules/synthesis/generalize.h>
#include <tc/rules/synthesis/lookalikes.h>
#include <tc/rules/synthesis/rulebook.h>

namespace tc::synthesis {

/// A rule that has passed the prover.
struct WrittenRule {
  /// Without an example.
  std::string text;
  /// As `--rules` would load the text.
  Rule rule;
  Pattern pattern;
  /// What it was made from.
  Equation equation;
};

std::vector<Rule> rules_of(const std::vector<WrittenRule>& written);

/// Writes rules, under names that differ from each other and from those of `base`.
class Author {
 public:
  using Test = std::function<bool(const Rule&)>;

  Author(const SearchContext& search, const RuleSet& base) : search_(search), base_(base) {}

  /// The most general rule found for `equation` that `helps`.
  std::optional<WrittenRule> write(const Equation& equation, const Test& helps);

  /// Names `kept` afresh, as if the other rules had not been written.
  void keep_only(std::vector<WrittenRule>& kept);

  /// `term` with a cheaper right side, for which the rule that says no more than that passes `is_usable`.
  std::optional<Equation> with_cheaper_form(Equation term, Depth depth, const Test& is_usable);

  /// The text of `written` with an example on which it fires among `rulebook`: `input` if it is given and can be
  /// written, and else a smaller one. It keeps only the facts that it needs.
  std::string with_example(const WrittenRule& written, const std::optional<Equation>& input, Rulebook& rulebook);

 private:
  std::string name_for(const RuleInstance& rule) const;
  std::optional<std::pair<std::string, Rule>> prove(const std::string& name, const RuleInstance& rule);

  const SearchContext& search_;
  const RuleSet& base_;
  std::vector<std::string> names_;
};

}  // namespace tc::synthesis
