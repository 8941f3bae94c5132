// Values that move to a new local buffer: right steps, and wrong ones that must not be proved.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "revision.h"

namespace tc {
namespace {

using ::testing::HasSubstr;

std::string storage_outcome(const std::string& before, const std::string& after) {
  return outcome_of_step("int32 A[99], int32 B[99], int32 M[9, 9], int32 n, int32 d, int32 M_flat[0], int32 X[0]",
                         before, after);
}

std::string sum(const std::string& cell, const std::string& term = "B[k]", const std::string& end = "9") {
  return "#2 for (k, 0, " + end + ") { #3 " + cell + " = " + cell + " + " + term + " } ";
}

TEST(Storage, AnAccumulatorIsWrittenBack) {
  const std::string before = "#1 A[d] = 0; " + sum("A[d]");
  const std::string after = " a[1]; #1 a[0] = 0; " + sum("a[0]");
  EXPECT_EQ(storage_outcome(before, "int32" + after + "A[d] = a[0]"), "proved");
  EXPECT_EQ(storage_outcome(before, "int32" + after), "undecided");
  EXPECT_EQ(storage_outcome(before, "int32" + after + "A[d] = a[0] + 1"), "undecided");
  EXPECT_EQ(storage_outcome(before, "int32" + after + "if (n > 0) { A[d] = a[0] }"), "undecided");
  EXPECT_EQ(storage_outcome(before, "int16" + after + "A[d] = a[0]"), "undecided");
  EXPECT_THAT(storage_outcome(before, "int32" + after + "A[n] = a[0]"), HasSubstr("the first gives"));
  EXPECT_NE(storage_outcome(before + "#4 B[0] = A[d]", "int32" + after + "#4 B[0] = A[d]; A[d] = a[0]"), "proved");
}

TEST(Storage, OneAccumulatorHandsOverToAnother) {
  const auto promoted = [](const std::string& handover) {
    return storage_outcome("#1 A[d] = 0; " + sum("A[d]") + "#4 A[d] = A[d] * 2",
                           "int32 a[1]; #1 a[0] = 0; " + sum("a[0]") + handover + "; #4 b[0] = b[0] * 2; A[d] = b[0]");
  };
  EXPECT_EQ(promoted("int32 b[1]; b[0] = a[0]"), "proved");
  EXPECT_EQ(promoted("int16 b[1]; b[0] = a[0]"), "undecided");
  EXPECT_EQ(promoted("int32 b[1]; b[0] = a[0] + 1"), "undecided");
  EXPECT_EQ(promoted("int32 b[1]; b[0] = A[d]"), "undecided");
}

TEST(Storage, NothingElseTouchesTheCellOfAnAccumulator) {
  const auto promoted = [](const std::string& cell, const std::string& term) {
    return storage_outcome("#1 " + cell + " = 0; " + sum(cell, term),
                           "int32 a[1]; #1 a[0] = 0; " + sum("a[0]", term) + cell + " = a[0]");
  };
  EXPECT_EQ(promoted("M[d, n]", "A[k]"), "proved");
  EXPECT_EQ(promoted("A[d]", "A[k]"), "undecided");
  EXPECT_EQ(promoted("A[d]", "X[k]"), "undecided");
  EXPECT_EQ(promoted("A[A[0]]", "B[k]"), "undecided");
}

TEST(Storage, AnAccumulatorStartsFromACellThatIsThere) {
  const auto promoted = [](const std::string& start, const std::string& end) {
    return storage_outcome(sum("A[d]", "B[k]", end), "int32 a[1]; " + start + sum("a[0]", "B[k]", end) + "A[d] = a[0]");
  };
  EXPECT_EQ(promoted("a[0] = A[d]; ", "9"), "proved");
  EXPECT_EQ(promoted("a[0] = A[d]; ", "n"), "undecided");
  EXPECT_EQ(promoted("", "9"), "undecided");
  EXPECT_NE(promoted("a[0] = A[0]; ", "9"), "proved");

  const std::string local = "#5 int32 s[1]; ";
  const std::string start = "int32 a[1]; a[0] = s[0]; ";
  EXPECT_EQ(storage_outcome(local + "#1 s[0] = 0; " + sum("s[0]"),
                            local + "#1 s[0] = 0; " + start + sum("a[0]") + "s[0] = a[0]"),
            "proved");
  EXPECT_EQ(storage_outcome(local + "#2 for (k, 0, 9) { #3 s[0] = k }",
                            local + start + "#2 for (k, 0, 9) { #3 a[0] = k } s[0] = a[0]"),
            "undecided");
}

/// The parts of a right packing, for a test to change.
struct Packing {
  std::string shape = "9, 4";
  std::string rows = "0, 9";
  std::string copy = "p[k, l] = M[l, k]";
  std::string target = "A[l]";
  std::string use = "p[j, i]";

  std::string check() const {
    const auto lanes = [&](const std::string& value) {
      return "#1 vectorize[4] for (i, 0, 4) { #4 int32 l = i; #2 for (j, 0, 9) { #3 " + target + " = " + value + " } }";
    };
    return storage_outcome(lanes("M[i, j]"), "int32 p[" + shape + "]; for (k, " + rows + ") { for (l, 0, 4) { " + copy +
                                                 " } } " + lanes(use));
  }
};

TEST(Storage, APanelHoldsWhatTheLoadsRead) {
  EXPECT_EQ(Packing().check(), "proved");
  EXPECT_THAT(Packing{.copy = "p[k, l] = M[k, l]"}.check(), HasSubstr("the first gives"));
  EXPECT_THAT(Packing{.use = "p[j, 0]"}.check(), HasSubstr("the first gives"));
  EXPECT_EQ(Packing{.use = "p[i, j]"}.check(), "undecided");
  EXPECT_EQ(Packing{.copy = "p[k, 0] = M[l, k]"}.check(), "undecided");
  EXPECT_EQ(Packing{.copy = "if (d > 0) { p[k, l] = M[l, k] }"}.check(), "undecided");
  EXPECT_EQ(Packing{.copy = "A[0] = 0; p[k, l] = M[l, k]"}.check(), "undecided");
  EXPECT_EQ(Packing{.rows = "0, 8"}.check(), "undecided");
  EXPECT_EQ(Packing{.rows = "1, 9"}.check(), "undecided");
  EXPECT_EQ(Packing{.target = "M[l + 1, j]"}.check(), "undecided");
  EXPECT_EQ(Packing{.target = "X[l]"}.check(), "undecided");
}

TEST(Storage, TheCopyToAPanelStaysInBounds) {
  EXPECT_EQ(Packing{.shape = "8, 4"}.check(), "undecided");
  EXPECT_EQ((Packing{.shape = "10, 4", .rows = "0, 10"}.check()), "undecided");
}

TEST(Storage, APanelOfASymbolicSizeIsVersioned) {
  const auto versioned = [](const std::string& condition) {
    const auto lanes = [](const std::string& kind, const std::string& value) {
      return "#1 " + kind + " for (l, 0, 4) { #2 for (k, 0, n) { #3 A[l] = A[l] + " + value + " } }";
    };
    return storage_outcome(
        lanes("vectorize[4]", "M_flat[l * 9 + k]"),
        "#1 if (" + condition + ") { int32 p[n, 4]; for (k, 0, n) { for (l, 0, 4) { p[k, l] = M_flat[l * 9 + k] } } " +
            lanes("vectorize[4]", "p[k, l]") + " } else { " + lanes("serial", "M_flat[l * 9 + k]") + " }");
  };
  EXPECT_EQ(versioned("n >= 0 and n <= 9"), "proved");
  EXPECT_EQ(versioned("n <= 9"), "undecided");
}

std::string lanes(const std::string& kind, const std::string& let, const std::string& v, const std::string& s) {
  return "#1 " + kind + " for (l, 0, 4) { #2 for (j, 0, n) { " + let + " = B[l]; #5 " + s + " = " + v +
         "; #6 A[l] = " + s + " * " + v + " } }";
}

TEST(Storage, EachLaneGetsACellOfItsOwn) {
  const auto expanded = [](const std::string& locals, const std::string& cell, const std::string& kind = "unroll") {
    return storage_outcome(lanes(kind, "#3 int32 s[2]; #4 int32 v", "v", "s[1]"),
                           locals + lanes(kind, "#4 w[l]", "w[l]", cell));
  };
  EXPECT_EQ(expanded("#3 int32 t[2, 4]; int32 w[4]; ", "t[1, l]"), "proved");
  EXPECT_EQ(expanded("int32 w[8]; #3 int32 t[2, 8]; ", "t[1, l]"), "proved");
  EXPECT_EQ(expanded("#3 int32 t[2, 3]; int32 w[4]; ", "t[1, l]"), "undecided");
  EXPECT_EQ(expanded("#3 int32 t[1, 4]; int32 w[4]; ", "t[1, l]"), "undecided");
  EXPECT_EQ(expanded("#3 int32 t[2, 4]; int16 w[4]; ", "t[1, l]"), "undecided");
  EXPECT_NE(expanded("#3 int32 t[2, 4]; int32 w[4]; ", "t[l, 1]"), "proved");
  EXPECT_NE(expanded("#3 int32 t[2, 4]; int32 w[4]; ", "t[1, 0]", "parallel"), "proved");
}

TEST(Storage, ParallelTripsInALaneDoNotShareItsCell) {
  EXPECT_EQ(storage_outcome(
                "#1 for (l, 0, 4) { #2 parallel for (j, 0, 9) { #3 int32 v = B[j]; #4 M[l, j] = v } }",
                "int32 v[4]; #1 for (l, 0, 4) { #2 parallel for (j, 0, 9) { #3 v[l] = B[j]; #4 M[l, j] = v[l] } }"),
            "undecided");
}

}  // namespace
}  // namespace tc
