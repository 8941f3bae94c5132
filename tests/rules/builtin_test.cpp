#include <tc/rules/builtin.h>

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include <tc/rules/admission.h>
#include <tc/rules/gtest.h>
#include <tc/rules/lint.h>

namespace tc {
namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the registration catches what loading throws.
TC_TEST_RULES(BuiltinRule, builtin_rule_files());

TEST(BuiltinRules, PassTheLintAndAreNotTrusted) {
  const std::vector<Rule> rules = parse_rules(builtin_rule_files());
  for (const Rule& rule : rules) EXPECT_FALSE(rule.trusted) << rule.name;
  for (const LintFinding& finding : lint_rules(rules, rules)) EXPECT_FALSE(finding.is_failure()) << describe(finding);
}

TEST(LoadRules, OnlyAUsersOwnUnmarkedRulesGoFirst) {
  const Source mine{"mine.rules", "rule plain(x: int): x / 1 => x  final rule marked(x: int): x % 1 => 0"};
  std::vector<Source> files = builtin_rule_files();
  files.push_back(mine);
  const RuleSet rules = load_rules(files, BuiltinRules::Include);
  for (const Rewrite& rewrite : rules.rewrites())
    EXPECT_EQ(rewrite.goes_first, rewrite.name == "plain") << rewrite.name;
}

TEST(RequireProofs, ProvesARuleOnlyOnce) {
  std::string folder = testing::TempDir() + "proofs-XXXXXX";
  ASSERT_NE(::mkdtemp(folder.data()), nullptr);
  const std::vector<Rule> rules = parse_rules(Source{"mine.rules", "rule r(q: int): q / 2 / 3 => q / 6"});
  EXPECT_EQ(require_proofs(rules, ProofCache(folder)), 1U);
  EXPECT_EQ(require_proofs(rules, ProofCache(folder)), 0U);
  EXPECT_EQ(require_proofs(rules, ProofCache()), 1U);
  std::filesystem::remove_all(folder);
}

TEST(LoadRules, AddsToTheBuiltinRulesOrStandsAlone) {
  const std::vector<Source> files = {{"mine.rules", "rule my_twice(x: float32): x * 2.0 => x + x"}};
  EXPECT_EQ(load_rules(files, BuiltinRules::Exclude).rewrites().size(), 1U);
  EXPECT_EQ(load_rules(files, BuiltinRules::Include).rewrites().size(), builtin_rules().rewrites().size() + 1);
}

TEST(LoadRules, ACopyOfABuiltinFileChangesNothing) {
  EXPECT_EQ(load_rules(builtin_rule_files(), BuiltinRules::Include).rewrites().size(),
            builtin_rules().rewrites().size());
}

}  // namespace
}  // namespace tc
