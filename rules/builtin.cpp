#include <tc/rules/builtin.h>

#include <fnmatch.h>

#include <algorithm>

#include <tc/ir/support/suggestion.h>
#include <tc/rules/language/deferred.h>
#include <tc/rules/language/statement.h>
#include <tc/rules/language/unmatched_pattern.h>

namespace tc {
namespace {

/// The rule `NAME()` is the definition of a function, and cannot be disabled.
bool is_definition(const Rule& rule) { return rule.name.ends_with("()"); }

bool matches(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches(const std::string& pattern, const Rule& rule) {
  return !is_definition(rule) && matches(pattern, rule.name);
}

void require_match(const std::string& pattern, const std::vector<Rule>& all) {
  if (std::ranges::any_of(all, [&](const Rule& rule) { return matches(pattern, rule); })) return;
  std::vector<std::string_view> names;
  std::string function;
  for (const Rule& rule : all) {
    const std::string bare = rule.name.substr(0, rule.name.find('('));
    if (!is_definition(rule)) {
      names.emplace_back(rule.name);
    } else if (matches(pattern, bare) || matches(pattern, rule.name)) {
      function = bare;
    }
  }
  const std::string cause = "cannot disable '" + pattern + "': it matches no rule";
  if (!function.empty()) throw UnmatchedPattern(cause + "; '" + function + "' is a function, which cannot be disabled");
  const std::string hint = did_you_mean(pattern, names);
  throw UnmatchedPattern(cause + (hint.empty() ? "; 'check-rules --list' shows their names" : hint));
}

/// A copy of a built-in rule keeps that rule's turn, so that loading a copy of a built-in file changes nothing.
void let_go_first(std::vector<Rule>& own, const std::vector<Rule>& builtin) {
  for (Rule& rule : own) {
    const auto original = std::ranges::find(builtin, rule.name, &Rule::name);
    const bool is_copy = original != builtin.end() && original->strategy == rule.strategy &&
                         rules::statement_of(*original) == rules::statement_of(rule);
    rule.goes_first = rule.strategy == Strategy::Plain && !is_copy;
  }
}

}  // namespace

std::vector<Source> builtin_rule_files() {
  return {
#include "embedded_rules.inc"
  };
}

std::unordered_set<std::string> builtin_statements() {
  std::unordered_set<std::string> statements;
  for (const Rule& rule : parse_rules(builtin_rule_files())) statements.insert(rules::statement_of(rule));
  return statements;
}

RuleSet builtin_rules() {
  static const RuleSet kRules = rules::defer_rules(builtin_rule_files());
  return kRules;
}

ChosenRules choose_rules(const RuleChoice& choice) {
  ChosenRules chosen{.own = parse_rules(choice.files)};
  if (choice.builtin == BuiltinRules::Include) {
    chosen.all = parse_rules(builtin_rule_files());
    let_go_first(chosen.own, chosen.all);
  }
  chosen.all = overlay_rules(std::move(chosen.all), chosen.own);

  for (const std::string& pattern : choice.disabled) require_match(pattern, chosen.all);
  for (const std::string& pattern : choice.disabled) {
    const auto is_disabled = [&](const Rule& rule) { return matches(pattern, rule); };
    std::erase_if(chosen.own, is_disabled);
    std::erase_if(chosen.all, is_disabled);
  }
  return chosen;
}

RuleSet load_rules(const std::vector<Source>& files, BuiltinRules builtin) {
  if (files.empty() && builtin == BuiltinRules::Include) return builtin_rules();
  return compile_rules(choose_rules({files, builtin}).all);
}

}  // namespace tc
