#include <tc/tools/tc-rewrite/missing_rule.h>

#include <algorithm>

#include <fmt/core.h>

#include <tc/ir/support/suggestion.h>
#include <tc/rules/builtin.h>
#include <tc/tools/tc-rewrite/inputs.h>

namespace tc::cli {
namespace {

std::string hint_for(const std::string& name, const RuleSet& rules) {
  std::vector<std::string_view> names;
  for (const Rewrite& rule : rules.rewrites()) names.emplace_back(rule.name);
  const std::string hint = did_you_mean(name, names);
  return hint.empty() ? "; check-rules --list gives the names" : hint;
}

std::string_view why_left_out(const Rewrite& rule, const Request& request) {
  if (request.options.level == 0) return "-O0 rewrites nothing";
  const RuleSet defaults = builtin_rules();
  const Rewrite* const builtin = find_rule(defaults, rule.name);
  if (request.no_default_rules && builtin != nullptr && builtin->file == rule.file)
    return "it is built in, and --no-default-rules leaves those out";
  return "it is disabled by --disable-rule";
}

}  // namespace

const Rewrite* find_rule(const RuleSet& rules, const std::string& name) {
  const auto found = std::ranges::find(rules.rewrites(), name, &Rewrite::name);
  return found == rules.rewrites().end() ? nullptr : &*found;
}

std::string explain_missing_rule(const std::string& name, const Request& request) {
  const RuleSet all = load_rules(read_sources(request.rule_files), BuiltinRules::Include);
  const Rewrite* const rule = find_rule(all, name);
  if (rule == nullptr) throw UsageError(fmt::format("--why-not: no rule is named '{}'{}", name, hint_for(name, all)));
  return fmt::format("rule {} ({}:{}) was not tried: {}\n", name, rule->file, rule->location.line,
                     why_left_out(*rule, request));
}

}  // namespace tc::cli
