#include <algorithm>

#include <tc/rules/admission.h>
#include <tc/rules/builtin.h>
#include <tc/rules/proof/lint.h>
#include <tc/rules/prover.h>
#include <tc/rules/synthesis/repair.h>
#include <tc/tools/common/findings.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/progress.h>

namespace tc::cli {
namespace {

ExitStatus list(const std::vector<Rule>& rules) {
  std::string lines;
  for (const Rule& rule : rules) {
    lines += rule.file + ':' + std::to_string(rule.location.line) + ": " + rule.name;
    lines += rule.trusted ? " (trusted)\n" : "\n";
  }
  print(lines);
  return ExitStatus::Done;
}

}  // namespace

ExitStatus check_rules(const Request& request) {
  std::vector<std::string> paths = request.inputs;
  paths.insert(paths.end(), request.rule_files.begin(), request.rule_files.end());
  if (paths.empty() && request.no_default_rules) throw UsageError("--no-default-rules leaves no rules to check");
  const BuiltinRules builtin = request.no_default_rules ? BuiltinRules::Exclude : BuiltinRules::Include;
  const ChosenRules chosen = choose_rules({read_sources(paths), builtin, request.disabled_rules});
  const std::vector<Rule>& rules = paths.empty() ? chosen.all : chosen.own;
  if (request.list_rules) return list(rules);

  ProgressLine progress;
  // The built-in rules are taken as proved wherever they are loaded, so this is where they must really be.
  const ProofCache cache = paths.empty() ? ProofCache() : ProofCache::of_user();
  const std::vector<RuleProof> proofs = prove_and_remember(rules, cache, progress.for_proofs());
  for (std::size_t i = 0; i < rules.size(); ++i) {
    std::string lines = describe(rules[i], proofs[i]) + '\n';
    if (proofs[i].verdict == RuleVerdict::Refuted) {
      progress.show("looking for a condition for " + rules[i].name);
      if (const std::string repair = synthesis::find_repair(rules[i]); !repair.empty())
        lines += "  holds if " + repair + '\n';
    }
    progress.clear();
    print(lines);
  }
  progress.show("linting");
  const std::vector<LintFinding> findings = lint_unrefuted(rules, proofs, chosen.all);
  progress.clear();
  for (const LintFinding& finding : findings) print(describe(finding) + '\n');
  const bool passes_lint = std::ranges::none_of(findings, &LintFinding::is_failure);

  const auto proved = std::ranges::count(proofs, RuleVerdict::Proved, &RuleProof::verdict);
  const auto undecided = std::ranges::count(proofs, RuleVerdict::Undecided, &RuleProof::verdict);
  print(summarize(proofs) + '\n');
  if (!passes_lint || proved + undecided < std::ssize(proofs)) return ExitStatus::Rejected;
  return undecided > 0 ? ExitStatus::Undecided : ExitStatus::Done;
}

}  // namespace tc::cli
