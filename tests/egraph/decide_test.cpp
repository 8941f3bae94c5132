#include <random>

#include <tc/egraph/decide/overflow_points.h>
#include <tc/ir/eval/exact.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

/// Asks the bounds procedure alone, so that no sample point can hide a wrong proof.
bool bounds_prove(const std::string& claim, const std::string& facts = "", std::int64_t steps = 10'000) {
  Workbench bench(facts);
  const ClassId id = bench.load(claim);
  return Bounds(bench.graph, bench.graph_facts).check({id, false}, steps) == Outcome::Impossible;
}

/// A true claim, and a false one that is as near to it as can be.
struct Boundary {
  const char* holds;
  const char* fails;
  const char* facts = "";
};

void expect_boundaries(std::initializer_list<Boundary> boundaries) {
  for (const auto& [holds, fails, facts] : boundaries) {
    EXPECT_TRUE(bounds_prove(holds, facts)) << holds;
    EXPECT_FALSE(bounds_prove(fails, facts)) << fails;
    EXPECT_TRUE(becomes(holds, "true", {.facts = facts}));
    EXPECT_NE(simplify(fails, {.facts = facts}).text, printed("true")) << fails;
  }
}

TEST(Bounds, SplitsMinMaxAndSelect) {
  expect_boundaries({
      {"min(x, y) <= max(x, z)", "min(x, y) < max(x, z)"},
      {"min(x, y) + max(x, y) == x + y", "min(x, y) + max(x, z) == x + y"},
      {"min(x + 8, n) - x <= 8", "min(x + 8, n) - x <= 7"},
      {"select(x < y, y - x, x - y) >= 0", "select(x < y, y - x, x - y) > 0"},
      {"select(p, x, y) >= min(x, y)", "select(p, x, y) >= x"},
      {"x < y or y < z or z <= x", "x < y or y < z or z < x"},
  });
}

TEST(Bounds, KnowsBothKindsOfDivision) {
  expect_boundaries({
      {"floordiv(x, 4) * 4 <= x", "x / 4 * 4 <= x"},
      {"x / 4 * 4 + x % 4 == x", "x / 4 * 4 + floormod(x, 4) == x"},
      {"x - x / 4 * 4 < 4", "x - x / 4 * 4 < 3"},
      {"x / 4 <= (x + 1) / 4", "x / 4 == (x + 1) / 4"},
      {"(x + 7) / 8 * 8 >= x", "(x + 6) / 8 * 8 >= x", "x >= 0"},
      {"x % n < n", "x % n < n - 1", "n > 0"},
      {"x * 2 != y * 2 + 1", "x * 2 != y * 3 + 1"},
  });
}

TEST(Bounds, ChainsFactsAndMultipliesThem) {
  expect_boundaries({
      {"x + 2 <= z", "x + 3 <= z", "x < y and y < z"},
      {"n >= 1", "n >= 2", "0 <= i and i < n"},
      {"i * n + j < k * n", "i * n + j + 1 < k * n", "0 <= i and i < k and 0 <= j and j < n"},
      {"x * y >= x", "x * y > x", "x >= 0 and y >= 1"},
      {"i / n < k", "i / n < k - 1", "0 <= i and i < k * n and n > 0"},
      {"max(x, y) > 5", "x > 5", "x > 5 or y > 5"},
  });
}

TEST(Bounds, DoesNotTakeWrappingOrFloatsForIntegers) {
  for (const char* claim : {"u + uint8(1) > u", "int64(int32(l)) == l", "f == f", "f < g or f >= g", "A[x] == A[y]"}) {
    EXPECT_FALSE(bounds_prove(claim)) << claim;
    EXPECT_NE(simplify(claim).text, printed("true")) << claim;
  }
}

TEST(Bounds, GivesUpWithoutStepsAndMakesNoNodes) {
  const std::string claim = "min(x, y) + max(x, y) + z / 4 * 4 + z % 4 == x + y + z";
  EXPECT_FALSE(bounds_prove(claim, "", 0));
  Workbench bench;
  const ClassId id = bench.load(claim);
  const std::uint32_t size = bench.graph.size();
  std::int64_t steps = 10'000;
  EXPECT_EQ(Bounds(bench.graph, bench.graph_facts).check({id, false}, steps), Outcome::Impossible);
  EXPECT_EQ(bench.graph.size(), size);
}

constexpr int kReach = 5;
constexpr int kSide = (2 * kReach) + 1;

/// An expression, and its total meaning at each `x` and `y` from -kReach to kReach.
struct Tabulated {
  std::string text;
  std::vector<std::int64_t> values;
};

template <class At>
Tabulated tabulate(const std::string& text, At at) {
  Tabulated table{"(" + text + ")", {}};
  for (int point = 0; point < kSide * kSide; ++point) table.values.push_back(at(point));
  return table;
}

Tabulated random_term(std::mt19937& random, int depth) {
  if (depth == 0) {
    const int constant = static_cast<int>(random() % 9) - 4;
    const auto kind = random() % 3;
    if (kind == 0) return tabulate("x", [](int point) { return (point / kSide) - kReach; });
    if (kind == 1) return tabulate("y", [](int point) { return (point % kSide) - kReach; });
    return tabulate(std::to_string(constant), [constant](int) { return constant; });
  }
  const Tabulated a = random_term(random, depth - 1);
  const Tabulated b = random_term(random, static_cast<int>(random() % depth));
  const std::vector<std::pair<Op, std::string>> operators = {{Op::Add, "+"},
                                                             {Op::Sub, "-"},
                                                             {Op::Mul, "*"},
                                                             {Op::Div, "/"},
                                                             {Op::Mod, "%"},
                                                             {Op::Min, "min"},
                                                             {Op::Max, "max"},
                                                             {Op::FloorDiv, "floordiv"},
                                                             {Op::FloorMod, "floormod"},
                                                             {Op::Select, ""}};
  const auto& chosen = operators[random() % operators.size()];
  const std::string& name = chosen.second;
  if (chosen.first == Op::Select) {
    return tabulate("select(x < y, " + a.text + ", " + b.text + ")",
                    [&](int point) { return (point / kSide < point % kSide ? a : b).values[point]; });
  }
  return tabulate(name.size() == 1 ? a.text + name + b.text : name + "(" + a.text + ", " + b.text + ")", [&](int at) {
    return static_cast<std::int64_t>(exact_value<Wide>(chosen.first, a.values[at], b.values[at]).value_or(0));
  });
}

TEST(Bounds, NeverProvesABoundThatSomePointExceeds) {
  const std::string facts = "-5 <= x and x <= 5 and -5 <= y and y <= 5 and x + y <= 3";
  constexpr int kTerms = 1500;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same terms on every run.
  int proved = 0;
  for (int i = 0; i < kTerms; ++i) {
    const Tabulated term = random_term(random, 3);
    std::int64_t most = std::numeric_limits<std::int64_t>::min();
    for (int point = 0; point < kSide * kSide; ++point) {
      if ((point / kSide) + (point % kSide) - (2 * kReach) <= 3) most = std::max(most, term.values[point]);
    }
    ASSERT_FALSE(bounds_prove(term.text + " < " + std::to_string(most), facts)) << term.text << " reaches " << most;
    proved += static_cast<int>(bounds_prove(term.text + " <= " + std::to_string(most), facts));
  }
  EXPECT_GT(proved, kTerms / 2);
}

Statistics climb(const std::string& claim, bool expected) {
  Workbench bench;
  const ClassId id = bench.load(claim);
  bench.ladder.start_graph();
  EXPECT_EQ(bench.ladder.proves({id, true}, Ladder::Reach::Z3), expected) << claim;
  EXPECT_EQ(bench.ladder.proves({id, true}, Ladder::Reach::Z3), expected) << claim;
  return bench.statistics;
}

TEST(Ladder, StopsAtTheCheapestRungAndRemembersTheAnswer) {
  const Statistics analyses = climb("x % 4 < 4", true);
  EXPECT_EQ(analyses.settled_by_analyses, 2);
  EXPECT_EQ(analyses.proved_by_bounds + analyses.z3_calls, 0);

  const Statistics samples = climb("x < y", false);
  EXPECT_EQ(samples.refuted_by_samples, 1);
  EXPECT_EQ(samples.cache_hits, 1);
  EXPECT_EQ(samples.z3_calls, 0);

  const Statistics bounds = climb("min(x, y) <= max(x, z)", true);
  EXPECT_EQ(bounds.proved_by_bounds, 1);
  EXPECT_EQ(bounds.cache_hits, 1);
  EXPECT_EQ(bounds.z3_calls, 0);
}

TEST(OverflowPoints, RefuteAFitWithoutTheBoundsProcedure) {
  const auto finds = [](const std::string& goal, const std::string& known, const std::string& facts = "") {
    Workbench bench(facts);
    const Fit asked{bench.load(goal), Type::Int32, kTrue};
    const std::array given = {Fit{bench.load(known), Type::Int32, kTrue}};
    bench.ladder.start_graph();
    const Lanes before = bench.ladder.samples().of(asked.value);
    const bool is_found = finds_overflow(bench.graph, bench.ladder.samples(), asked, given);
    EXPECT_EQ(bench.ladder.samples().of(asked.value), before);
    return is_found;
  };
  EXPECT_TRUE(finds("x + y + 6", "x + y"));
  EXPECT_TRUE(finds("max(x, y) * 3 + 5", "max(x, y) * 3"));
  EXPECT_FALSE(finds("x * 2", "x * 4"));
  EXPECT_FALSE(finds("x + y + 6", "x + y + 7", "x >= 0 and y >= 0"));
  EXPECT_FALSE(finds("x + 1", "y", "x < y"));
}

TEST(Budget, ALargePredicateThatVariesIsNotExplored) {
  const std::string rules = "explore rule factor(x: int, a: int, b: int): x * a + x * b => x * (a + b)";
  std::string large = "z";
  for (int i = 1; i <= 8; ++i) large.insert(0, "max(").append(", A[" + std::to_string(i) + "] + z)");
  const auto applications = [&](const std::string& bound, Effort effort) {
    return simplify("n * x + n * y < " + bound, {rules, "", {.effort = effort}}).statistics.applications;
  };
  EXPECT_GT(applications("z", Effort::Default), 0);
  EXPECT_EQ(applications(large, Effort::Default), 0);
  EXPECT_GT(applications(large, Effort::Max), 0);
}

// That `u & v` is at most `u` follows from its bits, which only Z3 reads.
constexpr const char* kSmallMod = "rule small_mod(x: int, n: int): x % n => x  if 0 <= x and x < n";
constexpr const char* kMasked = "int32(u & v) % n";

TEST(Z3, SettlesASideConditionThatTheOtherRungsCannot) {
  EXPECT_FALSE(bounds_prove("int32(u & v) < n", "int32(u) < n"));
  const Simplified result = simplify(kMasked, {kSmallMod, "int32(u) < n"});
  EXPECT_EQ(result.text, printed("int32(u & v)"));
  EXPECT_EQ(result.statistics.proved_by_z3, 1);
  EXPECT_EQ(result.statistics.z3_calls, 1);
  EXPECT_EQ(result.statistics.applications, 1);
}

TEST(Z3, IsNeverCalledAtTheFastEffort) {
  const Simplified result = simplify(kMasked, {kSmallMod, "int32(u) < n", {.effort = Effort::Fast}});
  EXPECT_EQ(result.text, printed(kMasked));
  EXPECT_EQ(result.statistics.z3_calls, 0);
  EXPECT_GT(result.statistics.left_open, 0);
}

TEST(Z3, RefusesASideConditionThatFailsAtOnePoint) {
  // No sample meets the one value of `u` and of `v` at which the dividend reaches `n`.
  const std::string text = "(int32(u & v) + select(int32(u) * int32(v) == 63001, 256, 0)) % n";
  const Simplified refused = simplify(text, {kSmallMod, "int32(u) < n and n < 257"});
  EXPECT_EQ(refused.text, printed(text));
  EXPECT_GE(refused.statistics.z3_calls, 1);
  EXPECT_EQ(refused.statistics.proved_by_z3, 0);
}

TEST(Z3, IsCalledACountedNumberOfTimes) {
  std::string sum = "0";
  for (int i = 0; i < 20; ++i) sum += " + A[int32(u & v) % (n + " + std::to_string(i) + ")]";
  EXPECT_EQ(simplify(sum, {kSmallMod, "int32(u) < n"}).statistics.z3_calls, Budget::of(Effort::Default).z3_calls);
}

}  // namespace
}  // namespace tc::egraph
