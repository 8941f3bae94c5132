#include <tc/ir/smt/solver.h>

#include <gtest/gtest.h>

#include <tc/ir/smt/theorem.h>
#include <tc/ir/text/parser.h>

namespace tc {
namespace {

constexpr unsigned kWorkLimit = 100'000;

class SolverTest : public testing::Test {
 protected:
  Expr parse(const std::string& text) {
    return parse_expr(context_, {"test", text},
                      {{"u", {Type::UInt8}}, {"f", {Type::Float32}}, {"w", {Type::Int64}}, {"A", {Type::Int32}}});
  }

  Verdict ask(const std::string& claim, const std::string& fact = "true", unsigned work_limit = kWorkLimit) {
    return solver_.implies(std::vector{parse(fact)}, parse(claim), work_limit);
  }

  Context context_;
  Solver solver_;
};

TEST_F(SolverTest, UsesTheFactsOfOneQuestionOnly) {
  EXPECT_EQ(ask("x < z", "x < y and y < z"), Verdict::Proved);
  EXPECT_EQ(ask("x < z"), Verdict::Refuted);
}

TEST_F(SolverTest, ProvesNonlinearClaims) {
  EXPECT_EQ(ask("i * n + j < m * n", "0 <= i and i < m and 0 <= j and j < n"), Verdict::Proved);
  EXPECT_EQ(ask("x / n < m", "0 <= x and x < m * n and n > 0"), Verdict::Proved);
  EXPECT_EQ(ask("x % (a * b) % a == x % a"), Verdict::Proved);
  EXPECT_EQ(ask("x * x >= x"), Verdict::Proved);
  EXPECT_EQ(ask("(x + n - 1) / n * n >= x", "x >= 0 and n > 0"), Verdict::Proved);
}

TEST_F(SolverTest, RefutesNonlinearClaims) {
  EXPECT_EQ(ask("i * n + j < m * n", "0 <= i and i < m and 0 <= j and j <= n"), Verdict::Refuted);
  EXPECT_EQ(ask("x / y * y == x"), Verdict::Refuted);
}

TEST_F(SolverTest, DivisionIsTotal) {
  EXPECT_EQ(ask("x / y == 0 and x % y == x and floordiv(x, y) == 0 and floormod(x, y) == x", "y == 0"),
            Verdict::Proved);
  EXPECT_EQ(ask("x / x == 1"), Verdict::Refuted);
}

TEST_F(SolverTest, OnlyVariablesLoadsAndNarrowingCastsHaveARange) {
  EXPECT_EQ(ask("x + 1 > x"), Verdict::Proved);
  EXPECT_EQ(ask("x <= 2147483647 and A[i] <= 2147483647 and int32(w) <= 2147483647"), Verdict::Proved);
  EXPECT_EQ(ask("x + y <= 2147483647"), Verdict::Refuted);
  EXPECT_EQ(ask("int32(w) == w"), Verdict::Refuted);
  EXPECT_EQ(ask("int64(x + y) == x + y"), Verdict::Proved);
}

TEST_F(SolverTest, NarrowTypesWrap) {
  EXPECT_EQ(ask("u + uint8(1) > u"), Verdict::Refuted);
  EXPECT_EQ(ask("int32(u) < 256"), Verdict::Proved);
}

TEST_F(SolverTest, FloatsAreIeee) {
  EXPECT_EQ(ask("f == f"), Verdict::Refuted);
  EXPECT_EQ(ask("f == f", "f > 1.0f"), Verdict::Proved);
}

TEST_F(SolverTest, ShiftsAndMasks) {
  EXPECT_EQ(ask("(x << 3) == x * 8 and (x >> 2) == floordiv(x, 4) and (x & 7) == floormod(x, 8)"), Verdict::Proved);
  EXPECT_EQ(ask("(x >> n) <= x", "x >= 0 and n >= 0 and n < 64"), Verdict::Proved);
  EXPECT_EQ(ask("(x >> n) <= x", "x >= 0"), Verdict::Refuted);
  EXPECT_EQ(ask("(x & y) <= x and (x | y) >= y", "x >= 0"), Verdict::Proved);
}

TEST_F(SolverTest, DoesNotRefuteWhatItKnowsOnlyInPart) { EXPECT_EQ(ask("(x & 10) != 1"), Verdict::Undecided); }

TEST_F(SolverTest, ALoadIsAFunctionOfItsIndices) {
  EXPECT_EQ(ask("A[i] == A[j]", "i == j"), Verdict::Proved);
  EXPECT_EQ(ask("A[i] == A[j]"), Verdict::Refuted);
}

TEST_F(SolverTest, AssumesNothingOfUnknownTypesAndImpureCalls) {
  for (const Expr value :
       {context_.load("B", Type::Unknown, std::vector{parse("i")}), context_.extern_call("next", Type::Int32, {})}) {
    EXPECT_NE(solver_.implies({}, context_.binary(Op::Eq, value, value), kWorkLimit), Verdict::Proved);
  }
}

TEST_F(SolverTest, GivesUpAtTheLimitAndRecovers) {
  const std::string claim = "x / a / b == x / (a * b)";
  EXPECT_EQ(ask(claim, "true", 0), Verdict::Undecided);
  EXPECT_EQ(ask(claim, "true", 100), Verdict::Undecided);
  EXPECT_EQ(ask(claim, "true", 10'000'000), Verdict::Proved);
}

TEST_F(SolverTest, DoesNotTakeDozensOfDivisionsApartIntoBits) {
  smt::Theorem theorem{.left = parse("x != 0"), .has_typed_variables = true};
  const auto verdict = [&] { return smt::TheoremProver().attempt(theorem, {smt::Method::Bits, 12'000'000}).verdict; };
  theorem.facts.push_back(parse("x / y > 0"));
  EXPECT_EQ(verdict(), Verdict::Proved);
  for (int i = 0; i < 30; ++i) theorem.facts.push_back(parse("x / y" + std::to_string(i) + " > 0"));
  EXPECT_EQ(verdict(), Verdict::Undecided);
}

TEST_F(SolverTest, TakesDeepExpressions) {
  const Expr x = parse("x");
  Expr sum = x;
  for (int i = 0; i < 20'000; ++i) sum = context_.binary(Op::Add, sum, parse("1"));
  EXPECT_EQ(solver_.implies({}, context_.binary(Op::Gt, sum, x), kWorkLimit), Verdict::Proved);
}

}  // namespace
}  // namespace tc
