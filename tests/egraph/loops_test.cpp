// Level 2. Every case also has --verify's check prove each step.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include <tc/egraph/optimizer.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>

namespace tc {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Loops : public ::testing::Test {
 protected:
  /// `;` is a line break in `text` and in the result, which has no indentation.
  std::string optimized(const std::string& text, const RuleSet& rules = builtin_rules()) {
    std::vector<Revision> revisions;
    options_.revisions = &revisions;
    const Program input = parse_program(context_, {"input", std::regex_replace(text, std::regex("; "), "\n")});
    const std::string output = to_string(Optimizer(rules).optimize(context_, input, options_));
    EXPECT_EQ(verify(revisions, givens_of(options_)).verdict(), Verdict::Proved) << output;
    if (!options_.flattens_accesses) parse_program(context_, {"output", output});
    return std::regex_replace(output, std::regex("\n *"), "; ");
  }

  std::string body(const std::string& stmts, const RuleSet& rules = builtin_rules()) {
    const std::string header =
        "function f (float32 x[64, 64], float32 y[64, 64], int32 z[4096], int32 n, int32 d, int64 w)";
    const std::string text = optimized(header + "; {; " + stmts + "; }", rules);
    return text.substr(header.size() + 5, text.size() - header.size() - 10);
  }

  static std::string loop(const std::string& range, const std::string& stmts) {
    return "for (" + range + "); {; " + stmts + "; }";
  }

  static std::size_t count(const std::string& text, const std::string& part) {
    std::size_t found = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
    return found;
  }

  Context context_;
  Options options_;
};

TEST_F(Loops, AFusedLoopSplitsAtEachDivisor) {
  EXPECT_EQ(body(loop("i, 0, 60", "y[i / 6, i % 6] = 1.0f")), loop("i0, 0, 10", loop("i1, 0, 6", "y[i0, i1] = 1.0f")));
  const std::string text = body(loop("i, 0, 60", "y[i / 12, i % 3] = x[i % 12 / 3, 0]"));
  EXPECT_EQ(count(text, "for"), 3);
  EXPECT_THAT(text, AllOf(Not(HasSubstr("/")), Not(HasSubstr("%"))));
}

TEST_F(Loops, SymbolicSizesSplitOnlyWherePositive) {
  const std::string fused = loop("i, 0, n * d", "y[i / d, i % d] = 1.0f");
  const std::string nest = loop("i0, 0, n", loop("i1, 0, d", "y[i0, i1] = 1.0f"));
  EXPECT_THAT(body("assume (n >= 1 and d >= 1); " + fused), AllOf(HasSubstr(nest), Not(HasSubstr("if"))));
  EXPECT_THAT(body(fused), AllOf(HasSubstr("if ("), HasSubstr(nest), HasSubstr("else {; for (i, 0, (n * d))")));
}

TEST_F(Loops, ARemainderGetsAShortLastTrip) {
  const std::string text = body("assume (n >= 1); " + loop("i, 0, n", "y[i / 7, i % 7] = 1.0f"));
  EXPECT_THAT(text, AllOf(HasSubstr("for (i1, 0, 7)"), HasSubstr("y[i0, i1]"), Not(HasSubstr("%"))));
}

TEST_F(Loops, ThreadsAndLanesKeepTheirLoops) {
  EXPECT_THAT(body("parallel " + loop("i, 0, 4096", "y[i / 64, i % 64] = 1.0f")),
              HasSubstr("parallel for (i0, 0, 64); {; serial for (i1, 0, 64)"));
  EXPECT_EQ(
      count(body("thread_bind[threadIdx.x] " + loop("i, 0, 60", "if (i < 7) {; y[i / 6, i % 6] = 1.0f; }")), "for"), 1);
  EXPECT_EQ(count(body("thread_bind[threadIdx.x] " + loop("i, 0, 1", "z[i] = 0")), "thread_bind"), 1);
  EXPECT_EQ(count(body(loop("i, 0, 60", "__syncthreads(); z[i] = select(i < 7, 1, 2)")), "__syncthreads"), 1);
}

TEST_F(Loops, WithoutRulesNothingIsSplit) {
  const std::string text = body(loop("i, 0, 60", "y[i / 6, i % 8] = select(i < 9, 1.0f, 2.0f)"), RuleSet());
  EXPECT_EQ(count(text, "for"), 1);
  EXPECT_THAT(text, HasSubstr("y[(i / 6), (i % 8)] = select("));
}

TEST_F(Loops, ARangeSplitsAtAGuardOrClamp) {
  EXPECT_EQ(body(loop("i, 0, 64", "z[i] = select(i < 24, n, d)")),
            loop("i, 0, 24", "z[i] = n") + "; " + loop("i, 24, 64", "z[i] = d"));
  EXPECT_THAT(body(loop("i, 0, 64", "y[0, i] = x[0, min(i + 2, 63)]")),
              HasSubstr(loop("i, 0, 61", "y[0, i] = x[0, (i + 2)]")));
  EXPECT_EQ(body(loop("i, 0, 64", "if (i < n) {; z[i] = 0; }")),
            loop("i, 0, cinn_max(0, cinn_min(n, 64))", "z[i] = 0"));
}

TEST_F(Loops, TheInteriorOfAWindowHasNoGuard) {
  const std::string window =
      loop("s, 0, 3", "y[0, i] = y[0, i] + select(i + s >= 1 and i + s <= n, x[0, i + s - 1], 0.0f)");
  const std::string text = body("assume (n >= 2); " + loop("i, 0, n", window));
  EXPECT_EQ(count(text, "for (s"), 3);
  EXPECT_EQ(count(text, "select"), 2);
}

TEST_F(Loops, APointWithinTheBoundsIsSafe) {
  EXPECT_THAT(body("assume (n >= 1); " + loop("i, 0, n + 2", "z[i] = select(i >= 1 and i <= n, d, 0)")),
              Not(HasSubstr("select")));
}

TEST_F(Loops, AReflectionSplitsWhereItTurns) {
  EXPECT_THAT(body(loop("i, 0, 40", "y[0, i] = x[0, 35 - abs(35 - abs(i - 2))]")), Not(HasSubstr("abs")));
}

TEST_F(Loops, ASharedBufferIsNeverCopied) {
  EXPECT_EQ(count(body(loop("i, 0, 64", "shared int32 s[8]; s[0] = select(i < 9, n, d); z[i] = s[0]")), "shared"), 1);
}

TEST_F(Loops, AFragmentKeepsItsOutermostLets) {
  options_.target = Target::Cuda;
  const std::string text = optimized(loop("i, 0, 4", "int32 a = i * 2; A[a] = 1.0f") + "; int64 a = S0 % 7ll");
  EXPECT_THAT(text, HasSubstr("}; int64 a = "));
}

TEST_F(Loops, AGuessedWidthNarrowsNothing) {
  EXPECT_THAT(optimized("if (m >= 0ll) {; A[0] = B[m / 3ll]; }"), Not(HasSubstr("uint32")));
}

TEST_F(Loops, EachHoistedLoadIsUsed) {
  std::string stores = "z[i] = 0";
  for (int k = 0; k < 70; ++k)
    stores += "; y[i, 0] = y[i, 0] * x[" + std::to_string(k / 8) + ", " + std::to_string(k % 8) + "]";
  EXPECT_EQ(count(body(loop("i, 0, 8", stores)), "x["), 70);
}

TEST_F(Loops, GrowthIsBounded) {
  std::string nest =
      "z[0] = z[0] + select(a < 9, 1, 2) * select(b < 9, 3, 4) * select(c < 9, 5, 6) * select(e < 9, n, 7) * select(g "
      "< 9, d, 8)";
  for (const char* name : {"a", "b", "c", "e", "g"}) nest = loop(std::string(name) + ", 0, 20", nest);
  EXPECT_THAT(count(body(nest), "z[0] ="), AllOf(::testing::Gt(1), ::testing::Le(12)));
}

TEST_F(Loops, IdleStatementsGo) {
  EXPECT_EQ(body(loop("i, 3, 4", "z[i] = 1") + "; " + loop("i, n, n", "z[i] = 2") + "; int32 unused = n * d"),
            "z[3] = 1");
  EXPECT_EQ(body("if (n > 0) {; if (z[0] > d) {; z[1] = 1; }; }"), "if (((n > 0) and (z[0] > d))) {; z[1] = 1; }");
  EXPECT_THAT(body("int32 unused = poke()"), HasSubstr("poke()"));
  EXPECT_EQ(body("// kept; int32 unused = n; z[0] = 1"), "// kept; z[0] = 1");
  EXPECT_EQ(optimized("int32 outer = n + 1"), "int32 outer = (n + 1); ");
}

TEST_F(Loops, CommonTermsAreShared) {
  EXPECT_EQ(body("z[0] = n * d + 1; z[1] = n * d + 2"), "int32 t0 = (n * d); z[0] = (t0 + 1); z[1] = (t0 + 2)");
  EXPECT_EQ(count(body("y[0, 0] = exp(x[0, n]); y[0, 1] = exp(x[0, n])"), "exp"), 1);
  EXPECT_EQ(count(body("y[0, 0] = x[0, n]; x[0, d] = 1.0f; y[0, 1] = x[0, n]"), "x[0, n]"), 2);
  EXPECT_EQ(count(body("y[0, 0] = x[0, n]; poke(); y[0, 1] = x[0, n]"), "x[0, n]"), 2);
  EXPECT_EQ(count(body("z[0] = select(w > 0ll, n / d, 0); z[1] = select(w > 5ll, n / d, 1)"), "n / d"), 2);
}

TEST_F(Loops, InvariantsLeaveOnlyLoopsThatRun) {
  const std::string divides = "z[i] = i + n / d";
  EXPECT_THAT(body(loop("i, 0, 8", divides)), ::testing::StartsWith("int32 t0 = (n / d); for"));
  EXPECT_THAT(body(loop("i, 0, n", divides)), ::testing::StartsWith("for"));
  EXPECT_THAT(body(loop("i, 0, 8", "if (z[i] > 0) {; " + divides + "; }")), ::testing::StartsWith("for"));
  EXPECT_THAT(body("assume (d > 0); " + loop("i, 0, n", divides)), HasSubstr("uint32(d))); for"));
  EXPECT_THAT(body(loop("i, 0, n", "z[i] = i + d * d")), ::testing::StartsWith("for"));
}

TEST_F(Loops, LoadsLeaveOnlyLoopsThatDoNotWriteThem) {
  EXPECT_THAT(body(loop("i, 0, 8", "y[0, i] = exp(x[0, n])")), ::testing::StartsWith("float32 t0 = exp(x[0, n]); for"));
  EXPECT_THAT(body(loop("i, 0, 8", "x[0, i] = exp(x[0, n])")), ::testing::StartsWith("for"));
  EXPECT_THAT(body("thread_bind[threadIdx.x] " + loop("i, 0, 8", "y[0, i] = x[0, n]")),
              ::testing::StartsWith("thread_bind"));
  const std::string dump = loop("i, 0, 8", "B[i] = A[0] * 2.0f");
  EXPECT_THAT(optimized(dump), ::testing::StartsWith("for"));
  options_.no_alias = true;
  EXPECT_THAT(optimized(dump), ::testing::StartsWith("float32 t0"));
  EXPECT_THAT(optimized(loop("i, 0, 8", "B[i] = A[0] + C[ids[0]]")), ::testing::StartsWith("for"));
}

TEST_F(Loops, AHiddenNameKeepsItsMeaning) {
  EXPECT_EQ(body("int32 a = n + 1; " + loop("n, 0, 8", "z[n] = a")),
            "int32 a = (n + 1); " + loop("n_0, 0, 8", "z[n_0] = a"));
}

TEST_F(Loops, SignsAndRangesChooseTheArithmetic) {
  EXPECT_EQ(body("z[0] = n / 8"), "z[0] = (n / 8)");
  EXPECT_THAT(body("assume (n >= 0); z[0] = n / 8; z[1] = n % 8"),
              AllOf(HasSubstr("right_shift(n, 3)"), HasSubstr("bitwise_and(n, 7)")));
  EXPECT_THAT(body("assume (w >= 0ll); z[w / 7ll] = 0"), HasSubstr("uint64(w) / 7ull"));
  EXPECT_THAT(body("assume (w >= 0ll and w < 9999ll); z[w / 7ll] = 0"), HasSubstr("uint32(w) / 7"));
  options_.target = Target::Cuda;
  EXPECT_EQ(body(loop("i, 0ll, 9ll", "z[i * 3ll] = 0")), loop("i, 0, 9", "z[(i * 3)] = 0"));
  EXPECT_THAT(body(loop("i, 0ll, w", "z[i * 3ll] = 0")), Not(HasSubstr("int32")));
}

TEST_F(Loops, AnAccessIsFlattenedOnlyOnRequest) {
  const std::string threads = "thread_bind[blockIdx.x] " + loop("i, 0, 4096", "y[i / 64, i % 64] = 1.0f");
  EXPECT_THAT(body(threads), HasSubstr("y[right_shift(i, 6), bitwise_and(i, 63)]"));
  options_.flattens_accesses = true;
  EXPECT_THAT(body(threads), HasSubstr("y[i] ="));
}

}  // namespace
}  // namespace tc
