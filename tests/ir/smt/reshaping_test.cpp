// Each obligation of a loop transform, met and broken.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/transform/edit.h>

namespace tc {
namespace {

using ::testing::HasSubstr;

/// `;` is a line break, and `#N` before a statement gives its origin.
Program read(Context& context, const std::string& stmts) {
  const std::string lines =
      std::regex_replace(std::regex_replace(stmts, std::regex("; "), "\n"), std::regex("#(\\d) "), "//$1\n");
  Program program =
      parse_program(context, {"test", "//9\nfunction f (int32 A[99], int32 n, int32 d)\n{\n" + lines + "\n}\n"});
  edit_all(program.stmts, [](Stmt& stmt) { stmt.origin = stmt.comments.empty() ? 0 : stmt.comments[0].back() - '0'; });
  return program;
}

std::string outcome(const std::string& before, const std::string& after) {
  Context context;
  const Verification found = verify({{read(context, before), read(context, after)}});
  if (found.counterexample) return found.counterexample->outcome;
  return found.verdict() == Verdict::Proved ? "proved" : "undecided";
}

std::string loop(const std::string& range, const std::string& body = "#2 A[i] = d") {
  return "#1 for (" + range + "); {; " + body + "; }";
}

TEST(Reshaping, AFusedLoop) {
  const auto nest = [](const std::string& outer, const std::string& inner) {
    return loop("o, 0, " + outer, loop("j, 0, " + inner, "#2 A[o * " + inner + " + j] = d"));
  };
  EXPECT_EQ(outcome(loop("i, 0, 12"), nest("3", "4")), "proved");
  EXPECT_THAT(outcome(loop("i, 0, 13"), nest("3", "4")), HasSubstr("leaves out a trip"));
  EXPECT_THAT(outcome(loop("i, 0, 11"), nest("3", "4")), HasSubstr("a trip too many"));
  EXPECT_THAT(outcome(loop("i, 0, n * d"), nest("n", "d")), HasSubstr("not positive"));
}

TEST(Reshaping, ARange) {
  const std::string point = "max(0, min(n, 12))";
  EXPECT_EQ(outcome(loop("i, 0, 12"), loop("i, 0, " + point) + "; " + loop("i, " + point + ", 12")), "proved");
  EXPECT_THAT(outcome(loop("i, 0, 12"), loop("i, 0, n") + "; " + loop("i, n, 12")), HasSubstr("do not make up"));
  EXPECT_THAT(outcome(loop("i, 0, 12"), loop("i, 0, 5") + "; " + loop("i, 6, 12")), HasSubstr("do not make up"));
  EXPECT_THAT(outcome(loop("i, 0, 12"), loop("i, 0, 5") + "; " + loop("i, 5, 12", "#2 A[i] = 0")),
              HasSubstr("the first gives"));
}

TEST(Reshaping, ARemovedLoopOrBranch) {
  EXPECT_EQ(outcome(loop("i, 4, 5"), "#2 A[4] = d"), "proved");
  EXPECT_THAT(outcome(loop("i, 4, 6"), "#2 A[4] = d"), HasSubstr("runs once"));
  EXPECT_EQ(outcome(loop("i, n, n"), ""), "proved");
  EXPECT_THAT(outcome(loop("i, 0, n"), ""), HasSubstr("a statement that runs is gone"));
  EXPECT_THAT(outcome("#1 if (n > 0) {; #2 A[0] = d; }", "#2 A[0] = d"), HasSubstr("lost its condition"));
}

TEST(Reshaping, MergedBranches) {
  const std::string nested = "#1 if (d != 0) {; #2 if (n / d > 1) {; #3 A[0] = 1; }; }";
  EXPECT_EQ(outcome(nested, "#1 if (d != 0 and n / d > 1) {; #3 A[0] = 1; }"), "proved");
  EXPECT_THAT(outcome(nested, "#1 if (n / d > 1 and d != 0) {; #3 A[0] = 1; }"), HasSubstr("division by zero"));
}

TEST(Reshaping, AHoist) {
  const auto hoisted = [](const std::string& value, const std::string& range) {
    return outcome(loop(range, "#2 A[i] = " + value), "int32 t = " + value + "; " + loop(range, "#2 A[i] = t"));
  };
  EXPECT_EQ(hoisted("7 / d", "i, 0, 8"), "proved");
  EXPECT_THAT(hoisted("7 / d", "i, 0, n"), HasSubstr("division by zero"));
  EXPECT_THAT(hoisted("d * d", "i, 0, n"), HasSubstr("overflow"));
  EXPECT_THAT(hoisted("A[3] + 1", "i, 0, 8"), HasSubstr("the first gives"));
}

}  // namespace
}  // namespace tc
