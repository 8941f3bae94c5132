#include <tc/tools/common/findings.h>

#include <fmt/core.h>

#include <algorithm>

#include <tc/rules/builtin.h>
#include <tc/rules/language/statement.h>
#include <tc/rules/proof/needless_conditions.h>
#include <tc/rules/proof/width_limit.h>

namespace tc {

std::string describe(const Counterexample& counterexample) {
  return fmt::format("counterexample: {}: {}", counterexample.values, counterexample.outcome);
}

std::string list_sides(const Counterexample& counterexample) {
  const std::string first = counterexample.before.empty() ? "(nothing yet)" : counterexample.before;
  return fmt::format("  first:  {}\n  second: {}", first, counterexample.after);
}

std::vector<std::string> accept_verification(const Verification& verification, const Source& source,
                                             std::string_view option) {
  if (const std::optional<Counterexample>& found = verification.counterexample) {
    const std::string maker = found->pass.empty() ? "" : "\nIt was made by the pass '" + found->pass + "'.";
    throw Error(fmt::format("{} refutes a rewrite; {}\n{}{}", option, describe(*found), list_sides(*found), maker),
                found->location, source);
  }
  std::vector<std::string> notes;
  const auto note = [&](Location location, std::string_view text) {
    if (location.line != 0)
      notes.push_back(fmt::format("{}:{}:{}: note: {}", source.name, location.line, location.column, text));
  };
  for (const Location location : verification.undecided) note(location, "a rewrite here is undecided");
  if (verification.divergence) {
    note(*verification.divergence, fmt::format("{} cannot follow the changes from here on", option));
  }
  return notes;
}

std::vector<LintFinding> lint_unrefuted(const std::vector<Rule>& rules, const std::vector<RuleProof>& proofs,
                                        std::vector<Rule> all) {
  std::vector<Rule> standing;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (proofs[i].verdict != RuleVerdict::Refuted) {
      standing.push_back(rules[i]);
    } else {
      std::erase_if(all, [&](const Rule& rule) { return rule.name == rules[i].name; });
    }
    if (proofs[i].is_at_finite_width) {
      rules::limit_width(standing, rules[i].name);
      rules::limit_width(all, rules[i].name);
    }
  }
  std::vector<LintFinding> findings = lint_rules(standing, all);
  // Many conditions of the built-in rules are there only to keep a rule from undoing another.
  const std::unordered_set<std::string> builtin = builtin_statements();
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (builtin.contains(rules::statement_of(rules[i]))) continue;
    std::ranges::move(find_needless_conditions(rules[i], proofs[i]), std::back_inserter(findings));
  }
  return findings;
}

}  // namespace tc
