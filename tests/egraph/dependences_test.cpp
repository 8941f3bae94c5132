// The dependence analysis, with the engine as its oracle, against enumeration.

#include <gtest/gtest.h>

#include <fmt/core.h>

#include <random>

#include <tc/egraph/analyzer.h>
#include <tc/ir/analysis/dependences.h>
#include <tc/ir/text/parser.h>
#include <tc/rules/builtin.h>

namespace tc {
namespace {

class DependencesTest : public ::testing::Test {
 protected:
  const For& loop(const std::string& text) {
    program_ = parse_program(
        context_, {"input", "function f (int32 x[999], int32 y[999], int64 n, int64 m, int64 p) {\n" + text + "\n}"});
    return std::get<For>(std::get<FunctionDef>(program_.stmts[0].node).body.stmts[0].node);
  }

  bool is_carried(const std::string& text) { return analysis_.carried_by(loop(text)).has_value(); }

  Context context_;
  Program program_;
  Analyzer analyzer_{context_, builtin_rules()};
  Dependences analysis_{context_,
                        {[this](Expr claim, Operands given) {
                           Expr all = context_.boolean(true);
                           for (const Expr fact : given) all = context_.binary(Op::And, all, fact);
                           const auto assumed = analyzer_.assume(all);
                           return analyzer_.can_prove(claim);
                         },
                         [](Expr a, Expr b) { return a.text() == b.text(); }}};
};

TEST_F(DependencesTest, LocalsAndLetsBelongToOneTrip) {
  EXPECT_FALSE(is_carried("for (i, 0, 9) { int32 s[1]\n s[0] = x[i]\n int32 at = i * 2\n y[at] = s[0] + y[at + 1] }"));
  EXPECT_TRUE(is_carried("for (i, 0, 9) { int32 at = x[i]\n y[at] = i }"));
  EXPECT_TRUE(is_carried("for (i, 0, 9) { y[i + x[i]] = i }"));
  EXPECT_TRUE(is_carried("for (i, 0, 9) { y[i] = g(i) }"));
  EXPECT_TRUE(is_carried("for (i, 0, 9) { for (k, 0, y[0]) { y[i] = k } }"));
}

TEST_F(DependencesTest, AFlatIndexIsTakenApartOnlyWhereItsDigitsFit) {
  const std::string nest = "for (i, 0ll, n) { for (j, 0ll, m) { for (k, 0ll, {}) { y[(i * m + j) * p + k] = 1 } } }";
  const auto with_end = [&](const char* end) { return std::string(nest).replace(nest.find("{}"), 2, end); };
  EXPECT_FALSE(is_carried(with_end("p")));
  EXPECT_TRUE(is_carried(with_end("p + 1ll")));
}

TEST_F(DependencesTest, AgreesWithEnumerationOnAffineIndices) {
  constexpr int kTrips = 4;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same cases.
  int independent = 0;
  int too_careful = 0;
  for (int round = 0; round < 300; ++round) {
    std::array<int, 6> c{};
    for (int& each : c) each = static_cast<int>(random() % 9) - 3;
    const For& outer =
        loop(fmt::format("for (i, 0, 4) {{ for (j, 0, 4) {{ y[i * {} + j * {} + {}] = y[i * {} + j * {} + {}] }} }}",
                         c[0], c[1], c[2] + 99, c[3], c[4], c[5] + 99));
    const auto cell = [&](int trip, int first) {
      return (c[first] * (trip / kTrips)) + (c[first + 1] * (trip % kTrips)) + c[first + 2];
    };
    bool is_carried = false;
    bool is_reversed = false;
    for (int a = 0; a < kTrips * kTrips; ++a) {
      for (int b = ((a / kTrips) + 1) * kTrips; b < kTrips * kTrips; ++b) {
        const bool meet = cell(a, 0) == cell(b, 0) || cell(a, 0) == cell(b, 3) || cell(a, 3) == cell(b, 0);
        is_carried |= meet;
        is_reversed |= meet && a % kTrips > b % kTrips;
      }
    }
    for (const auto& [found, exists] : {std::pair(analysis_.carried_by(outer).has_value(), is_carried),
                                        std::pair(analysis_.against_interchange(outer).has_value(), is_reversed)}) {
      EXPECT_TRUE(found || !exists) << round;
      too_careful += found && !exists ? 1 : 0;
    }
    independent += is_carried ? 0 : 1;
  }
  EXPECT_GT(independent, 5);
  EXPECT_LE(too_careful, 15);
}

TEST_F(DependencesTest, FissionMayNotPutAReadBeforeItsWrite) {
  EXPECT_FALSE(analysis_.against_fission(loop("for (i, 1, 9) { y[i] = 1\n x[i] = y[i - 1] }"), 1));
  EXPECT_TRUE(analysis_.against_fission(loop("for (i, 1, 9) { x[i] = y[i - 1]\n y[i] = 1 }"), 1));
}

}  // namespace
}  // namespace tc
