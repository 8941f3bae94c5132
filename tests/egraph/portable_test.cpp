#include <gmock/gmock.h>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

// Each case shows first that the usual result has what a portable one must not.
namespace tc::egraph {
namespace {

using testing::AllOf;
using testing::AnyOf;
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

/// Each step must be proved.
std::string optimized(const std::string& text, Options options) {
  Context context;
  std::vector<Revision> revisions;
  options.revisions = &revisions;
  std::string result =
      to_string(Optimizer(builtin_rules()).optimize(context, parse_program(context, {"test", text}), options));
  EXPECT_EQ(verify(revisions, givens_of(options)).verdict(), Verdict::Proved) << result;
  return result;
}

int loops_not_from_zero(const std::string& text) {
  Context context;
  int count = 0;
  for (const Stmt& outer : parse_program(context, {"result", text}).stmts) {
    walk(outer, [&](const Stmt& stmt) {
      count += stmt.as<For>() != nullptr && constant_in(stmt.as<For>()->begin) != 0 ? 1 : 0;
    });
  }
  return count;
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

TEST(Portable, AMaskElsewhereInTheInputExcusesNoNewOne) {
  const std::string result = optimized("if (n == 8) { B[x % n] = 0 }\nB[x % 8] = 1", {.portable = true});
  EXPECT_THAT(result, HasSubstr("B[(x - ((x / 8) * 8))] = 0"));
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
                           "floordiv(int8(x), int8(y))", "floordiv(u, x)", "floormod(x, y)", "floormod(u, v)",
                           "floormod(x, 3)", "floormod(x, -4)", "floormod(x, 8)", "floormod(x, 8ll)", "floormod(l, 1)",
                           "floormod(int8(x), (int8_t)4)", "floormod(int8(x), int8(y))", "floordiv(u + v, v)"}) {
    Context context;
    const Expr input = read(context, text);
    const std::string written = to_string(in_cinn_forms(context, input));
    EXPECT_THAT(written, Not(AnyOf(HasSubstr("floor"), HasSubstr("mod"))));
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

TEST(Portable, LeavesModToEachBackEnd) {
  EXPECT_EQ(usual("mod(-7, 3)"), "2");
  EXPECT_EQ(portable("mod(-7, 3)"), "mod(-7, 3)");
  EXPECT_EQ(portable("mod(x + 0, 3)"), "mod(x, 3)");
  EXPECT_EQ(portable("floormod(x, 8)"), "bitwise_and(x, 7)");
}

TEST(Portable, LeavesTheRoundingOfABFloat16ToEachBackEnd) {
  EXPECT_THAT(usual("round(bfloat16(2.5f))"), Not(HasSubstr("round")));
  EXPECT_THAT(portable("round(bfloat16(2.5f))"), HasSubstr("round"));
}

TEST(Portable, ThePiecesOfALoopStartAtZero) {
  const std::string upper_half = " for (i, 0, 1024) {\n if (i >= 512) {\n B[i] = 1.0f\n}\n}";
  EXPECT_THAT(optimized("parallel" + upper_half, {.portable = true}),
              AllOf(HasSubstr("parallel for (i, 0, 512)"), HasSubstr("B[(i + 512)]"), Not(HasSubstr("if"))));
  for (const std::string& text : std::vector<std::string>{
           "serial" + upper_half, "vectorize[4]" + upper_half, "unroll" + upper_half,
           "for (i, 0, n) {\n B[i] = select(i >= 2 and i < m, A[i], 0.0f)\n}",
           "for (i, 0ll, 100ll) {\n for (j, 0, 100) {\n B[i, j] = A[max(i - 3, 0), min(j, 90)]\n}\n}"}) {
    EXPECT_GT(loops_not_from_zero(optimized(text, {})), 0) << text;
    EXPECT_EQ(loops_not_from_zero(optimized(text, {.portable = true})), 0) << text;
  }
}

TEST(Portable, ALoopThatStartsElsewhereStaysWhole) {
  const std::string text = "for (i, m, n) {\n B[i] = select(i >= 2, A[i], 0.0f)\n}";
  EXPECT_EQ(loops_not_from_zero(optimized(text, {})), 2);
  EXPECT_THAT(optimized(text, {.portable = true}), AllOf(HasSubstr("for (i, m, n)"), HasSubstr("select")));
}

TEST(Portable, AWrongShiftIsNotProved) {
  const auto verdict = [](const std::string& end, const std::string& index) {
    Context context;
    const auto loop = [&](const std::string& range, const std::string& cell) {
      Program program = parse_program(context, {"test", "for (i, " + range + ") {\n B[" + cell + "] = 1.0f\n}"});
      program.stmts[0].origin = 1;
      program.stmts[0].as<For>()->body.stmts[0].origin = 2;
      return program;
    };
    return verify({Revision{loop("4, 9", "i"), loop("0, " + end, index)}}).verdict();
  };
  EXPECT_EQ(verdict("9 - 4", "i + 4"), Verdict::Proved);
  EXPECT_EQ(verdict("9 - 3", "i + 4"), Verdict::Refuted);
  EXPECT_EQ(verdict("9 - 4", "i"), Verdict::Refuted);
}

TEST(Portable, AddsAShiftOnlyOfAnInt32) {
  const auto eighths = [](const std::string& range, bool is_portable) {
    return optimized("thread_bind[blockIdx.x] for (i, " + range + ") {\n B[i] = A[i / 8]\n}",
                     {.portable = is_portable});
  };
  EXPECT_THAT(eighths("0ll, S0", false), HasSubstr("right_shift"));
  EXPECT_THAT(eighths("0ll, S0", true), Not(HasSubstr("shift")));
  EXPECT_THAT(eighths("0, n", true), HasSubstr("right_shift"));
  EXPECT_EQ(portable("right_shift(l + 0, 3ll)"), "right_shift(l, 3ll)");
}

TEST(Portable, ReliesOnNoNarrowWrapping) {
  for (const char* text : {"(u + (uint8_t)1) - (uint8_t)3", "int32(u + v) < 256", "uint8(u + v)",
                           "int32((uint8_t)200 + (uint8_t)100)", "(int8_t)-1 == (uint8_t)255"}) {
    EXPECT_NE(usual(text), printed(text));
    EXPECT_EQ(portable(text), printed(text));
  }
  EXPECT_EQ(portable("select(x < x + 1, u, v) < 256"), "true");
}

TEST(Portable, ANameDoesNotWrapWhatCWouldNot) {
  const std::string text =
      "function f (uint8 a, uint8 b, int32 y[2]) {\n y[0] = int32(a * b)\n y[1] = int32(a * b > a)\n}";
  EXPECT_THAT(optimized(text, {}), HasSubstr("uint8 t0 ="));
  EXPECT_THAT(optimized(text, {.portable = true}), Not(HasSubstr("t0")));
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
