#include <gmock/gmock.h>

#include <limits>
#include <memory>

#include <tc/egraph/analyzer.h>
#include <tc/ir/expr_operators.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;
using Texts = std::vector<std::string>;

class Queries : public testing::Test {
 protected:
  Expr e(const std::string& text) { return read(context_, text); }

  std::vector<Expr> all(const Texts& texts) {
    std::vector<Expr> exprs;
    exprs.reserve(texts.size());
    for (const std::string& text : texts) exprs.push_back(e(text));
    return exprs;
  }

  void loop(const std::string& var, const std::string& begin, const std::string& end) {
    analyzer_.bind(e(var), e(begin), e(end));
  }

  static std::string text(Expr expr) { return expr ? to_string(expr) : "?"; }
  static std::string text(const SymbolicBounds& ends) { return text(ends.min) + " .. " + text(ends.max); }
  static std::string text(const Region& box) {
    std::string whole;
    for (const SymbolicBounds& axis : box) whole += "[" + text(axis) + "]";
    return whole;
  }

  std::string over(const std::string& expr, const Texts& variables) {
    return text(analyzer_.bounds_over(e(expr), all(variables)));
  }
  std::string stride(const std::string& expr, const std::string& var) {
    return text(analyzer_.stride(e(expr), e(var)));
  }
  std::pair<std::int64_t, std::int64_t> alignment(const std::string& expr) {
    const Alignment found = analyzer_.alignment(e(expr));
    return {found.modulus, found.remainder};
  }

  /// The outputs are `x`, `y` and `z`.
  std::string inverse(const Texts& indices, const Texts& variables) {
    std::vector<Expr> outputs = all({"x", "y", "z"});
    outputs.resize(indices.size());
    std::string whole;
    for (const Expr value : analyzer_.inverse(all(indices), all(variables), outputs).value_or(std::vector<Expr>()))
      whole += (whole.empty() ? "" : ", ") + to_string(value);
    return whole;
  }

  BufferRegions regions(const std::string& nest) {
    return analyzer_.regions(parse_program(context_, {"test", nest}).stmts.front());
  }

  Context context_;
  Analyzer analyzer_{context_, builtin_rules()};
};

TEST_F(Queries, BoundsAreInTheOtherVariables) {
  loop("i", "0", "n");
  loop("j", "0", "128");
  EXPECT_EQ(over("i * 128 + j", {"i", "j"}), "0 .. ((n * 128) - 1)");
  EXPECT_EQ(over("i * 128 + j", {"j"}), "(i * 128) .. ((i * 128) + 127)");
  EXPECT_EQ(over("n - 1 - i", {"i"}), "0 .. (n - 1)");
  EXPECT_EQ(over("j / 4 * 8 + j % 4", {"j"}), "0 .. 251");
  EXPECT_THAT(over("i % 2 * 16 + i / 2 * 2 + j", {"i", "j"}), testing::StartsWith("0 .. "));
  EXPECT_EQ(over("w + j", {"w", "j"}), "? .. ?");
  loop("k", "0", "w");
  EXPECT_EQ(over("i * w + k", {"i", "k"}), "0 .. ((n * w) - 1)");
}

TEST_F(Queries, ARangeMayDependOnOtherChosenVariables) {
  loop("i", "0", "n");
  loop("j", "i", "i + 4");
  EXPECT_EQ(over("j - i", {"i", "j"}), "0 .. 3");
  EXPECT_EQ(over("j", {"i", "j"}), "0 .. (n + 2)");
  loop("k", "0", "min(128, w - i * 128)");
  EXPECT_THAT(over("i * 128 + k", {"i", "k"}), HasSubstr("min("));
  const auto fits = analyzer_.assume(e("w <= n * 128"));
  EXPECT_EQ(over("i * 128 + k", {"i", "k"}), "0 .. (w - 1)");
}

TEST_F(Queries, WhatHidesAVariableChangesWithIt) {
  loop("i", "0", "n");
  analyzer_.bind(e("k"), e("i * 4"));
  analyzer_.bind(e("t"), e("A[i] & 7"));
  EXPECT_EQ(over("k + 1", {"i"}), "1 .. ((n * 4) - 3)");
  EXPECT_EQ(over("t", {"i"}), "0 .. 7");
  EXPECT_EQ(over("A[i]", {"i"}), "? .. ?");
  EXPECT_EQ(stride("k", "i"), "4");
  EXPECT_EQ(stride("t", "i"), "?");
  const Expr leaf = context_.opaque_leaf(Type::Int32, 1);
  EXPECT_EQ(text(analyzer_.stride(leaf + e("i"), e("i"))), "?");
  EXPECT_FALSE(analyzer_.is_one_to_one(std::vector{leaf + e("i")}, all({"i"})));
  EXPECT_FALSE(analyzer_.is_one_to_one(all({"t + i"}), all({"i"})));
}

TEST_F(Queries, ABoundKeepsNoDivisionThatOnlyAGuardMadeSafe) {
  loop("i", "0", "8");
  EXPECT_THAT(over("select(i < d, n / d, 0)", {"i"}), testing::Not(HasSubstr("/")));
}

TEST_F(Queries, ABoundThatOutgrowsInt32DoesNotWrap) {
  loop("i", "0", "n + 1");
  EXPECT_EQ(analyzer_.bounds_over(e("i * 400000 * 400000"), all({"i"})).max.type(), Type::Int64);
}

TEST_F(Queries, RegionsOfANest) {
  const BufferRegions found = regions(R"(serial for (i, 0, n) {
    serial for (j, 0, 128) {
      int32 k = i * 128 + j
      if (j < 100) { C[k] = select(i >= 1, B[i - 1, j + w], 0.0f) + D[j] + D[j + 2] + E[A[j]] }
    }
  })");
  EXPECT_EQ(text(found.writes.at("C")), "[0 .. ((n * 128) - 29)]");
  EXPECT_EQ(text(found.reads.at("B")), "[0 .. (n - 2)][w .. (w + 99)]");
  EXPECT_EQ(text(found.reads.at("D")), "[0 .. 101]");
  EXPECT_EQ(text(found.reads.at("E")), "[? .. ?]");
  EXPECT_EQ(found.reads.count("C"), 0);
  EXPECT_TRUE(found.is_complete);
  EXPECT_FALSE(regions("serial for (i, 0, 4) { C[i] = unknown(i) }").is_complete);
  const BufferRegions lanes = regions("serial for (i, 0, 4) { C[Ramp(i * 4, 1, 4)] = Broadcast(1.0f, 4) }");
  EXPECT_EQ(text(lanes.writes.at("C")), "[0 .. 15]");
  loop("j", "0", "4");
  EXPECT_EQ(text(analyzer_.region(e("A[i, j * 2]"), all({"j"}))), "[i .. i][0 .. 6]");
}

TEST_F(Queries, AlignmentAndKnownBits) {
  EXPECT_THAT(alignment("i * 12 + j * 18 + 7"), Pair(6, 1));
  EXPECT_THAT(alignment("i - i - 3"), Pair(0, -3));
  EXPECT_THAT(alignment("(i << 3) | 5"), Pair(8, 5));
  EXPECT_THAT(alignment("u * uint8(6)"), Pair(2, 0));
  EXPECT_THAT(alignment("uint64(l) * uint64(6)"), Pair(2, 0));
  EXPECT_THAT(alignment("f"), Pair(1, 0));
  const auto is_aligned = analyzer_.assume(e("n % 16 == 0"));
  EXPECT_THAT(alignment("n * 2 + 4"), Pair(32, 4));
  const KnownBits bits = analyzer_.known_bits(e("(i & 80) | 2"));
  EXPECT_EQ(bits.ones, 2);
  EXPECT_EQ(bits.zeros, 0xffffffffU & ~82U);
}

TEST_F(Queries, Strides) {
  loop("j", "0", "4");
  EXPECT_EQ(stride("(i * n + k) * w + j", "i"), "(n * w)");
  EXPECT_EQ(stride("n - j * 2", "j"), "-2");
  EXPECT_EQ(stride("n", "j"), "0");
  EXPECT_EQ(stride("floormod(i * 4 + j, 4)", "j"), "1");
  EXPECT_EQ(stride("j / 2", "j"), "?");
  EXPECT_EQ(stride("i * i", "i"), "?");
  EXPECT_EQ(stride("u * uint8(2)", "u"), "?");
}

TEST_F(Queries, Inverses) {
  loop("i", "0", "n");
  loop("j", "0", "4");
  loop("k", "0", "w");
  loop("c", "0", "8");
  loop("t", "0", "512");
  EXPECT_EQ(inverse({"i * 4 + j"}, {"i", "j"}), "floordiv(x, 4), floormod(x, 4)");
  EXPECT_EQ(inverse({"i / 4", "i % 4"}, {"i"}), "(y + (x * 4))");
  EXPECT_EQ(inverse({"j + 2", "n - 1 - i"}, {"i", "j"}), "((n - y) - 1), (x - 2)");
  EXPECT_EQ(inverse({"i * w + k"}, {"i", "k"}), "floordiv(x, w), floormod(x, w)");
  EXPECT_EQ(inverse({"i", "c ^ (i % 8)"}, {"i", "c"}), "x, bitwise_xor(y, (x % 8))");
  for (const Texts& indices : {Texts{"t ^ ((t >> 3) & 56)"}, {"t / 64", "t / 8 % 8", "t & 7"}, {"t % 8 * 64 + t / 8"}})
    EXPECT_NE(inverse(indices, {"t"}), "") << indices[0];
  EXPECT_NE(inverse({"(i * 4 + j) * w + k"}, {"i", "j", "k"}), "");
  EXPECT_NE(inverse({"i * 8 + (c + i) % 8"}, {"i", "c"}), "");
  EXPECT_NE(inverse({"(i * w + k) / 32", "(i * w + k) % 32"}, {"i", "k"}), "");
  EXPECT_EQ(inverse({"i * 3 + j"}, {"i", "j"}), "");
  EXPECT_FALSE(analyzer_.is_one_to_one(all({"i * 3 + j"}), all({"i", "j"})));
  EXPECT_FALSE(analyzer_.is_one_to_one(all({"uint8(t)"}), all({"t"})));
  EXPECT_TRUE(analyzer_.is_one_to_one(all({"c * 3 % 8"}), all({"c"})));
}

TEST_F(Queries, Decisions) {
  loop("i", "0", "n");
  EXPECT_EQ(analyzer_.decide(e("i < n")).truth, Truth::Always);
  EXPECT_EQ(analyzer_.decide(e("i < 0")).truth, Truth::Never);
  const auto is_small = analyzer_.assume(e("n == 1000"));
  const Decision found = analyzer_.decide(e("i * i != 603729"));
  EXPECT_EQ(found.truth, Truth::Unknown);
  EXPECT_THAT(found.counterexample, testing::Optional(ElementsAre(Pair(e("i"), Value::integer(Type::Int32, 777)),
                                                                  Pair(e("n"), Value::integer(Type::Int32, 1000)))));
  const auto is_absurd = analyzer_.assume(e("i > n"));
  EXPECT_EQ(analyzer_.decide(e("i == 3")).truth, Truth::Unknown);
}

TEST_F(Queries, ACounterexampleMeetsEveryFact) {
  loop("i", "0", "60");
  std::vector<Analyzer::Assumption> held;
  for (int k = 0; k < 60; ++k) {
    if (k != 41) held.push_back(analyzer_.assume(ne(e("i"), k)));
  }
  EXPECT_THAT(analyzer_.decide(e("i < 0")).counterexample,
              testing::Optional(ElementsAre(Pair(e("i"), Value::integer(Type::Int32, 41)))));
}

TEST_F(Queries, Explanations) {
  loop("i", "0", "n");
  loop("j", "0", "8");
  loop("k", "0", "w");
  const Explanation found = analyzer_.explain(e("(i * w + k) / w"));
  EXPECT_EQ(found.result, e("i"));
  ASSERT_FALSE(found.steps.empty());
  EXPECT_NE(found.steps[0].rule, "");
  EXPECT_THAT(found.facts, testing::Contains(HasSubstr("k < w")));
}

TEST_F(Queries, BadInputThrows) {
  const auto fails = [](const char* message) { return ThrowsMessage<Error>(HasSubstr(message)); };
  EXPECT_THAT([&] { over("i", {"i + 1"}); }, fails("variable is needed"));
  EXPECT_THAT([&] { over("i", {"i", "i"}); }, fails("twice"));
  EXPECT_THAT([&] { inverse({"i + x"}, {"i"}); }, fails("new variable"));
  EXPECT_THAT([&] { stride("f", "i"); }, fails("must be an integer"));
  EXPECT_THAT([&] { analyzer_.region(e("i"), {}); }, fails("must be a load"));
  EXPECT_THAT([&] { substitute(e("i"), all({"i"}), {}); }, fails("one value"));
}

TEST_F(Queries, SubstitutionIsSimultaneousAndKeepsTypes) {
  EXPECT_EQ(substitute(e("i - j"), all({"i", "j"}), all({"j", "i"})), e("j - i"));
  EXPECT_EQ(substitute(e("u + v"), all({"u"}), all({"i"})), e("uint8(i) + v"));
}

TEST_F(Queries, OperatorsBuildWhatTheParserDoes) {
  const Expr i = e("i");
  const Expr l = e("l");
  EXPECT_EQ(-(i * 2 + 1 - i / 3 % i), e("-(i * 2 + 1 - i / 3 % i)"));
  EXPECT_EQ((~i & 1) | ((2 << i) ^ (i >> 3)), e("(~i & 1) | ((2 << i) ^ (i >> 3))"));
  EXPECT_EQ((i < 1 && 2 <= i) || !(i > 3 && i >= 4), e("(i < 1 and 2 <= i) or !(i > 3 and i >= 4)"));
  EXPECT_EQ(select(eq(i, 0) || ne(i, 1), min(l, 2), max(3, l)),
            e("select(i == 0 or i != 1, min(l, 2ll), max(3ll, l))"));
  EXPECT_EQ(floordiv(i, 4) + floormod(i, 4), e("floordiv(i, 4) + floormod(i, 4)"));
  EXPECT_EQ(e("f") * 0.1 + 1, e("f * 0.1f + 1.0f"));
  EXPECT_THROW(e("u") + 256, Error);
  EXPECT_THROW(cast(Type::UInt64, l) + -1, Error);
  EXPECT_THROW(i * 0.5, Error);
  EXPECT_THROW(i + Expr(), Error);
}

TEST_F(Queries, OperatorsLeaveTestsForNullAsTheyWere) {
  const Expr i = e("i");
  const Expr none;
  EXPECT_TRUE(static_cast<bool>(!none));
  EXPECT_FALSE(static_cast<bool>(!i));
  EXPECT_FALSE(static_cast<bool>(i && none));
  EXPECT_TRUE(static_cast<bool>(!i || !none));
  EXPECT_FALSE(none && none.op() == Op::Var);
  EXPECT_THROW(static_cast<void>(static_cast<bool>(i < 3)), Error);
}

TEST(Operators, FollowAContextThatMoves) {
  auto first = std::make_unique<Context>();
  const Expr i = first->var("i", Type::Int32);
  auto second = std::make_unique<Context>(std::move(*first));
  first.reset();
  EXPECT_TRUE(second->owns(i + 1));
  Context third;
  third = std::move(*second);
  second.reset();
  EXPECT_EQ(&context_of(i * 2), &third);
}

}  // namespace
}  // namespace tc::egraph
