#include <gmock/gmock.h>

#include <tc/ir/portable.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

// Each case shows first that the usual result has what a portable one must not.
namespace tc::egraph {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string usual(const std::string& text, const std::string& facts = "") {
  Optimizer optimizer(builtin_rules());
  return simplify(optimizer, text, facts).text;
}

std::string portable(const std::string& text, const std::string& facts = "") {
  Optimizer optimizer(builtin_rules());
  return simplify(optimizer, text, facts, {.portable = true}).text;
}

std::string optimized(const std::string& text, const Options& options) {
  Context context;
  return to_string(Optimizer(builtin_rules()).optimize(context, parse_program(context, {"test", text}), options));
}

TEST(Portable, AddsARemainderOnlyOfWhatIsNotNegative) {
  EXPECT_EQ(usual("x - x / 4 * 4"), "(x % 4)");
  EXPECT_THAT(portable("x - x / 4 * 4"), Not(HasSubstr("%")));
  EXPECT_EQ(portable("x - x / 4 * 4", "x >= 0"), "(x % 4)");
  EXPECT_EQ(portable("(x + 0) % 4 + 0"), "(x % 4)");
}

TEST(Portable, ARemainderDoesNotBecomeAMask) {
  EXPECT_EQ(usual("x % n", "n == 8"), "(x % 8)");
  EXPECT_EQ(portable("x % n", "n == 8"), printed("x - x / 8 * 8"));
  EXPECT_EQ(portable("x % n", "n == 8 and x >= 0"), "(x % 8)");
  for (const char* text : {"int32 n = 8\nB[x % n] = 0", "for (i, 4, 5)\n{\n  B[x % i] = 0\n}"}) {
    EXPECT_THAT(optimized(text, {}), HasSubstr("%"));
    EXPECT_THAT(optimized(text, {.portable = true}), Not(HasSubstr("%")));
  }
}

TEST(Portable, WritesAUint32AsACast) {
  EXPECT_EQ(portable("uint32(1) + uint32(2)"), "uint32(3)");
  EXPECT_EQ(portable("uint32(1) - uint32(2)"), "uint32(4294967295ll)");
}

TEST(Portable, AGuardDoesNotReplaceAClamp) {
  for (const char* text : {"select(x >= 0, A[max(x, 0)], 0)", "select(y > 0, x / max(y, 1), 0)",
                           "x >= 0 and A[max(x, 0)] > 0", "y <= 0 or x / max(y, 1) > 2"}) {
    EXPECT_THAT(usual(text), Not(HasSubstr("max"))) << text;
    EXPECT_THAT(portable(text), HasSubstr("max")) << text;
  }
  EXPECT_EQ(portable("select(x >= 0, max(x, 0) * y, 1)"), printed("select(x >= 0, x * y, 1)"));
}

TEST(Portable, ALoadKeepsItsOwnBranch) {
  const std::string text = "if (n > 0)\n{\n  if (A[n - 1] > 0.0f)\n  {\n    B[0] = 1.0f\n  }\n}";
  EXPECT_THAT(optimized(text, {}), HasSubstr(" and "));
  EXPECT_THAT(optimized(text, {.portable = true}), Not(HasSubstr(" and ")));
}

TEST(Portable, NeitherAddsNorReadsAFloatExtremeThatMayMeetNan) {
  EXPECT_THAT(usual("select(f > g, f, g)"), HasSubstr("max"));
  EXPECT_EQ(portable("select(f > g, f, g)"), printed("select(f > g, f, g)"));
  EXPECT_EQ(usual("max(1.0f, nan)"), "1.00000000f");
  EXPECT_THAT(portable("max(1.0f, nan)"), HasSubstr("max"));
  EXPECT_EQ(portable("max(f, float32(x + 0))"), printed("max(f, float32(x))"));
  EXPECT_EQ(portable("max(f, float32((x * 8 + 3) / 8))", "x >= 0"), printed("max(f, float32(x))"));
  EXPECT_THAT(portable("select(float32(x) > 2.0f, float32(x), 2.0f)"), HasSubstr("max"));
}

TEST(Portable, AddsNoFloorDivision) {
  const std::string text = "(x - floormod(x, 3)) / 3";
  EXPECT_THAT(usual(text), HasSubstr("floordiv"));
  EXPECT_THAT(portable(text), Not(HasSubstr("floor")));
  EXPECT_EQ(portable("floordiv(x, 3)", "x >= 0"), "(x / 3)");
}

TEST(Portable, WritesFloorDivisionOutWithTheSameMeaning) {
  for (const char* text : {"floordiv(x, 3)", "floordiv(x, -3)", "floordiv(x, y)", "floordiv(l, y)", "floordiv(u, v)",
                           "floordiv(int8(x), int8(y))", "floordiv(u, x)", "floormod(x, y)", "floormod(u, v)"}) {
    Context context;
    const Expr input = read(context, text);
    const std::string written = to_string(in_cinn_forms(context, input));
    EXPECT_THAT(written, Not(HasSubstr("floor")));
    EXPECT_EQ(read(context, written).type(), input.type()) << written;
    EXPECT_EQ(verify(input, read(context, written)).verdict(), Verdict::Proved) << written;
  }
}

TEST(Portable, RefusesToRepeatACallOrToGrowWithoutEnd) {
  std::string deep = "x";
  for (int level = 0; level < 30; ++level) deep.insert(0, "floordiv(").append(" + y, 3)");
  EXPECT_THROW(portable(deep), Error);
  EXPECT_THROW(portable("floordiv(int32(next()), 3)"), Error);
}

TEST(Portable, AppliesAtEveryLevel) {
  for (const int level : {0, 1, 2}) {
    const std::string result = optimized("assume (n > 3)\nB[floordiv(m, n)] = 0", {.level = level, .portable = true});
    EXPECT_THAT(result, HasSubstr("__builtin_assume("));
    EXPECT_THAT(result, Not(HasSubstr("floordiv")));
  }
}

}  // namespace
}  // namespace tc::egraph
