// Statements that run in another order or at once: right steps, and wrong ones that must not be proved.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "revision.h"

namespace tc {
namespace {

std::string reordering_outcome(const std::string& before, const std::string& after, const Givens& givens = {}) {
  return outcome_of_step(
      "int32 A[99], int32 B[99], int32 M[9, 9], int32 W[n, d], int32 n, int32 d, int32 M_flat[0], int32 W_flat[0], "
      "int32 A__reduce_init[0], int32 X[0], int32 X__reduce_init[0], int32 Y[0], int32 Z[0, 0], int32 Z_flat[0]",
      before, after, givens);
}

std::string in_parallel(const std::string& body, const Givens& givens = {}) {
  return reordering_outcome("#1 for (i, 0, 9) { " + body + " }", "#1 parallel for (i, 0, 9) { " + body + " }", givens);
}

std::string cut(const std::string& first, const std::string& second) {
  return reordering_outcome("#1 for (i, 1, n) { #2 " + first + "; #3 " + second + " }",
                            "#1 for (i, 1, n) { #2 " + first + " } #1 for (i, 1, n) { #3 " + second + " }");
}

std::string swapped(const std::string& body, const std::string& outer = "1, 8", const std::string& inner = "1, 8") {
  const std::string rows = "#1 for (i, " + outer + ") { ";
  const std::string columns = "#2 for (j, " + inner + ") { ";
  return reordering_outcome(rows + columns + body + " } }", columns + rows + body + " } }");
}

TEST(Reordering, ParallelTripsShareNoCellThatOneStores) {
  EXPECT_EQ(in_parallel("#2 A[i] = A[i] + B[0]"), "proved");
  EXPECT_EQ(in_parallel("#2 A[i] = A[i + 9]"), "proved");
  EXPECT_EQ(in_parallel("#2 int32 t = i * 2; #3 A[t] = A[t + 1]"), "proved");
  EXPECT_EQ(in_parallel("#2 if (i == 3) { #3 A[0] = 1 }"), "proved");
  EXPECT_EQ(in_parallel("#2 A[i] = A[i + 8]"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[i + 1] = A[i]"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[0] = d"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[i / 2] = i"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[i - i] = i"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[i * d] = i"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[int32(int8(i * 256))] = i"), "undecided");
  EXPECT_EQ(in_parallel("#2 for (j, 0, 2) { #3 A[i + j] = i }"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[i] = unknown(i)"), "undecided");
}

TEST(Reordering, EachTripHasItsOwnLocals) {
  const std::string body = "#3 s[0] = B[i]; #4 A[i] = s[0]";
  EXPECT_EQ(in_parallel("#2 int32 s[1]; " + body), "proved");
  EXPECT_EQ(reordering_outcome("#2 int32 s[1]; #1 for (i, 0, 9) { " + body + " }",
                               "#2 int32 s[1]; #1 parallel for (i, 0, 9) { " + body + " }"),
            "undecided");
  EXPECT_EQ(reordering_outcome("#1 for (i, 0, 9) { #2 int32 s[1]; " + body + " }",
                               "#2 int32 s[1]; #1 parallel for (i, 0, 9) { " + body + " }"),
            "undecided");
}

TEST(Reordering, UndeclaredBuffersMayOverlap) {
  EXPECT_EQ(in_parallel("#2 X[i] = X[i] + 1"), "proved");
  EXPECT_EQ(in_parallel("#2 X[i] = Y[i]"), "undecided");
  EXPECT_EQ(in_parallel("#2 A[i] = Y[i]"), "undecided");
  EXPECT_EQ(in_parallel("#2 X[i] = Y[i + 1]", {.no_alias = true}), "proved");
  EXPECT_EQ(in_parallel("#2 X__reduce_init[i] = X[i]", {.no_alias = true}), "proved");
  EXPECT_EQ(in_parallel("#2 X__reduce_init[i] = X[i + 1]", {.no_alias = true}), "undecided");
  EXPECT_EQ(in_parallel("#2 A__reduce_init[i] = A[i + 1]", {.no_alias = true}), "undecided");
  EXPECT_EQ(in_parallel("#2 Z[i, 0] = Z_flat[i]", {.no_alias = true}), "undecided");
}

TEST(Reordering, IndicesAndGuardsMayLoad) {
  EXPECT_EQ(in_parallel("#2 M[i, B[i]] = A[B[i]]"), "proved");
  EXPECT_EQ(in_parallel("#2 A[B[0] + i] = i"), "proved");
  EXPECT_EQ(in_parallel("#2 A[B[i]] = i"), "undecided");
  EXPECT_EQ(in_parallel("#2 M[i, A[i + 1]] = 0; #3 A[i] = 0"), "undecided");
  EXPECT_EQ(in_parallel("#2 if (A[0] > 0) { #3 A[i] = 0 }"), "undecided");
  EXPECT_EQ(in_parallel("#2 for (j, 0, A[0]) { #3 A[i] = 0 }"), "undecided");
  // One text, and another value in each trip.
  EXPECT_EQ(in_parallel("#2 int32 s[1]; #3 s[0] = 9 - i; #4 A[s[0] + i] = i"), "undecided");
}

TEST(Reordering, OneIndexCountsThroughAllDimensions) {
  EXPECT_EQ(in_parallel("#2 for (j, 0, 9) { #3 M_flat[i * 9 + j] = M[i, 8 - j] }"), "proved");
  EXPECT_EQ(in_parallel("#2 for (j, 0, d) { #3 W_flat[i * d + j] = W[i, j] + 1 }"), "proved");
  EXPECT_EQ(in_parallel("#2 for (j, 0, 10) { #3 M_flat[i * 9 + j] = i }"), "undecided");
  EXPECT_EQ(in_parallel("#2 M_flat[i + 1] = M[i, 0]"), "undecided");
}

TEST(Reordering, RowsOfASymbolicLength) {
  const auto rows = [](const std::string& range, const std::string& store) {
    return in_parallel("#2 for (j, " + range + ") { #3 " + store + " }");
  };
  EXPECT_EQ(rows("0, d", "W_flat[(n * 9 + i) * d + j] = W_flat[(n * 9 + i + 1) * d - 1 - j]"), "proved");
  EXPECT_EQ(rows("0, d", "X[(n * 9 + i) * d + j] = X[(n * 9 + i) * d]"), "proved");
  EXPECT_EQ(rows("0, n", "X[i * d + j] = 0"), "undecided");
  EXPECT_EQ(rows("0, 9 - i", "X[(9 - i) * i + j] = 0"), "undecided");
  EXPECT_EQ(rows("0, 9", "W_flat[j * d + i] = 0"), "undecided");
  EXPECT_EQ(rows("0, d + 1", "W_flat[i * d + j] = 0"), "undecided");
  EXPECT_EQ(rows("-1, d", "W_flat[i * d + j] = 0"), "undecided");
  EXPECT_EQ(rows("0, d", "W_flat[i * d + j] = W_flat[i * d + j - d]"), "undecided");
  EXPECT_EQ(rows("0, d", "W_flat[i * d + j] = W[i + 1, j]"), "undecided");
}

TEST(Reordering, Fission) {
  EXPECT_EQ(cut("A[i] = i", "B[i] = A[i]"), "proved");
  EXPECT_EQ(cut("A[i] = i", "B[i] = A[i - 1]"), "proved");
  EXPECT_EQ(cut("A[i] = i", "B[i] = A[i + 1]"), "undecided");
  EXPECT_EQ(cut("B[i] = A[i - 1]", "A[i] = i"), "undecided");
  EXPECT_EQ(cut("A[i] = 1", "A[i + 1] = 2"), "undecided");
  EXPECT_EQ(cut("A[0] = i", "B[i] = A[0]"), "undecided");
}

TEST(Reordering, EachStatementKeepsItsInstances) {
  const auto cut_to = [](const std::string& second) {
    return reordering_outcome("#1 for (i, 0, 9) { #2 A[i] = i; #3 if (d > 0) { #4 B[i] = A[i] } }",
                              "#1 for (i, 0, 9) { #2 A[i] = i } " + second);
  };
  EXPECT_EQ(cut_to("#3 if (d > 0) { #1 for (k, 0, 9) { #4 B[k] = A[k] } }"), "proved");
  EXPECT_EQ(cut_to("#3 if (d > 0) { #1 for (i, 0, 8) { #4 B[i] = A[i] } }"), "undecided");
  EXPECT_EQ(cut_to("#3 if (d > 1) { #1 for (i, 0, 9) { #4 B[i] = A[i] } }"), "undecided");
  EXPECT_EQ(cut_to("#3 if (d > 0) { #1 for (i, 0, 9) { #4 B[i] = A[0] } }"), "undecided");
  EXPECT_EQ(cut_to("#3 if (d > 0) { } else { #1 for (i, 0, 9) { #4 B[i] = A[i] } }"), "undecided");
  EXPECT_EQ(cut_to("#3 if (d > 0) { #1 for (i, 0, 9) { #1 for (k, 0, 9) { #4 B[i] = A[k] } } }"), "undecided");
  EXPECT_EQ(cut_to("#1 for (i, 0, 9) { #4 B[i] = A[i] }"), "undecided");
  EXPECT_NE(cut_to(""), "proved");
  EXPECT_EQ(reordering_outcome("#1 for (i, 0, 9) { #2 A[i] = i; #3 B[i] = A[i] }",
                               "#1 for (i, 0, 9) { #3 B[i] = A[i] } #1 for (i, 0, 9) { #2 A[i] = i }"),
            "undecided");
}

TEST(Reordering, ALoadIsNotTheLetThatMadeItEarlier) {
  const std::string start = "#5 int32 t = A[0]; #1 for (i, 0, 9) { #2 A[i] = 7";
  EXPECT_EQ(reordering_outcome(start + "; #3 B[i] = t }", start + " } #1 for (i, 0, 9) { #3 B[i] = t }"), "proved");
  EXPECT_EQ(reordering_outcome(start + "; #3 B[i] = t }", start + " } #1 for (i, 0, 9) { #3 B[i] = A[0] }"),
            "undecided");
}

TEST(Reordering, Interchange) {
  EXPECT_EQ(swapped("#3 A[j] = A[j] * 3 + M[i, j]"), "proved");
  EXPECT_EQ(swapped("#3 M[i, j] = M[i - 1, j - 1]"), "proved");
  EXPECT_EQ(swapped("#3 M[i, j] = M[i - 1, j + 1]"), "undecided");
  EXPECT_EQ(swapped("#3 A[0] = A[0] * 3 + M[i, j]"), "undecided");
  EXPECT_EQ(reordering_outcome("#1 for (i, 0, 9) { #2 for (j, 0, i) { #3 M[i, j] = 0 } }",
                               "#2 for (j, 0, 8) { #1 for (i, 0, 9) { #3 M[i, j] = 0 } }"),
            "undecided");
  // Right, since integer sums commute, but not for the reason that is checked.
  EXPECT_EQ(swapped("#3 A[0] = A[0] ^ M[i, j]"), "undecided");
}

TEST(Reordering, AnInterchangeIsProvedJustIfTryingAllTripsFindsNoReversedPair) {
  constexpr int kSide = 3;
  struct Index {
    int per_row, per_column, start;

    int at(int trip) const { return (trip / kSide * per_row) + (trip % kSide * per_column) + start; }
    std::string cell() const { return fmt::format("A[i * {} + j * {} + {}]", per_row, per_column, start); }
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same cases.
  const auto draw = [&](int least, int count) { return least + static_cast<int>(random() % count); };
  std::set<std::string> outcomes;
  for (int round = 0; round < 60; ++round) {
    const Index store{draw(-3, 7), draw(-3, 7), draw(12, 3)};
    const Index load = round % 2 == 0 ? Index{draw(-3, 7), draw(-3, 7), draw(12, 9)}
                                      : Index{store.per_row, store.per_column, draw(12, 3)};
    bool is_reversed = false;
    for (int late = 0; late < kSide * kSide; ++late) {
      for (int early = 0; early < late; ++early) {
        is_reversed |=
            early % kSide > late % kSide &&
            (store.at(early) == store.at(late) || store.at(early) == load.at(late) || load.at(early) == store.at(late));
      }
    }
    const std::string body = "#3 " + store.cell() + " = " + load.cell();
    EXPECT_EQ(*outcomes.insert(swapped(body, "0, 3", "0, 3")).first, is_reversed ? "undecided" : "proved") << body;
  }
  EXPECT_EQ(outcomes.size(), 2);
}

TEST(Reordering, MovedBoundsAreDefinedAndKeepTheirValues) {
  EXPECT_EQ(swapped("#3 M[i, j] = 0", "0, 9", "0, 9 / d"), "proved");
  EXPECT_EQ(swapped("#3 M[i, j] = 0", "0, n", "0, 9 / d"), "undecided");
  EXPECT_EQ(swapped("#3 M[i, j] = 0", "0, 9", "0, M[0, 0]"), "undecided");
  EXPECT_EQ(reordering_outcome("#1 for (i, 0, A[0]) { #2 A[i] = 0; #3 B[i] = 0 }",
                               "#1 for (i, 0, A[0]) { #2 A[i] = 0 } #1 for (i, 0, A[0]) { #3 B[i] = 0 }"),
            "undecided");
}

TEST(Reordering, UnrollAndJam) {
  const auto jammed = [](const std::string& sum) {
    const std::string lanes = "#1 vectorize[4] for (l, 0, 4) { ";
    const std::string start = "#2 " + sum + " = 0";
    const std::string step = "#4 int32 v = M[l, k]; #5 if (v > 0) { #6 " + sum + " = " + sum + " + v }";
    const std::string end = "#7 A[l] = " + sum;
    return reordering_outcome(
        "#8 int32 s[4]; " + lanes + start + "; #3 for (k, 0, n) { " + step + " } " + end + " }",
        "#8 int32 s[4]; " + lanes + start + " } #3 for (k, 0, n) { " + lanes + step + " } } " + lanes + end + " }");
  };
  EXPECT_EQ(jammed("s[l]"), "proved");
  EXPECT_EQ(jammed("s[0]"), "undecided");
  EXPECT_EQ(jammed("s[l % 3]"), "undecided");
}

}  // namespace
}  // namespace tc
