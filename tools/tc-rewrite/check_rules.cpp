#include <algorithm>

#include <tc/rules/builtin.h>
#include <tc/rules/prover.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/inputs.h>

namespace tc::cli {

ExitStatus check_rules(const Request& request) {
  std::vector<std::string> paths = request.inputs;
  paths.insert(paths.end(), request.rule_files.begin(), request.rule_files.end());
  if (paths.empty() && request.no_default_rules) throw UsageError("--no-default-rules leaves no rules to check");
  const std::vector<Rule> rules = parse_rules(paths.empty() ? builtin_rule_files() : read_sources(paths));

  const std::vector<RuleProof> proofs = prove_rules(rules);
  for (std::size_t i = 0; i < rules.size(); ++i) print(describe(rules[i], proofs[i]) + '\n');

  const auto proved = std::ranges::count(proofs, RuleVerdict::Proved, &RuleProof::verdict);
  const auto undecided = std::ranges::count(proofs, RuleVerdict::Undecided, &RuleProof::verdict);
  print(summarize(proofs) + '\n');
  if (proved + undecided < std::ssize(proofs)) return ExitStatus::Rejected;
  return undecided > 0 ? ExitStatus::Undecided : ExitStatus::Done;
}

}  // namespace tc::cli
