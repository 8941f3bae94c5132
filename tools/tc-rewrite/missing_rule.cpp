#include <tc/tools/tc-rewrite/missing_rule.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include <tc/rules/builtin.h>
#include <tc/tools/tc-rewrite/inputs.h>

namespace tc::cli {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c == b[j] ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

std::string suggestion(const RuleSet& rules, const std::string& name) {
  const auto distance = [&name](const Rewrite& rule) { return edit_distance(name, rule.name); };
  const auto nearest = std::ranges::min_element(rules.rewrites(), {}, distance);
  if (nearest == rules.rewrites().end() || distance(*nearest) * 2 > name.size()) {
    return "check-rules --list gives the names";
  }
  return "did you mean '" + nearest->name + "'?";
}

std::string_view why_left_out(const Rewrite& rule, const Request& request) {
  if (request.options.level == 0) return "-O0 rewrites nothing";
  const bool is_own = std::ranges::count(request.rule_files, rule.file) > 0;
  if (request.no_default_rules && !is_own) return "it is built in, and --no-default-rules leaves those out";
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
  if (rule == nullptr)
    throw UsageError(fmt::format("--why-not: no rule is named '{}'; {}", name, suggestion(all, name)));
  return fmt::format("rule {} ({}:{}) was not tried: {}\n", name, rule->file, rule->location.line,
                     why_left_out(*rule, request));
}

}  // namespace tc::cli
