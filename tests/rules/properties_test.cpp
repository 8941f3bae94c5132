#include <tc/rules/proof/properties.h>
#include <tc/tests/rules/parse_text.h>

#include <gmock/gmock.h>

#include <tc/rules/builtin.h>
#include <tc/rules/prover.h>

namespace tc::rules {
namespace {

PropertyTest test(const Rule& rule, const RuleInstance& instance) {
  return test_instance(instance, match_for(rule.fast_math), usual_input_count(instance));
}

/// The first counterexample that the property tests find by themselves, or nothing.
std::string fault_in(const std::string& text) {
  const Rule rule = parse_one(text);
  for (const RuleInstance& instance : rule.instances) {
    const PropertyTest result = test(rule, instance);
    if (result.counterexample) return describe_counterexample(instance, *result.counterexample);
    EXPECT_GT(result.passed, 0) << text;
  }
  return {};
}

TEST(Properties, RepairMeetsConditionsThatChanceWouldNot) {
  for (const std::string condition :
       {"m == k * d", "k % d == 0 and d > 40", "floordiv(k, d) == m and m > 100", "0 <= k and k < d and d < m",
        "m + 1 == pow2(log2(m + 1))", "k * 3 == 370371", "m == k * d and k == d * d and floormod(x - m, k) == 0"}) {
    const Rule rule = parse_one(
        "rule r(x: int, k: int, d: int, m: const int): min(x / m, k / d) => min(k / d, x / m) if " + condition);
    EXPECT_GT(test_instance(rule.instances.at(0), Match::SameBits, 1000).passed, 400) << condition;
  }
}

TEST(Properties, EveryBuiltinRuleIsTestedOnManyInputs) {
  for (const Rule& rule : parse_rules(builtin_rule_files())) {
    const RuleInstance& instance = rule.instances.front();
    EXPECT_GE(test_instance(instance, match_for(rule.fast_math), 200).passed, 20) << rule.name;
  }
}

TEST(Properties, ReachTheEdgesOfEachType) {
  using testing::StartsWith;
  EXPECT_THAT(fault_in("rule r(x: uint64): x + 1 > x => true"), StartsWith("x = 18446744073709551615:"));
  EXPECT_THAT(fault_in("rule r(x: int16): abs(x) >= 0 => true"), StartsWith("x = -32768:"));
  EXPECT_THAT(fault_in("rule r(x: float32): x == x => true"), StartsWith("x = nan:"));
  EXPECT_THAT(fault_in("rule r(x: float32): x - x => 0.0 if x == x"), StartsWith("x = inf:"));
  EXPECT_THAT(fault_in("rule r(x: float64): x + 0.0 => x"), StartsWith("x = -0.0:"));
  EXPECT_THAT(fault_in("rule r(x: float32): x * 0.5 * 2.0 => x"), testing::ContainsRegex("^x = .*e-(38|45):"));
}

TEST(Properties, ShrinkWithinTheCondition) {
  const Rule rule = parse_one("rule r(k: int, d: int, m: int): m / d + k => k if m == k * d and d > 2");
  const auto number = [](std::int64_t value) { return Value::integer(Type::Int64, value); };
  const Valuation small =
      shrink(rule.instances.at(0), Match::SameBits, {{"k", number(7001)}, {"d", number(1000)}, {"m", number(7001000)}});
  EXPECT_EQ(describe_counterexample(rule.instances.at(0), small),
            "k = 1, d = 3, m = 3: the left side is 2 and the right side is 1");
}

TEST(Properties, FastMathAllowsRoundingAndNoMore) {
  for (const std::string equation :
       {"(x + y - y) * z => x * z", "x / y / z => x / (y * z)", "(x + y) * z => x * z + y * z",
        "x + y < z => x < z - y", "(x + y) * z + x => fma(x + y, z, x)", "exp(x) * exp(y) * z => exp(x + y) * z"}) {
    const std::string rule = "rule r(x: float, y: float, z: float): " + equation;
    EXPECT_EQ(fault_in("fast_math " + rule), "") << equation;
  }
  EXPECT_NE(fault_in("rule r(x: float, y: float): x + y - y => x if abs(x) < 9.0 and abs(y) < 9.0 and x != 0.0"), "");
  EXPECT_NE(fault_in("fast_math rule r(x: float32): x / 3.0 => x * 0.3333"), "");
}

TEST(Properties, AGrossDifferenceRefutesThoughItRestsOnAnInexactCall) {
  EXPECT_EQ(fault_in("trusted rule r(x: float32): exp(x) => x"),
            "x = 0.0: the left side is 1.0 and the right side is 0.0");
  for (const std::string equation :
       {"exp(x) * exp(y) => exp(x * y)", "log(x + y) => log(x) + log(y)", "pow(pow(x, y), y) => pow(x, y + y)",
        "sin(x + y) => sin(x) * cos(y) - cos(x) * sin(y)", "exp(x) < y => x < y", "exp(x + y) => exp(y + x) * 1.01"}) {
    EXPECT_NE(fault_in("trusted fast_math rule r(x: float, y: float): " + equation), "") << equation;
    EXPECT_NE(fault_in("trusted rule r(x: float, y: float): " + equation), "") << equation;
  }
}

TEST(Properties, AnIllConditionedIdentityIsNotRefuted) {
  for (const std::string equation :
       {"log(exp(x)) + y => x + y", "exp(x) / exp(y) => exp(x - y)", "log(x) - log(y) => log(x / y) if y > 0.0",
        "sin(x + y) => sin(x) * cos(y) + cos(x) * sin(y)",
        "cosh(x) * cosh(x) - sinh(x) * sinh(x) + y => 1.0 + y if x == x",
        "(1.0 - cos(x)) * y => 2.0 * sin(x * 0.5) * sin(x * 0.5) * y", "tan(x + y) => sin(x + y) / cos(x + y)",
        "tanh(x) * y => (exp(x + x) - 1.0) / (exp(x + x) + 1.0) * y", "pow(x, y) => exp(y * log(x)) if x > 0.0",
        "sigmoid(x - 90.0) * y => exp(x - 90.0) / (1.0 + exp(x - 90.0)) * y", "atanh(tanh(x)) * y => x * y",
        "pow(pow(x, y), y) => pow(x, y * y) if x > 0.0", "log(x) / 0.693147 * y => log2(x) * y",
        "exp(x) < exp(y) => x < y"}) {
    for (const std::string mark : {"", "fast_math "}) {
      const Rule rule = parse_one((mark + "rule r(x: float, y: float): ").append(equation));
      for (const RuleInstance& instance : rule.instances) {
        const auto found = test_instance(instance, match_for(rule.fast_math), 2000).counterexample;
        EXPECT_FALSE(found) << mark << equation << ": " << describe_counterexample(instance, *found);
      }
    }
  }
}

TEST(Properties, ASlightDifferenceThatRestsOnAnInexactCallRefutesNothing) {
  const Rule rule = parse_one("rule r(x: float32): exp(x) => exp(x) * 1.00001");
  const PropertyTest result = test(rule, rule.instances.at(0));
  EXPECT_FALSE(result.counterexample);
  EXPECT_TRUE(result.inexact_difference);
  EXPECT_THAT(prove_rule(rule).detail,
              testing::HasSubstr("x = 0.0: the left side is 1.0 and the right side is 1.00001"));
}

TEST(Properties, Z3FindsWhatTheyMiss) {
  const std::string wrong = "rule r(x: uint32): x * 2654435761 == 77 => false";
  EXPECT_EQ(fault_in(wrong), "");
  EXPECT_EQ(prove_rule(parse_one(wrong)).verdict, RuleVerdict::Refuted);

  const RuleProof rare = prove_rule(parse_one("rule r(x: uint32): x / x => 1 if x * 2654435761 == 77"));
  EXPECT_EQ(rare.verdict, RuleVerdict::Proved);
  EXPECT_EQ(rare.inputs_passed, 1);
}

}  // namespace
}  // namespace tc::rules
