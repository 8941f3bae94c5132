#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include <tc/ir/text/printer.h>
#include <tc/rules/rule.h>
#include <tc/tests/rules/parse_text.h>

namespace tc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::string> labels(const std::string& text) {
  const Rule rule = parse_one(text);
  std::vector<std::string> all(rule.instances.size());
  std::ranges::transform(rule.instances, all.begin(), &RuleInstance::label);
  return all;
}

std::string error_of(const std::string& text) {
  try {
    parse(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(RuleLanguage, AWidthIsANumberOfItsNeighboursType) {
  const Rule rule = parse_one("rule r(x: float16|float64): bits(x) >> (width(x) - 1) => width(x)");
  EXPECT_EQ(to_string(rule.instances.at(0).right), "(uint16_t)16");
  EXPECT_EQ(to_string(rule.instances.at(1).left), "right_shift(bit_cast<uint64>(x), (64ull - 1ull))");
  EXPECT_EQ(parse_one("rule r(x: int): x >> width(x) => 0").instances.size(), 2U);
  EXPECT_THAT(error_of("rule r(x: int, y: int): x + width(y) => y"), HasSubstr("'y' is unbound"));
  EXPECT_THAT(error_of("rule r(x: int): x + 1 => x if is_pow2(x)"), HasSubstr("declare 'x' as const"));
  EXPECT_THAT(error_of("rule r(x: float): bit_cast<uint32>(x) => 0"), HasSubstr("found float16 and uint32"));
}

TEST(RuleLanguage, ReadsRulesOverSeveralLines) {
  const std::vector<Rule> rules = parse(R"(// A comment.
final rule first(x: int, c: const int):
    x * c / c => x  // Another.
    if c != 0
  have x * c % c == 0
  example i * 4 / 4 => i  if i > 0
fast_math explore rule second(x: float32): x + 0.0 => x)");
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules[0].name, "first");
  EXPECT_EQ(rules[0].location.line, 2);
  EXPECT_EQ(rules[0].strategy, Strategy::Final);
  EXPECT_FALSE(rules[0].fast_math);
  ASSERT_EQ(rules[0].instances.size(), 1U);
  const RuleInstance& instance = rules[0].instances[0];
  EXPECT_EQ(to_string(instance.left), "((x * c) / c)");
  EXPECT_EQ(instance.left.type(), Type::Int64);
  EXPECT_EQ(instance.condition.op(), Op::Ne);
  EXPECT_THAT(instance.constants, ElementsAre(instance.left[1]));
  EXPECT_EQ(instance.lemmas.size(), 1U);
  EXPECT_EQ(to_string(rules[0].examples.at(0).facts), "(i > 0)");
  EXPECT_EQ(rules[1].strategy, Strategy::Explore);
  EXPECT_TRUE(rules[1].fast_math);
}

TEST(RuleLanguage, AFileMayBeEmpty) { EXPECT_TRUE(parse("// Nothing yet.\n").empty()); }

TEST(RuleLanguage, OneSetSharesATypeAndDifferentSetsDoNot) {
  EXPECT_THAT(labels("rule r(a: int8|uint8, b: const int8|uint8): a - b + b => a"), ElementsAre("a: int8", "a: uint8"));
  EXPECT_EQ(labels("rule r(a: int8|uint8, b: float): select(b < b, a, a) => a").size(), 8U);
}

TEST(RuleLanguage, AnySkipsTypesThatDoNotFit) {
  EXPECT_THAT(labels("rule r(x: any): x * 0.5 => x / 2.0"),
              ElementsAre("x: float16", "x: bfloat16", "x: float32", "x: float64"));
  EXPECT_THAT(error_of("rule r(x: any): (x & 1) * 0.5 => x"), HasSubstr("error: "));
}

TEST(RuleLanguage, OnlyRulesForEveryTypeReachUndeclaredLoads) {
  EXPECT_THAT(labels("rule r(c: bool, a: any): select(c, a, a) => a"), testing::Contains("a: unknown"));
  EXPECT_THAT(labels("rule r(a: any): a * 1 => a"), testing::Not(testing::Contains("a: unknown")));
  EXPECT_THAT(labels("rule r(a: any, i: int): select(i < i, a, a) => a"),
              testing::Not(testing::Contains("a: unknown")));
}

TEST(RuleLanguage, OperatorListsVaryTogether) {
  const Rule rule = parse_one("rule r(x: int, y: int, op: min|max, dual: max|min): op(x, dual(x, y)) => x");
  ASSERT_EQ(rule.instances.size(), 2U);
  EXPECT_EQ(rule.instances[1].left.op(), Op::Max);
  EXPECT_EQ(rule.instances[1].left[1].op(), Op::Min);
  EXPECT_THAT(labels("rule r(x: int, op: &|||^|<<): op(x, x) => x"), ElementsAre("op: &", "op: |", "op: ^", "op: <<"));
  EXPECT_THAT(labels("rule r(x: int, op: <|<=|==|!=): op(x, x) => true"),
              ElementsAre("op: <", "op: <=", "op: ==", "op: !="));
}

TEST(RuleLanguage, IntIsTwoInstancesOnlyWhereTheWidthShows) {
  EXPECT_EQ(labels("rule r(x: int): x >> 0 => x").size(), 1U);
  EXPECT_EQ(labels("rule r(x: int): logical_right_shift(x, 0) => x").size(), 2U);
  EXPECT_EQ(parse_one("rule r(x: int32): logical_right_shift(x, 0) => x").instances.at(0).left.type(), Type::Int32);
}

TEST(RuleLanguage, AnEquationInTheConditionBindsAConstant) {
  const std::string head = "late rule r(x: int, d: int, q: const int): x % d => x - q * d if ";
  EXPECT_EQ(parse_one(head + "d > 0 and x / d == q").strategy, Strategy::Late);
  EXPECT_THAT(error_of(head + "d > 0 or x / d == q"), HasSubstr("'q' is unbound"));
  EXPECT_THAT(error_of(head + "x / q == q"), HasSubstr("'q' is unbound"));
}

TEST(RuleLanguage, CastsToTheTypeOfAVariable) {
  const Rule rule = parse_one("rule r(x: int8|uint16): cast_like(int64(x), x) => x");
  EXPECT_EQ(rule.instances.at(1).left.op(), Op::Cast);
  EXPECT_EQ(rule.instances.at(1).left.type(), Type::UInt16);
}

TEST(RuleLanguage, ConstantFunctionsBringTheirDomains) {
  const Rule rule = parse_one("rule r(x: int, n: const int): x << n => x * pow2(n)");
  EXPECT_EQ(to_string(rule.instances.at(0).condition), "((n >= 0ll) and (n < 63ll))");
}

TEST(RuleLanguage, AnExampleTakesTypesFromTheRule) {
  const Rule rule = parse_one("rule r(x: float): -(-x) => x  example select(i < 0, -(-x), x) => x");
  EXPECT_EQ(rule.examples.at(0).input.type(), Type::Float32);
  EXPECT_EQ(rule.examples.at(0).input[0][0].type(), Type::Int32);
}

TEST(RuleLanguage, ALaterRuleOfTheSameNameTakesThePlaceOfABaseRule) {
  const std::vector<Rule> rules = overlay_rules(parse("rule a(x: int): x / 1 => x rule b(x: int): x % 1 => 0"),
                                                parse("rule c(x: int): x / -1 => -x final rule a(x: int): x / 1 => x"));
  ASSERT_EQ(rules.size(), 3U);
  EXPECT_EQ(rules[0].strategy, Strategy::Final);
  EXPECT_EQ(rules[2].name, "c");
}

TEST(RuleLanguage, ErrorsAreLocated) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"rule r(x: int, y: int): x / 1 => y", "1:34", "'y' is unbound"},
      {"rule r(x: int, y: int): x / 1 => x if y > 0", "1:39", "'y' is unbound"},
      {"rule r(x: int): x / 1 => z", "1:26", "'z'"},
      {"rule r(x: int): x / 1 => x < 1", "1:23", "type mismatch"},
      {"rule r(x: int): x / 1 => x if x", "1:31", "must be bool"},
      {"rule r(x: int, y: float32): x + y => y + x", "1:29", "write a cast"},
      {"rule r(x: int): frob(x) => x", "1:17", "frob"},
      {"rule r(x: int): x / 1 => x\nrule r(x: int): x % 1 => 0", "2:6", "first used at test.rules:1"},
      {"rule r(x: int): x => x + 0", "1:17", "bare variable"},
      {"rule r(x: integer): x / 1 => x", "1:11", "unknown type 'integer'"},
      {"rule r(x: int, x: int): x / 1 => x", "1:16", "declared twice"},
      {"rule r(x: int, f: +|-, g: *): f(x, x) => x", "1:27", "as long as"},
      {"rule r(x: int, f: +|): f(x, x) => x", "1:19", "expected operators"},
      {"rule r(x: int, f: +|-): f(x) => x", "1:25", "apply it as f(a, b)"},
      {"rule r(x: int): x / 1 => gcd(x, 0)", "1:8", "declare 'x' as const"},
      {"final explore rule r(x: int): x / 1 => x", "1:7", "only one of"},
      {"rule r(x: int): x / 1 x", "1:23", "expected '=>'"},
      {"example x => x", "1:1", "expected 'rule'"},
  };
  for (const auto& [text, place, cause] : cases) {
    EXPECT_THAT(error_of(text), testing::AllOf(StartsWith("test.rules:" + place + ": error: "), HasSubstr(cause)))
        << text;
  }
}

TEST(RuleLanguage, RefusesRulesOfAbsurdSize) {
  std::string sum = "x";
  for (int i = 0; i < 5000; ++i) sum += " + x";
  EXPECT_THAT(error_of("rule r(x: int): " + sum + " => x"), HasSubstr("may nest at most"));
  EXPECT_THAT(error_of("rule r(a: any, b: any|int, c: any|uint, d: any|bool): -a => a"), HasSubstr("choices of types"));
}

}  // namespace
}  // namespace tc
