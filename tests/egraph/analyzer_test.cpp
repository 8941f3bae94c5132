#include <gmock/gmock.h>

#include <limits>
#include <optional>

#include <tc/egraph/analyzer.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Ends = std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>>;

class Analyzing : public testing::Test {
 protected:
  Expr e(const std::string& text) { return read(context_, text); }
  std::string simplified(const std::string& text) { return to_string(analyzer_.simplify(e(text))); }
  bool proves(const std::string& text) { return analyzer_.can_prove(e(text)); }
  Ends bounds(const std::string& text) {
    const IntegerBounds found = analyzer_.bounds(e(text));
    return {found.min, found.max};
  }

  Context context_;
  Analyzer analyzer_{context_, builtin_rules()};
};

TEST_F(Analyzing, BindingsFeedAllThreeQuestions) {
  EXPECT_EQ(simplified("(i * 8 + j) / 8"), "(((i * 8) + j) / 8)");
  analyzer_.bind(e("i"), e("0"), e("n"));
  analyzer_.bind(e("j"), e("0"), e("8"));
  analyzer_.bind(e("k"), e("i * 8 + j"));
  EXPECT_EQ(simplified("(i * 8 + j) / 8"), "i");
  EXPECT_TRUE(proves("k < n * 8"));
  EXPECT_FALSE(proves("k < n * 8 - 1"));
  EXPECT_EQ(bounds("j * 3 - 1"), Ends(-1, 20));
}

TEST_F(Analyzing, AClaimMustHoldOverTheIntegers) {
  analyzer_.bind(e("i"), e("0"), e("n"));
  analyzer_.bind(e("j"), e("0"), e("4096"));
  EXPECT_FALSE(proves("i * 4096 + j <= 2147483647"));
  EXPECT_FALSE(proves("int64(i * 4096 + j) < 2147483648ll"));
  EXPECT_FALSE(proves("i * 65536 * 65536 == 0"));
  const auto is_small = analyzer_.assume(e("n <= 524288"));
  EXPECT_TRUE(proves("i * 4096 + j <= 2147483647"));
}

TEST_F(Analyzing, AVariableBecomesItsConstant) {
  analyzer_.bind(e("l"), e("2 + 3"));
  analyzer_.bind(e("p"), e("l > 4"));
  EXPECT_EQ(simplified("l"), "5ll");
  EXPECT_EQ(simplified("x"), "x");
  EXPECT_TRUE(proves("p"));
}

TEST_F(Analyzing, AssumptionsEndInAnyOrder) {
  std::optional low(analyzer_.assume(e("x >= 3")));
  std::optional high(analyzer_.assume(e("x < 10")));
  analyzer_.bind(e("y"), e("x + 1"));
  EXPECT_EQ(bounds("y"), Ends(4, 10));
  low.reset();
  EXPECT_FALSE(proves("y > 3"));
  EXPECT_TRUE(proves("y <= 10"));
  high = analyzer_.assume(e("x < 20"));
  EXPECT_EQ(bounds("y").second, 20);
  high.reset();
  EXPECT_FALSE(proves("y <= 20"));
  EXPECT_TRUE(proves("y > x"));
}

TEST_F(Analyzing, AnAssumptionMayOutliveItsAnalyzer) {
  const Analyzer::Assumption held = analyzer_.assume(e("x > 0"));
  analyzer_ = Analyzer(context_, builtin_rules());
  EXPECT_FALSE(proves("x > 0"));
}

TEST_F(Analyzing, ALoopSaysNothingAboutItsBoundsAfterwards) {
  analyzer_.bind(e("i"), e("0"), e("n"));
  EXPECT_FALSE(proves("n > 0"));
}

TEST_F(Analyzing, BindingAgainForgetsTheOldMeaning) {
  analyzer_.bind(e("i"), e("0"), e("4"));
  analyzer_.bind(e("k"), e("i"));
  const auto held = analyzer_.assume(e("i < 2"));
  analyzer_.bind(e("i"), e("0"), e("100"));
  EXPECT_EQ(bounds("i"), Ends(0, 99));
  EXPECT_FALSE(proves("k == i"));
  analyzer_.bind(e("i"), e("i + 1"));
  EXPECT_EQ(bounds("i"), Ends(1, 100));
}

TEST_F(Analyzing, ABindingHoldsNoFactAboutMemory) {
  analyzer_.bind(e("x"), e("A[0]"));
  EXPECT_FALSE(proves("x == A[0]"));
  analyzer_.bind(e("y"), e("floormod(A[0], 8)"));
  EXPECT_EQ(bounds("y"), Ends(0, 7));
  analyzer_.bind(e("i"), e("0"), e("min(A[0], 8)"));
  EXPECT_EQ(bounds("i"), Ends(0, 7));
}

TEST_F(Analyzing, ACallEndsTheFactsAboutMemoryForOneQuestion) {
  const auto held = analyzer_.assume(e("A[0] > 0"));
  EXPECT_THAT(simplified("int32(bump()) > 0 and A[0] > 0"), HasSubstr("A[0]"));
  EXPECT_TRUE(proves("A[0] > 0"));
}

TEST_F(Analyzing, ALetIsOpenedWhereThatIsCheaperAndStillTrue) {
  analyzer_.bind(e("i"), e("0"), e("100"));
  analyzer_.bind(e("j"), e("0"), e("8"));
  analyzer_.bind(e("k"), e("i * 8 + j"));
  analyzer_.bind(e("n"), e("k + 8"));
  EXPECT_EQ(simplified("k / 8"), "i");
  EXPECT_EQ(simplified("n % 8"), "j");
  EXPECT_EQ(simplified("k + 1"), "(k + 1)");
  analyzer_.bind(e("i"), e("0"), e("100"));
  EXPECT_EQ(simplified("k / 8"), "(k / 8)");
  EXPECT_EQ(simplified("n / 8"), "(n / 8)");
}

TEST_F(Analyzing, NarrowVariablesCanBeBound) {
  analyzer_.bind(e("u"), e("0"), e("10"));
  analyzer_.bind(e("v"), e("261"));
  EXPECT_EQ(bounds("u"), Ends(0, 9));
  EXPECT_EQ(simplified("v"), "(uint8_t)5");
}

TEST_F(Analyzing, BoundsUseRelationsAndTypes) {
  const auto held = analyzer_.assume(e("i < j and j <= i + 5"));
  EXPECT_EQ(bounds("j - i"), Ends(1, 5));
  EXPECT_EQ(bounds("x % 4"), Ends(-3, 3));
  EXPECT_EQ(bounds("u"), Ends(0, 255));
  EXPECT_EQ(bounds("x < y"), Ends(0, 1));
  EXPECT_EQ(bounds("x + y"), Ends(std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()));
  EXPECT_EQ(bounds("l * m"), Ends(std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()));
  EXPECT_EQ(bounds("uint64(l)"), Ends(0, std::nullopt));
  EXPECT_EQ(bounds("f + 1.0f"), Ends());
}

TEST_F(Analyzing, OpaqueLeavesPassThrough) {
  const Expr leaf = context_.opaque_leaf(Type::Int32, 42);
  const Expr other = context_.opaque_leaf(Type::Int32, std::numeric_limits<std::uint64_t>::max());
  const Expr result = analyzer_.simplify(context_.binary(Op::Sub, context_.binary(Op::Add, leaf, other), leaf));
  EXPECT_EQ(result.leaf_key(), std::numeric_limits<std::uint64_t>::max());
  EXPECT_EQ(e("A[0]").leaf_key(), std::nullopt);

  const Expr is_small = context_.binary(Op::Lt, leaf, e("4"));
  const auto held = analyzer_.assume(is_small);
  EXPECT_EQ(analyzer_.bounds(leaf).max, 3);
}

TEST_F(Analyzing, AProgramWithALeafKeepsItsLoopsAndForgetsAtStores) {
  Program program = parse_program(
      context_, {"test", "for (i, 0, 64)\n{\n  if (i < 0)\n  {\n    B[i / 8, i % 8] = 1\n    B[0, 0] = 0\n  }\n}"});
  const Expr test = context_.binary(Op::Lt, context_.opaque_leaf(Type::Int32, 1), e("4"));
  If& branch = *program.stmts.at(0).as<For>()->body.stmts.at(0).as<If>();
  branch.condition = test;
  for (Stmt& stmt : branch.then.stmts) stmt.as<Store>()->value = test;
  const std::string result = to_string(Optimizer(builtin_rules()).optimize(context_, program, {.no_alias = true}));
  EXPECT_THAT(result, HasSubstr("B[(i / 8), (i % 8)] = true"));
  EXPECT_THAT(result, HasSubstr("B[0, 0] = (@1[] < 4)"));
}

TEST_F(Analyzing, MeaninglessExpressionsAreRefused) {
  const auto expect_refusal = [&](Expr bad, const char* cause) {
    const Expr nested = context_.binary(Op::Add, e("x"), bad);
    EXPECT_THAT([&] { analyzer_.simplify(nested); }, ThrowsMessage<Error>(HasSubstr(cause)));
    EXPECT_THAT([&] { Optimizer(RuleSet()).simplify(context_, nested); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  Context other;
  const std::vector floats = {e("f")};
  expect_refusal(context_.binary(Op::Mod, e("f"), e("2")), "has a float");
  expect_refusal(context_.integer(Type::Int8, 128), "does not hold");
  expect_refusal(context_.literal(Value::real(Type::Float32, 0.1)), "does not hold");
  expect_refusal(context_.literal(Value::real(Type::Float16, 65536)), "does not hold");
  expect_refusal(context_.call(Function::Pow, Type::Float32, floats), "number of arguments");
  expect_refusal(context_.load("A", Type::Int32, floats), "index is a float");
  expect_refusal(other.var("y", Type::Int32), "another context");
  EXPECT_THROW(context_.binary(Op::Select, e("x"), e("y")), Error);
  EXPECT_THROW(context_.call(Function::Defined, Type::Float32, floats), Error);
  EXPECT_THROW(context_.verbatim("f()", Type::Float32, floats), Error);
  EXPECT_THROW(context_.with_operands({}, {}), Error);
  EXPECT_THROW(to_string(Expr()), Error);
  EXPECT_THROW(context_.unary(Op::Neg, Expr()), Error);
  EXPECT_THROW(analyzer_.bind(e("x + 1"), e("y")), Error);
  EXPECT_THROW(analyzer_.can_prove(e("f")), Error);
  EXPECT_THROW(Optimizer(RuleSet()).optimize(context_, {{{For{.var = e("i"), .begin = e("0")}}}}), Error);
  EXPECT_THROW(Optimizer(RuleSet()).optimize(context_, {{{Store{e("x"), e("0")}}}}), Error);
}

}  // namespace
}  // namespace tc::egraph
