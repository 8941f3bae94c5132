#include <fmt/core.h>

#include <tc/egraph/graph/rebuild.h>
#include <tc/egraph/match/spellings.h>
#include <tc/egraph/saturate/runner.h>
#include <tc/tests/egraph/support.h>

// Many rules here are not true. They show what a pattern bound, by making it an operand of a bit operator.
namespace tc::egraph {
namespace {

/// Whether saturation joins `goal` to `text`, whatever either costs.
bool reaches(const std::string& text, const std::string& goal, const Given& given) {
  const RuleSet rules = rules_of(given.rules);
  Workbench bench(given.facts, given.options.effort);
  const ClassId root = bench.load(text);
  EXPECT_NE(root, bench.load(goal)) << "no rule is needed for " << goal;
  bench.ladder.start_graph();
  Runner(bench.graph, bench.ladder, rules, bench.statistics).run(root, given.options);
  EXPECT_FALSE(bench.graph.is_dead()) << text;
  rebuild(bench.graph);
  EXPECT_EQ(broken_invariant(bench.graph), "") << text;
  return bench.graph.find(root) == bench.load(goal);
}

bool fires(const std::string& text, const Given& given) { return simplify(text, given).statistics.applications > 0; }

TEST(Match, ABoundConstantTakesEveryTermThatItDivides) {
  const Given split{"rule r(x: int, y: int, c: int): (x * c + y) / c => x ^ y"};
  EXPECT_TRUE(reaches("(i * 8 + j * 4 + k * 2 + n) / 4", "(i * 2 + j) ^ (k * 2 + n)", split));
  EXPECT_TRUE(reaches("(i * 4 + k + 8) / 4", "(i + 2) ^ k", split));
  EXPECT_TRUE(reaches("(k - i * 4) / 4", "-i ^ k", split));
  EXPECT_FALSE(reaches("(i * 8 + j * 4 + k) / 4", "j ^ (i * 8 + k)", split));
}

TEST(Match, ASymbolicFactorTakesEveryTermThatHasIt) {
  const Given split{"rule r(x: int, y: int, c: int): (x * c + y) / c => x ^ y"};
  EXPECT_TRUE(reaches("(i * n + n * j * 3 + k) / n", "(i + j * 3) ^ k", split));
  EXPECT_TRUE(reaches("(i * n * z * 8 + j * n + k) / (n * z * 4)", "(i * 2) ^ (j * n + k)", split));
  EXPECT_TRUE(reaches("(i * n + n + k) / n", "(i + 1) ^ k", split));
  EXPECT_TRUE(reaches("(i * n + i + k) / (n + 1)", "i ^ k", split));
}

TEST(Match, TheRestMayBeZero) {
  const Given split{"rule r(x: int, y: int, c: int): (x * c + y) / c => x + y / c  if c > 0 and y == 0"};
  EXPECT_TRUE(becomes("i * 4 / 4", "i", split));
  EXPECT_TRUE(stays("(i * 4 + j) / 4", split));
}

TEST(Match, ARepeatedVariableTakesTheWholeCommonPart) {
  const Given common{"rule r(x: int, a: int, b: int): min(x + a, x + b) => x + (a ^ b)"};
  EXPECT_TRUE(reaches("min(i + j * 2 + k, n + j * 2 + i)", "i + j * 2 + (k ^ n)", common));
  EXPECT_FALSE(reaches("min(i + j * 2 + k, n + j * 2 + i)", "i + ((j * 2 + k) ^ (j * 2 + n))", common));
  EXPECT_TRUE(reaches("min(i + j, i)", "i + (j ^ 0)", common));
  EXPECT_FALSE(fires("min(i + j, k + n)", common));
}

TEST(Match, TwoRepeatedVariablesShareOutTheirSums) {
  const Given strict{"rule r(a: int, b: int): a <= b and a != b => a < b"};
  EXPECT_TRUE(fires("i <= j and i != j", strict));
  EXPECT_TRUE(fires("j != i * 2 and i * 2 <= j", strict));
  EXPECT_FALSE(fires("i <= j and i != k", strict));
}

TEST(Match, TwoVariablesWithOneFactorShareOutItsMultiples) {
  const Given scaled{"rule r(x: int, y: int, c: const int): x * c < y * c => x < y  if c > 1"};
  EXPECT_TRUE(fires("i * 6 < j * 6 + k * 12", scaled));
  EXPECT_FALSE(fires("i * 6 < j * 7", scaled));
  EXPECT_TRUE(fires("i * 4 == j * 2", {"rule r(x: int, y: int): y * 2 == x * 4 => y == x * 2"}));
  EXPECT_TRUE(fires("(i * 3 + j * 3) / 3", {"rule r(x: int, y: int): (x * 3 + y * 3) / 3 => x + y"}));
}

TEST(Match, AnUnboundConstantRangesOverCoefficientsAndTheirGcds) {
  const auto where = [](int c) {
    return Given{"rule r(x: int, y: int, c: const int, z: int): (x * c + y) / z => x ^ y  if c == " +
                 std::to_string(c)};
  };
  const std::string text = "(i * 12 + j * 18 + k) / n";
  EXPECT_TRUE(reaches(text, "i ^ (j * 18 + k)", where(12)));
  EXPECT_TRUE(reaches(text, "j ^ (i * 12 + k)", where(18)));
  EXPECT_TRUE(reaches(text, "(i * 2 + j * 3) ^ k", where(6)));
  EXPECT_FALSE(fires(text, where(5)));
}

TEST(Match, AMissingCoefficientIsOne) {
  const Given scaled{"rule r(x: int, y: int, c: const int): x / y * c % y => x ^ (c + 100)"};
  EXPECT_TRUE(reaches("i / n * 3 % n", "i ^ 103", scaled));
  EXPECT_TRUE(reaches("i / n % n", "i ^ 101", scaled));
}

TEST(Match, MinusMatchesANegativeCoefficient) {
  const Given minus{"rule r(x: int, y: int, z: int): (x - y) / z => x ^ y"};
  EXPECT_TRUE(reaches("(i + j * -2 + k - z) / n", "(i + k) ^ (j * 2 + z)", minus));
  const Given remainder{"rule r(x: int, c: int): x - x / c * c => x % c"};
  EXPECT_TRUE(reaches("i / 4 * -4 + i", "i % 4", remainder));
  EXPECT_FALSE(fires("i / 4 * 4 + i", remainder));
}

TEST(Match, TermsThatThePatternLeavesOverAreKept) {
  const Given rejoin{"rule r(x: int, c: int): x / c * c + x % c => x"};
  EXPECT_TRUE(reaches("j + i % 4 + k + i / 4 * 4 + 7", "i + j + k + 7", rejoin));
  EXPECT_FALSE(fires("i / 4 * 4 + j % 4 + k", rejoin));
  const Given absorb{"rule r(x: int, y: int): min(x, max(x, y)) => x"};
  EXPECT_TRUE(reaches("min(min(k, max(j, i)), i)", "min(i, k)", absorb));
  const Given logic{"rule r(a: bool, b: bool): a and (a or b) => a"};
  EXPECT_TRUE(reaches("(q or p) and i < j and p", "p and i < j", logic));
}

TEST(Match, TheConditionMayBindAConstant) {
  const Given bound{"rule r(y: int, g: const int, k: const int): floormod(y, g) => y - k * g  if floordiv(y, g) == k",
                    "16 <= i and i < 24 and 16 <= j and j < 25"};
  EXPECT_TRUE(reaches("floormod(i, 8)", "i - 16", bound));
  EXPECT_FALSE(fires("floormod(j, 8)", bound));
}

TEST(Match, ConstTypesAndRepeatsRestrictAVariable) {
  const Given constant{"rule r(x: int, c: const int): x / c => x ^ c"};
  EXPECT_TRUE(fires("i / 3", constant));
  EXPECT_FALSE(fires("i / n", constant));
  const Given repeated{"rule r(x: int): x ^ x => 0"};
  EXPECT_TRUE(becomes("(i + j) ^ (j + i)", "0", repeated));
  EXPECT_TRUE(becomes("l ^ l", "0ll", repeated));
  EXPECT_FALSE(fires("i ^ j", repeated));
  EXPECT_FALSE(fires("u ^ u", repeated));
}

TEST(Match, AConditionMustBeProved) {
  const std::string rule = "rule r(x: int, y: int, c: int): (x * c + y) / c => x  if x >= 0 and 0 <= y and y < c";
  EXPECT_TRUE(becomes("(j * n + k) / n", "j", {rule, "j >= 0 and 0 <= k and k < n"}));
  EXPECT_TRUE(stays("(j * n + k) / n", {rule, "j >= 0 and 0 <= k and k <= n"}));
  EXPECT_TRUE(stays("(j * n + k) / n", {rule, "0 <= k and k < n"}));
}

TEST(Match, FastMathRulesNeedTheOption) {
  const std::string rule = "fast_math rule r(x: float): x + 0.0 => x";
  EXPECT_TRUE(stays("f + 0.0f", {rule}));
  EXPECT_TRUE(becomes("f + 0.0f", "f", {rule, "", {.fast_math = true}}));
}

const char* const kDivToXor = " rule first(x: int, y: int): x / y => x ^ y\n";
const char* const kDivToOr = " rule second(x: int, y: int): x / y => x | y\n";
const char* const kXorToAnd = " rule third(x: int, y: int): x ^ y => x & y\n";

TEST(Strategy, FinalHidesTheMatchedFormButFromLateRules) {
  const std::string first = kDivToXor;
  EXPECT_TRUE(reaches("i / j", "i | j", {first + kDivToOr}));
  EXPECT_FALSE(reaches("i / j", "i | j", {"final" + first + kDivToOr}));
  EXPECT_TRUE(reaches("i / j", "i | j", {"final" + first + "late" + kDivToOr}));
  EXPECT_TRUE(reaches("i / j", "i & j", {"final" + first + kXorToAnd}));
}

TEST(Strategy, ExtractionMayStillChooseWhatFinalReplaced) {
  const Given expand{"final rule r(x: int, y: int): x % y => x - x / y * y"};
  EXPECT_TRUE(fires("i % n + j - j", expand));
  EXPECT_TRUE(becomes("i % n + j - j", "i % n", expand));
}

TEST(Strategy, ExploreWaitsForTheOthersAndSkipsTheFastEffort) {
  const std::string explore = std::string("explore") + kDivToXor;
  EXPECT_TRUE(reaches("i / j", "i & j", {explore + kXorToAnd}));
  EXPECT_FALSE(reaches("i / j", "i ^ j", {explore, "", {.effort = Effort::Fast}}));
  const std::string slower = "rule a(x: int, y: int): x % y => x | y\n final rule b(x: int): x | x => 5\n";
  EXPECT_FALSE(reaches("i % i", "i ^ 9", {"explore rule e(x: int): x % x => x ^ 9\n" + slower}));
}

TEST(Strategy, ALateResultIsNotMatched) {
  const Given late{std::string("late") + kDivToXor + kXorToAnd};
  EXPECT_TRUE(becomes("i / j", "i ^ j", late));
  EXPECT_FALSE(reaches("i / j", "i & j", late));
}

TEST(NoRules, SelectsMinimaAndDivisionsStay) {
  const Given given{.facts = "0 <= i and i < 8 and i < n and j >= 0"};
  for (const char* text : {"min(i, n)", "max(i, 0)", "min(i, 8)", "select(i < j, i, j)", "select(p, i, i)", "i % 8",
                           "(j * 8 + i) / 8", "j * 4 / 2", "j / 2 / 2", "floordiv(j, 4)", "j / 1",
                           "select(f < g, f, g)", "j / 8 * 8 + j % 8", "select(true, i, j)"}) {
    EXPECT_TRUE(stays(text, given));
  }
}

TEST(NoRules, ConstantsAreStillFound) {
  const Given given{.facts = "0 <= i and i < 8 and i < n"};
  EXPECT_TRUE(becomes("i / 8", "0", given));
  EXPECT_TRUE(becomes("max(i, 9)", "9", given));
  EXPECT_TRUE(becomes("(i * 4 + 1) % 2", "1", given));
  EXPECT_TRUE(becomes("select(i < n, 3, j)", "3", given));
  EXPECT_TRUE(becomes("min(i, n) - i", "0", given));
}

TEST(Match, ASumThatIsAFactorDividesWithoutBeingMultipliedOut) {
  const Given split{"rule r(x: int, y: int, c: int): (x * c + y) / c => x  if x >= 0 and 0 <= y and y < c",
                    "i >= 0 and k >= 0 and k <= n"};
  EXPECT_TRUE(becomes("(i * (n + 1) + k) / (n + 1)", "i", split));
}

TEST(Match, ABoundVariableAndALiteralMakeOneConstant) {
  const std::string rule = "rule r(a: int, b: int): floordiv(a + b - 1, b) => 1  if 0 < a and a <= b";
  EXPECT_EQ(simplify("floordiv(n + 7, 8)", {rule}).statistics.matches, 1);
  EXPECT_EQ(simplify("floordiv(n + k - 1, k)", {rule}).statistics.matches, 1);
  EXPECT_EQ(simplify("floordiv(n + 6, 8)", {rule}).statistics.matches, 0);
}

TEST(Match, ASelectMatchesWithTheOppositeComparisonAndItsArmsSwapped) {
  const std::vector<std::array<std::string, 3>> comparisons = {
      {"x > y", "a <= b", "b >= a"}, {"x >= y", "a < b", "b > a"},   {"x < y", "a >= b", "b <= a"},
      {"x <= y", "a > b", "b < a"},  {"x == y", "a != b", "b != a"}, {"x != y", "a == b", "b == a"}};
  for (const std::string type : {"int8", "int16", "int64", "uint8", "uint16", "uint32", "uint64"}) {
    const auto typed = [&](const std::string& test) {
      const auto operand = [&](char name) { return fmt::format("{}({})", type, name == 'a' ? 'l' : 'm'); };
      return operand(test.front()) + test.substr(1, test.size() - 2) + operand(test.back());
    };
    for (const auto& [pattern, opposite, mirrored] : comparisons) {
      const Given given{fmt::format(
          "rule r(x: {0}, y: {0}, t: float32, e: float32): select({1}, exp(t), e) => pow(t, e)", type, pattern)};
      for (const std::string& test : {opposite, mirrored}) {
        EXPECT_TRUE(reaches("select(" + typed(test) + ", g, exp(f))", "pow(f, g)", given)) << type << ' ' << test;
      }
    }
  }
}

TEST(Match, AnOppositeComparisonBindsTheSameOperands) {
  const Given narrow{"rule r(x: uint8, y: uint8, t: uint8): select(x > y, t * t, y) => x / y"};
  EXPECT_TRUE(reaches("select(u <= v, v, u * u)", "u / v", narrow));
  EXPECT_FALSE(fires("select(u < v, v, u * u)", narrow));
  EXPECT_FALSE(fires("select(u <= v, u * u, v)", narrow));
  const Given nested{"rule r(x: int, y: int): select(x > y, x, select(x == 0, y, 7)) => x ^ y"};
  EXPECT_TRUE(reaches("select(i <= j, select(i != 0, 7, j), i)", "i ^ j", nested));
}

TEST(Match, AWrappingExtremumMatchesInEitherOrder) {
  EXPECT_TRUE(reaches("min(v, u * u)", "u / v", {"rule r(x: uint8, y: uint8): min(x * x, y) => x / y"}));
  EXPECT_FALSE(fires("min(g, exp(f))", {"rule r(x: float32, y: float32): min(exp(x), y) => x / y"}));
}

TEST(Match, AnOrderingOfFloatsHasNoOpposite) {
  const Given ordered{"rule r(x: float32, y: float32): select(x > y, exp(x), y) => pow(x, y)"};
  EXPECT_TRUE(reaches("select(g < f, exp(f), g)", "pow(f, g)", ordered));
  EXPECT_FALSE(fires("select(f <= g, g, exp(f))", ordered));
  const Given equal{"rule r(x: float32, y: float32): select(x == y, exp(x), y) => pow(x, y)"};
  EXPECT_TRUE(reaches("select(f != g, g, exp(f))", "pow(f, g)", equal));
}

TEST(Match, AWrappingBoundMatchesTheNextLiteralButNotAroundTheEnd) {
  const Given inner{"rule r(x: uint8, a: int): select(x > 4, a, 1) => a ^ 9"};
  for (const char* text : {"select(u >= uint8(5), i, 1)", "select(u < uint8(5), 1, i)", "select(uint8(4) >= u, 1, i)"})
    EXPECT_TRUE(reaches(text, "i ^ 9", inner)) << text;
  EXPECT_FALSE(fires("select(u >= uint8(4), i, 1)", inner));
  for (const char* bound : {"x > 255", "x <= 255", "x < 0", "0 <= x"}) {
    Context context;
    const RuleSet rules = rules_of(fmt::format("rule r(x: uint8): {} => x == x", bound));
    EXPECT_EQ(spellings_of(context, rules.rewrites().front().left).size(), 1) << bound;
  }
}

TEST(Match, AVeryLongSumIsRewrittenThroughout) {
  constexpr int kPairs = 150;
  std::string digits = "x";
  for (int i = 0; i < kPairs; ++i) {
    const std::string name = "a" + std::to_string(i);
    digits.append(" + ").append(name).append(" / 8 * 8 + ").append(name).append(" % 8");
  }
  const Given join{"final rule r(x: int, c: const int): x / c * c + x % c => x", "", {.overflow = Overflow::Ignore}};
  EXPECT_EQ(simplify(digits, join).statistics.cost_after, kPairs);
}

}  // namespace
}  // namespace tc::egraph
