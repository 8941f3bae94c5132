#include <tc/rules/builtin.h>

#include <gtest/gtest.h>

#include <tc/rules/proof/lint.h>
#include <tc/rules/prover.h>
#include <tc/tests/rules/rule_parameter.h>

namespace tc {
namespace {

using BuiltinRule = testing::TestWithParam<Rule>;

// They are not proved at start-up, so nothing would keep one from the terms that a proof at a finite width leaves out.
TEST_P(BuiltinRule, IsProvedForIntegersOfAnySize) {
  const RuleProof proof = prove_rule(GetParam());
  EXPECT_EQ(proof.verdict, RuleVerdict::Proved) << describe(GetParam(), proof);
  EXPECT_FALSE(proof.is_at_finite_width) << "bound each int variable in the rule's condition";
}

INSTANTIATE_TEST_SUITE_P(Rules, BuiltinRule, testing::ValuesIn(parse_rules(builtin_rule_files())), RuleName());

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
