// Each obligation of a loop transform, met and broken.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "revision.h"

namespace tc {
namespace {

using ::testing::HasSubstr;

std::string reshaping_outcome(const std::string& before, const std::string& after) {
  return outcome_of_step("int32 A[99], int32 n, int32 d", before, after);
}

std::string loop(const std::string& range, const std::string& body = "#2 A[i] = d") {
  return "#1 for (" + range + "); {; " + body + "; }";
}

TEST(Reshaping, AFusedLoop) {
  const auto nest = [](const std::string& outer, const std::string& inner) {
    return loop("o, 0, " + outer, loop("j, 0, " + inner, "#2 A[o * " + inner + " + j] = d"));
  };
  EXPECT_EQ(reshaping_outcome(loop("i, 0, 12"), nest("3", "4")), "proved");
  EXPECT_THAT(reshaping_outcome(loop("i, 0, 13"), nest("3", "4")), HasSubstr("leaves out a trip"));
  EXPECT_THAT(reshaping_outcome(loop("i, 0, 11"), nest("3", "4")), HasSubstr("a trip too many"));
  EXPECT_THAT(reshaping_outcome(loop("i, 0, n * d"), nest("n", "d")), HasSubstr("not positive"));
}

TEST(Reshaping, AStripMinedLoop) {
  const auto tiles = [](const std::string& count, const std::string& lanes, const std::string& start = "3") {
    return loop("t, 0, " + count,
                "#1 vectorize[8] for (l, 0, " + lanes + ") { #2 A[" + start + " + (t * 8 + l)] = d }");
  };
  EXPECT_EQ(reshaping_outcome(loop("i, 3, 19"), tiles("2", "8")), "proved");
  EXPECT_EQ(reshaping_outcome(loop("i, 3, 22"), tiles("3", "min(8, 19 - t * 8)")), "proved");
  EXPECT_EQ(
      reshaping_outcome(loop("i, 3, n"), tiles("floordiv(max(n, 3) - 3 - 1, 8) + 1", "min(8, max(n, 3) - 3 - t * 8)")),
      "proved");
  EXPECT_THAT(reshaping_outcome(loop("i, 3, 22"), tiles("2", "8")), HasSubstr("leaves out a trip"));
  EXPECT_THAT(reshaping_outcome(loop("i, 3, n"), tiles("(max(n, 3) - 3) / 8", "8")), HasSubstr("leaves out a trip"));
  EXPECT_THAT(reshaping_outcome(loop("i, 3, 22"), tiles("3", "8")), HasSubstr("a trip too many"));
  EXPECT_THAT(reshaping_outcome(loop("i, 3, 19"), tiles("2", "8", "0")), HasSubstr("the first gives"));
  EXPECT_THAT(reshaping_outcome(loop("i, 3, n"), tiles("floordiv(n - 3 - 1, 8) + 1", "min(8, n - 3 - t * 8)")),
              HasSubstr("overflow"));
}

TEST(Reshaping, ARange) {
  const std::string point = "max(0, min(n, 12))";
  EXPECT_EQ(reshaping_outcome(loop("i, 0, 12"), loop("i, 0, " + point) + "; " + loop("i, " + point + ", 12")),
            "proved");
  EXPECT_THAT(reshaping_outcome(loop("i, 0, 12"), loop("i, 0, n") + "; " + loop("i, n, 12")),
              HasSubstr("do not make up"));
  EXPECT_THAT(reshaping_outcome(loop("i, 0, 12"), loop("i, 0, 5") + "; " + loop("i, 6, 12")),
              HasSubstr("do not make up"));
  EXPECT_THAT(reshaping_outcome(loop("i, 0, 12"), loop("i, 0, 5") + "; " + loop("i, 5, 12", "#2 A[i] = 0")),
              HasSubstr("the first gives"));
}

TEST(Reshaping, ARemovedLoopOrBranch) {
  EXPECT_EQ(reshaping_outcome(loop("i, 4, 5"), "#2 A[4] = d"), "proved");
  EXPECT_THAT(reshaping_outcome(loop("i, 4, 6"), "#2 A[4] = d"), HasSubstr("runs once"));
  EXPECT_EQ(reshaping_outcome(loop("i, n, n"), ""), "proved");
  EXPECT_THAT(reshaping_outcome(loop("i, 0, n"), ""), HasSubstr("a statement that runs is gone"));
  EXPECT_THAT(reshaping_outcome("#1 if (n > 0) {; #2 A[0] = d; }", "#2 A[0] = d"), HasSubstr("lost its condition"));
}

TEST(Reshaping, MergedBranches) {
  const std::string nested = "#1 if (d != 0) {; #2 if (n / d > 1) {; #3 A[0] = 1; }; }";
  EXPECT_EQ(reshaping_outcome(nested, "#1 if (d != 0 and n / d > 1) {; #3 A[0] = 1; }"), "proved");
  EXPECT_THAT(reshaping_outcome(nested, "#1 if (n / d > 1 and d != 0) {; #3 A[0] = 1; }"),
              HasSubstr("division by zero"));
}

TEST(Reshaping, AHoist) {
  const auto hoisted = [](const std::string& value, const std::string& range) {
    return reshaping_outcome(loop(range, "#2 A[i] = " + value),
                             "int32 t = " + value + "; " + loop(range, "#2 A[i] = t"));
  };
  EXPECT_EQ(hoisted("7 / d", "i, 0, 8"), "proved");
  EXPECT_THAT(hoisted("7 / d", "i, 0, n"), HasSubstr("division by zero"));
  EXPECT_THAT(hoisted("d * d", "i, 0, n"), HasSubstr("overflow"));
  EXPECT_THAT(hoisted("A[3] + 1", "i, 0, 8"), HasSubstr("the first gives"));
}

}  // namespace
}  // namespace tc
