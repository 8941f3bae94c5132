#include <tc/egraph/graph/rebuild.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

class Graph : public testing::Test, public Workbench {
 protected:
  void merge(const std::string& a, const std::string& b) {
    const ClassId first = load(a);
    EXPECT_TRUE(graph.merge(first, load(b), Prefer::Sum));
  }

  void restore() {
    EXPECT_TRUE(rebuild(graph));
    EXPECT_EQ(broken_invariant(graph), "");
  }
};

TEST_F(Graph, ASumIsAConstantAndSortedTerms) {
  const ClassId x = load("x");
  const ClassId y = load("y");
  const Form sum = graph.form(load("3 + (y - z) * 2 + x * 5 + 2 * z - (x - 4)"));
  EXPECT_EQ(sum.constant, 7);
  EXPECT_EQ(std::vector(sum.begin(), sum.end()), (std::vector<Term>{{x, 4}, {y, 2}}));
}

TEST_F(Graph, OrderAndGroupingMakeNoDifference) {
  EXPECT_TRUE(is_same("(x + y) + z", "z + (y + x)"));
  EXPECT_TRUE(is_same("(x + 1) * 4 - 4", "x + x * 3"));
  EXPECT_TRUE(is_same("-(x - y) + x", "y"));
  EXPECT_TRUE(is_same("(x * 2) * (y * z)", "z * x * y * 2"));
  EXPECT_TRUE(is_same("min(x, min(y, z))", "min(min(z, x), y)"));
  EXPECT_TRUE(is_same("max(x, max(y, z))", "max(max(z, x), y)"));
  EXPECT_TRUE(is_same("p and (q and x < y)", "(y > x and q) and p"));
  EXPECT_TRUE(is_same("x < y", "x + 1 <= y"));
  restore();
}

TEST_F(Graph, ASumNeverSpeaksForAClassThatItWasBuiltOn) {
  const ClassId inner = load("x / 3");
  const ClassId outer = load("x / 3 + y / 3");
  merge("x / 3", "z + 1");
  merge("y / 3", "0");
  graph.merge(inner, outer, Prefer::Result);
  const Form sum = graph.form(outer);
  EXPECT_EQ(sum.constant, 1);
  EXPECT_EQ(std::vector(sum.begin(), sum.end()), (std::vector<Term>{{load("z"), 1}}));
  restore();
}

TEST_F(Graph, OnlyIndexArithmeticIsNormalized) {
  EXPECT_FALSE(is_same("(x + y) * z", "x * z + y * z"));
  EXPECT_FALSE(is_same("(f + g) + 1.0f", "f + (g + 1.0f)"));
  EXPECT_FALSE(is_same("min(f, g)", "min(g, f)"));
  EXPECT_FALSE(is_same("f - f", "0.0f"));
  EXPECT_FALSE(is_same("0.0f", "-0.0f"));
  EXPECT_FALSE(is_same("int32(u + v)", "int32(u) + int32(v)"));
  EXPECT_FALSE(is_same("int64(int32(l))", "l"));
}

TEST_F(Graph, ConstantsFoldInTheTotalMeaning) {
  EXPECT_TRUE(is_same("-7 / 2", "-3"));
  EXPECT_TRUE(is_same("floordiv(-7, 2)", "-4"));
  EXPECT_TRUE(is_same("-7 % 2", "-1"));
  EXPECT_TRUE(is_same("floormod(7, -2)", "-1"));
  EXPECT_TRUE(is_same("7 / 0", "0"));
  EXPECT_TRUE(is_same("7 % 0", "7"));
  EXPECT_TRUE(is_same("2147483647 + 1", "2147483648ll"));
  EXPECT_TRUE(is_same("uint8(200) + uint8(100)", "uint8(44)"));
}

TEST_F(Graph, CoefficientsNeverWrap) {
  EXPECT_FALSE(is_same("l * 4294967296ll * 4294967296ll", "0ll"));
  EXPECT_FALSE(is_same("l * 9223372036854775807ll + l * 9223372036854775807ll", "l * -2ll"));
  EXPECT_FALSE(is_same("l + 9223372036854775807ll + 9223372036854775807ll", "l - 2ll"));
  EXPECT_FALSE(graph.is_dead());
  restore();

  const Form large = graph.form(load("l * 4611686018427387904ll"));
  EXPECT_THROW(graph.scratch().scaled(large, 2), TooLarge);
  EXPECT_THROW(graph.scratch().add(large, large), TooLarge);
}

TEST_F(Graph, AMergeThatWouldOverflowACoefficientLosesOnlyTheSum) {
  const ClassId outer = load("l / m * 4294967296ll");
  merge("l / m", "m * 4294967296ll");
  rebuild(graph);
  EXPECT_FALSE(graph.is_dead());
  EXPECT_FALSE(graph.is_constant(outer));
}

TEST_F(Graph, RebuildingFindsCongruencesAllTheWayUp) {
  const ClassId first = load("min(A[x / 3] % n, z) + 1");
  const ClassId second = load("min(z, A[y / 3] % n) + 1");
  const ClassId other = load("min(z, A[y / 5] % n) + 1");
  merge("x", "y");
  EXPECT_NE(graph.find(first), graph.find(second));
  restore();
  EXPECT_EQ(graph.find(first), graph.find(second));
  EXPECT_NE(graph.find(first), graph.find(other));
}

TEST_F(Graph, EnclosingSumsCancelAgainstAMergedSum) {
  const ClassId outer = load("(x / n) * 2 - y * 2");
  merge("x / n", "y + 3");
  restore();
  EXPECT_EQ(graph.find(outer), load("6"));
}

TEST_F(Graph, ALinearFormNeverMentionsItsOwnClass) {
  merge("x / n", "(x / n) * 2 + y");
  restore();
  const ClassId quotient = load("x / n");
  const Form form = graph.form(quotient);
  EXPECT_TRUE(form.is_atom() || form.coefficient_of(quotient) == 0);
}

TEST_F(Graph, ATighterRangeReachesTheUsers) {
  const ClassId half = load("x / 2");
  const ClassId eighth = load("x / 8");
  EXPECT_TRUE(graph.tighten(load("x"), Range::between(8, 15)));
  EXPECT_FALSE(graph.tighten(load("x"), Range::between(0, 99)));
  restore();
  EXPECT_EQ(graph[half].range, Range::between(4, 7));
  EXPECT_EQ(graph.find(eighth), load("1"));
}

TEST_F(Graph, OnlyLeavesAndWrappingResultsTakeTheRangeOfTheirType) {
  EXPECT_EQ(graph[load("x")].range, Range::of_type(Type::Int32));
  EXPECT_EQ(graph[load("A[x]")].range, Range::of_type(Type::Int32));
  EXPECT_EQ(graph[load("int32(l)")].range, Range::of_type(Type::Int32));
  EXPECT_TRUE(graph[load("x + 1")].range.contains(2147483648));
}

TEST_F(Graph, AContradictionKillsTheGraphAndMergesNothing) {
  const ClassId even = load("x * 2");
  const ClassId odd = load("y * 2 + 1");
  const ClassId z = load("z");
  EXPECT_FALSE(graph.merge(even, odd, Prefer::Older));
  EXPECT_TRUE(graph.is_dead());
  EXPECT_FALSE(graph.merge(even, z, Prefer::Older));
  EXPECT_NE(graph.find(even), graph.find(odd));
  graph.clear();
  EXPECT_FALSE(graph.is_dead());
}

TEST_F(Graph, NodesAreStillSharedAfterTheTableGrows) {
  const auto quotient = [](int i) { return "x / " + std::to_string(i + 2); };
  constexpr int kCount = 600;
  for (int i = 0; i < kCount; ++i) load(quotient(i));
  const std::uint32_t size = graph.size();
  EXPECT_GE(size, 2 * kCount);
  for (int i = 0; i < kCount; ++i) load("0 + " + quotient(i) + " * 1");
  EXPECT_LE(graph.size(), size + 2);
}

TEST_F(Graph, TheCheckerReportsAStaleNode) {
  load("x / 3 + y / 3");
  EXPECT_EQ(broken_invariant(graph), "");
  merge("x", "y");
  EXPECT_TRUE(broken_invariant(graph).ends_with("a live node is stale")) << broken_invariant(graph);
  restore();
}

TEST(InvariantChecker, ReportsSumsThatAreNotInNormalForm) {
  const auto fault_of = [](const std::vector<std::pair<std::string, std::int64_t>>& parts) {
    Workbench bench;
    bench.load("x + y");
    std::vector<Term> terms;
    terms.reserve(parts.size());
    for (const auto& [text, coefficient] : parts) terms.push_back({bench.load(text), coefficient});
    bench.graph.add(Shape::plain(Op::Add, kInt), bench.graph.scratch().copy(terms));
    const std::string fault = broken_invariant(bench.graph);
    return fault.empty() ? fault : fault.substr(fault.find(": ") + 2);
  };
  EXPECT_EQ(fault_of({{"x + y", 2}}), "a sum is not flat");
  EXPECT_EQ(fault_of({{"x", 1}, {"z", 0}}), "a coefficient is 0");
  EXPECT_EQ(fault_of({{"z", 1}, {"x", 1}}), "operands are out of order");
  EXPECT_EQ(fault_of({{"x", 1}, {"z", 1}}), "");
}

}  // namespace
}  // namespace tc::egraph
