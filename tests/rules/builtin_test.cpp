#include <tc/rules/builtin.h>

#include <gtest/gtest.h>

#include <tc/rules/prover.h>
#include <tc/tests/rules/rule_parameter.h>

namespace tc {
namespace {

using BuiltinRule = testing::TestWithParam<Rule>;

TEST_P(BuiltinRule, IsProved) {
  const RuleProof proof = prove_rule(GetParam());
  EXPECT_EQ(proof.verdict, RuleVerdict::Proved) << describe(GetParam(), proof);
}

INSTANTIATE_TEST_SUITE_P(Rules, BuiltinRule, testing::ValuesIn(parse_rules(builtin_rule_files())), RuleName());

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
