#include <algorithm>

#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

Given ignoring_overflow(const std::string& rules = "") { return {rules, "", {.overflow = Overflow::Ignore}}; }

TEST(Extract, ASharedTermCountsOnce) {
  const auto cost = [](const std::string& text) { return simplify(text).statistics.cost_before; };
  EXPECT_EQ(cost("min(i / n, j / n)"), 16 + 16 + 1);
  EXPECT_EQ(cost("min(i / n, i / n)"), 16 + 1);
}

TEST(Extract, ADearerFormWinsWhereItsPartsAreShared) {
  const Given expand = ignoring_overflow("rule r(x: int, y: int): x % y => x - x / y * y");
  EXPECT_TRUE(stays("i % n", expand));
  const Statistics shared = simplify("min(i % n, i / n)", expand).statistics;
  EXPECT_EQ(shared.cost_before, 16 + 16 + 1);
  EXPECT_EQ(shared.cost_after, 16 + 2 + 1 + 1);
}

TEST(Extract, ALoadLeavesAGuardThatAlwaysHolds) {
  const Given given{"rule r(p: bool, a: int, b: int): select(p, a, b) => a  if p", "i < 4"};
  EXPECT_TRUE(becomes("select(i < 8, A[i + 1] / n, 0)", "A[i + 1] / n", given));
}

TEST(Extract, ATieKeepsTheSpellingOfTheInput) {
  for (const char* text : {"z + (y + x)", "3 + x", "4 * x", "y > x", "max(y, x)", "q and p", "f * 2.00000000f"}) {
    EXPECT_TRUE(stays(text, ignoring_overflow()));
  }
  const Given swap{"rule r(x: int, y: int): select(x < y, x, y) => select(y <= x, y, x)"};
  EXPECT_EQ(simplify("select(i < j, i, j)", swap).statistics.applications, 1);
  EXPECT_TRUE(stays("select(i < j, i, j)", swap));
}

TEST(Extract, SumsAreCancelledAndFactored) {
  EXPECT_TRUE(becomes("x + y + 3 - x - 3", "y"));
  EXPECT_TRUE(becomes("x * 4 + y * 4", "(x + y) * 4"));
}

TEST(Extract, AProductIsMadeOnlyWhereItFits) {
  const std::string rule = "rule r(x: int, y: int, c: const int): floordiv(x, c) < y => x < y * c  if c > 0";
  const std::string text = "floordiv(x, 4) < y";
  EXPECT_TRUE(stays(text, {rule}));
  EXPECT_TRUE(becomes(text, "x < y * 4", ignoring_overflow(rule)));
  EXPECT_TRUE(becomes(text, "x < y * 4", {rule, "0 <= y and y <= 536870911"}));
  EXPECT_NE(simplify(text, {rule, "0 <= y and y <= 536870912"}).text, printed("x < y * 4"));
}

TEST(Extract, OnlyWhatIsCertainToBeEvaluatedIsKnownToFit) {
  const Given given{"rule r(x: int, y: int, c: const int): floordiv(x, c) < y => x < y * c  if c > 0"};
  EXPECT_TRUE(becomes("select(floordiv(x, 4) < y, i, j) ^ (y * 4)", "select(x < y * 4, i, j) ^ (y * 4)", given));
  EXPECT_TRUE(stays("select(floordiv(x, 4) < y, i, select(p, y * 4, j))", given));
}

TEST(Extract, APartialSumMustFitToo) {
  // At x = 0 the input is defined even where y + w overflows.
  const std::string rule = "rule r(x: int, y: int, w: int): x * y + x * w => x * (y + w)";
  EXPECT_TRUE(becomes("x * y + x * w", "x * (y + w)", ignoring_overflow(rule)));
  EXPECT_TRUE(stays("x * y + x * w", {rule}));
}

TEST(Extract, ADivisionStaysUnderItsGuard) {
  const std::string rule = "rule r(x: int, y: int): select(y != 0, x / y, 0) => x / y";
  EXPECT_TRUE(stays("select(n != 0, i / n, 0)", {rule}));
  EXPECT_TRUE(stays("select(n != 0, i / n, 0)", ignoring_overflow(rule)));
  EXPECT_EQ(simplify("select(n != 0, i / n, 0)", {rule}).statistics.applications, 1);
}

TEST(Extract, ALoadStaysUnderItsGuard) {
  // The rule is not true, but no extraction may trust it to make a load safe.
  const Given eager =
      ignoring_overflow("rule r(c: bool, d: bool, x: int): select(c, select(d, x, 0), select(d, 0, x)) => x");
  EXPECT_TRUE(becomes("select(p, select(q, i, 0), select(q, 0, i))", "i", eager));
  EXPECT_TRUE(stays("select(p, select(q, A[i], 0), select(q, 0, A[i]))", eager));
}

TEST(Extract, AGuardStaysBeforeWhatItGuards) {
  EXPECT_TRUE(becomes("(n > 0 and i / n > 2) and j == j", "n > 0 and i / n > 2"));
  EXPECT_TRUE(becomes("(i < n and A[i] > 2) and j == j", "i < n and A[i] > 2"));
  EXPECT_TRUE(becomes("(i >= n or A[i] > 2) or j != j", "i >= n or A[i] > 2"));
}

bool has_int32_arithmetic(Expr e) {
  const bool is_here = e.operands().size() == 2 && operand_type(e) == Type::Int32;
  return is_here || std::any_of(e.operands().begin(), e.operands().end(), has_int32_arithmetic);
}

TEST(Extract, WideArithmeticStaysWide) {
  for (const Given& given : {Given{}, ignoring_overflow()}) {
    for (const char* text : {"int64(x) * int64(y) + l - l", "int64(x) + int64(y) < int64(z)", "int64(x) * 4ll / 3ll",
                             "A[int64(x) * 65536ll + int64(y)]", "int32((int64(x) + int64(y)) / 2ll)"}) {
      Context context;
      const std::string result = simplify(text, given).text;
      EXPECT_FALSE(has_int32_arithmetic(read(context, result))) << text << " became " << result;
      EXPECT_EQ(read(context, result).type(), read(context, text).type()) << text << " became " << result;
    }
    EXPECT_TRUE(becomes("l + 1ll - l", "1ll", given));
    EXPECT_TRUE(becomes("int64(x) + l - l", "int64(x)", given));
  }
}

}  // namespace
}  // namespace tc::egraph
