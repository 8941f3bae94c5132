#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>

namespace tc {
namespace {

using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

class Verify : public ::testing::Test {
 protected:
  void SetUp() override {
    for (const char* type : {"f=float32", "g=float32", "u=uint8", "v=uint8", "w=int64"}) {
      parse_declaration(context_, {"<type>", type}, names_);
    }
  }

  Expr read(const std::string& text) { return parse_expr(context_, {"<expr>", text}, names_); }

  Verification exprs(const std::string& before, const std::string& after, const Texts& facts = {}) {
    Givens givens = givens_;
    for (const std::string& fact : facts) givens.assumptions.push_back(read(fact));
    return verify(read(before), read(after), givens);
  }

  Verification dumps(const std::string& before, const std::string& after) {
    return verify(parse_program(context_, {"a", before}), parse_program(context_, {"b", after}), givens_);
  }

  Verification bodies(const std::string& before, const std::string& after) {
    const std::string header = "function k (int32 A[n], int32 B[n], float32 F[n], int32 n, int32 d)\n{\n";
    return dumps(header + before + "\n}\n", header + after + "\n}\n");
  }

  static std::string loop(const std::string& body) { return "for (i, 0, n)\n{\n" + body + "\n}"; }

  static std::string outcome(const Verification& found) {
    if (found.counterexample) return found.counterexample->values + ": " + found.counterexample->outcome;
    return found.divergence ? "diverges" : found.undecided.empty() ? "proved" : "undecided";
  }

  Context context_;
  Declarations names_;
  Givens givens_;
};

TEST_F(Verify, ValuesMustAgreeUnderTheFacts) {
  EXPECT_EQ(outcome(exprs("(i * n + j) / n", "i", {"i >= 0", "0 <= j and j < n"})), "proved");
  EXPECT_THAT(outcome(exprs("(i * n + j) / n", "i", {"0 <= j and j < n"})), HasSubstr("the first gives"));
  EXPECT_EQ(outcome(exprs("x == 123456789", "false")), "x = 123456789: the first gives true and the second false");
}

// Each of these leads one of Z3's searches into work that it does not count.
TEST_F(Verify, EndsOnHardNonlinearClaims) {
  givens_.ignores_overflow = true;
  Expr nested = read("x");
  for (int i = 0; i < 10; ++i) nested = context_.binary(Op::Add, context_.binary(Op::Mul, nested, nested), nested);
  EXPECT_FALSE(verify(context_.binary(Op::Mod, nested, read("2")), read("0"), givens_).counterexample);
  EXPECT_NE(outcome(exprs("x * x - 61 * y * y == 1", "false", {"y > 0"})), "proved");
}

TEST_F(Verify, ProvesPolynomialClaims) {
  EXPECT_EQ(outcome(exprs("x * x + y * y >= 2 * x * y", "true")), "proved");
  givens_.fast_math = true;
  EXPECT_EQ(outcome(exprs("(f * f * f * g * g) / (f * g)", "f * f * g")), "proved");
}

TEST_F(Verify, NewOverflowIsAFaultUnlessIgnored) {
  EXPECT_THAT(outcome(exprs("x / 4 < y", "x < y * 4", {"x >= 0"})), HasSubstr("int32 overflow in `(y * 4)`"));
  EXPECT_EQ(outcome(exprs("x / 4 < y", "x < y * 4", {"x >= 0", "y > -1000 and y < 1000"})), "proved");
  EXPECT_THAT(outcome(exprs("a + b + c", "a + (b + c)")), HasSubstr("overflow"));
  EXPECT_THAT(outcome(exprs("x * 0", "x % -1")), HasSubstr("x = -2147483648"));
  givens_.ignores_overflow = true;
  EXPECT_EQ(outcome(exprs("x / 4 < y", "x < y * 4", {"x >= 0"})), "proved");
  EXPECT_THAT(outcome(exprs("x * 0", "x / y * 0")), HasSubstr("division by zero"));
}

TEST_F(Verify, OnlyWhereTheFirstIsDefined) {
  EXPECT_EQ(outcome(exprs("x / x", "1")), "proved");
  EXPECT_THAT(outcome(exprs("1", "x / x")), HasSubstr("x = 0"));
  EXPECT_EQ(outcome(exprs("x + 1 > x", "true")), "proved");
  EXPECT_THAT(outcome(exprs("u + uint8(1) > u", "true")), HasSubstr("255"));
  EXPECT_THAT(outcome(exprs("0", "0 >> n")), HasSubstr("shift count"));
  EXPECT_THAT(outcome(exprs("0", "int32(f) * 0")), HasSubstr("outside the range"));
}

TEST_F(Verify, AMaskOfHighBitsRoundsDown) {
  parse_declaration(context_, {"<type>", "t=int64"}, names_);
  const Texts facts = {"0 <= t", "t < S0 * 2048ll"};
  EXPECT_EQ(outcome(exprs("t + t / 2048ll * 2048ll", "t + (t & -2048ll)", facts)), "proved");
  EXPECT_THAT(outcome(exprs("t / 2048ll * 2048ll", "t & -1024ll", facts)), HasSubstr("the first gives"));
  EXPECT_THAT(outcome(exprs("t / 2048ll * 2048ll", "t & -2048ll")), HasSubstr("the first gives"));
}

// Tile layouts: each side has more divisions than fit in a circuit at the full width.
TEST_F(Verify, ProvesBitOperatorsEqualToDigitsOnSmallRanges) {
  const auto digits = [](const std::string& t, int radix, int count) {
    std::string sum = "0";
    for (int i = 0, unit = 1; i < count; ++i, unit *= radix) {
      const std::string scale = std::to_string(unit);
      sum.append(" + ")
          .append(t)
          .append(" / ")
          .append(scale)
          .append(" % ")
          .append(std::to_string(radix))
          .append(" * ")
          .append(scale);
    }
    return "(" + sum + ")";
  };
  for (const char* type : {"t=int32", "t=int64", "t=uint32"}) {
    SCOPED_TRACE(type);
    names_.erase("t");
    parse_declaration(context_, {"<type>", type}, names_);
    const std::string swizzle = "t / 4 * 32 + (t / 16 + t / 2) % 2 * 16 + (t / 8 + t) % 2 * 8";
    EXPECT_EQ(outcome(exprs(swizzle, "t * 8 ^ (t & 24)", {"0 <= t", "t < 64"})), "proved");
    EXPECT_THAT(outcome(exprs(swizzle, "t * 8 ^ (t & 56)", {"0 <= t", "t < 64"})), HasSubstr("the first gives"));
    EXPECT_EQ(outcome(exprs(digits("(t ^ t / 2)", 2, 12), "t ^ t >> 1", {"0 <= t", "t < 4096"})), "proved");
    const std::string ternary = digits("(t ^ 5)", 3, 6) + " ^ " + digits("(t | 9)", 5, 4);
    EXPECT_EQ(outcome(exprs(ternary, "(t ^ 5) ^ (t | 9)", {"0 <= t and t < n", "0 < n and n <= 512"})), "proved");
  }
}

TEST_F(Verify, ProvesThatTwoShufflesOfDigitsCancel) {
  const auto reversed = [&](Expr t) {
    Expr sum = read("0");
    for (int unit = 1; unit < 1 << 16; unit *= 2) {
      const Expr digit =
          context_.binary(Op::Mod, context_.binary(Op::Div, t, context_.integer(Type::Int32, unit)), read("2"));
      sum = context_.binary(Op::Add, context_.binary(Op::Mul, sum, read("2")), digit);
    }
    return sum;
  };
  givens_.assumptions = {read("0 <= t and t < 65536")};
  EXPECT_EQ(outcome(verify(reversed(reversed(read("t"))), read("t"), givens_)), "proved");
}

// A division is cut to the range of its operands only as far as the facts go.
TEST_F(Verify, ABoundOnOneSideNarrowsNothing) {
  const std::string rare = "(x / 3 ^ 5) == (-123456789 ^ 5)";
  EXPECT_THAT(outcome(exprs(rare + " and (x & 3) == 1", "false", {"x < 64"})), HasSubstr("x = -370370367:"));
  EXPECT_EQ(outcome(exprs(rare, "false", {"!(x < -64 or x >= 64)"})), "proved");
}

TEST_F(Verify, GuardsAreLazy) {
  EXPECT_THAT(outcome(exprs("y != 0 and x / y > 1", "x / y > 1 and y != 0")), HasSubstr("division by zero"));
  EXPECT_EQ(outcome(exprs("x / y > 1 and y != 0", "y != 0 and x / y > 1")), "proved");
  EXPECT_EQ(outcome(exprs("select(c > 0, x / y, x / y)", "x / y")), "proved");
}

TEST_F(Verify, FloatsAreComparedBitForBit) {
  EXPECT_EQ(outcome(exprs("select(f > g, f, g)", "max(g, f)")), "proved");
  EXPECT_THAT(outcome(exprs("select(f > g, f, g)", "max(f, g)")), HasSubstr("the first gives"));
  EXPECT_THAT(outcome(exprs("f + 0.0f", "f")), HasSubstr("f = -0.0"));
  EXPECT_EQ(outcome(exprs("f * 1.0f", "f")), "proved");
  EXPECT_EQ(outcome(exprs("fma(f, float32(uint16(2ll)), g) / A[i + 0]", "fma(f, 2.0f, g) / A[i]")), "proved");
  EXPECT_THAT(outcome(exprs("exp(f)", "exp(g)")), HasSubstr("the first gives"));
  givens_.fast_math = true;
  EXPECT_EQ(outcome(exprs("f + 0.0f", "f")), "proved");
  EXPECT_THAT(outcome(exprs("f + g", "f - g")), HasSubstr("the first gives"));
}

TEST_F(Verify, BitsAndNarrowTypes) {
  EXPECT_EQ(outcome(exprs("(x & y) | (x & ~y)", "x")), "proved");
  EXPECT_EQ(outcome(exprs("u + v - v", "u")), "proved");
  EXPECT_THAT(outcome(exprs("int64(int32(w))", "w")), HasSubstr("the first gives"));
}

TEST_F(Verify, ValuesOfTwoTypesMustBeOneNumber) {
  for (const auto& [whole, other] : {std::pair("x", "float32(x)"), {"x", "uint64(x)"}, {"w", "float64(w)"}}) {
    EXPECT_EQ(exprs(whole, other).verdict(), Verdict::Refuted) << other;
    EXPECT_EQ(exprs(other, whole).verdict(), Verdict::Refuted) << other;
  }
  EXPECT_EQ(outcome(exprs("x", "uint64(x)", {"x >= 0"})), "proved");
  EXPECT_EQ(outcome(exprs("u", "float32(u)")), "proved");
  EXPECT_EQ(outcome(exprs("3ll", "3.0f")), "proved");
  EXPECT_THAT(outcome(bodies("int32 t = d\nA[0] = t", "float32 t = d\nA[0] = int32(t)")), HasSubstr("d = "));
}

TEST_F(Verify, EqualOperandsMayConvertDifferently) {
  // No sample meets the facts, so only the proof can go wrong.
  const Texts facts = {"y * 3 + z == 370370367", "y - z == 123456789"};
  EXPECT_EQ(exprs("x < uint32(5)", "int64(x) < uint32(5)", facts).verdict(), Verdict::Refuted);
  EXPECT_NE(exprs("x < uint32(5) and exp(f) < 0.0f", "int64(x) < uint32(5) and exp(f) < 0.0f").verdict(),
            Verdict::Proved);
}

TEST_F(Verify, AValueComputedLongAgoStillRulesOutACounterexample) {
  std::string start = "B[0] = 5 / d\n";
  for (int i = 1; i < 40; ++i) start += "A[0] = d ^ " + std::to_string(i) + "\n";
  EXPECT_EQ(outcome(bodies(start + "B[0] = d != 0", start + "B[0] = 1")), "proved");
  EXPECT_THAT(outcome(bodies(start + "B[0] = d != 1", start + "B[0] = 1")), HasSubstr("d = 1"));
}

TEST_F(Verify, AVariableWithoutAValueMayNotBeRead) {
  EXPECT_THAT(outcome(bodies("int32 t\nA[0] = 0", "int32 t\nA[0] = t * 0")), HasSubstr("it reads t,"));
  EXPECT_EQ(outcome(bodies("int32 t\nA[0] = t + 0", "int32 t\nA[0] = t")), "proved");
}

TEST_F(Verify, ACallMayTakeABufferOrChangeAVariable) {
  EXPECT_EQ(outcome(bodies("int32 t[4]\npoke(t, d + 0)", "int32 t[4]\npoke(t, d)")), "proved");
  const std::string start = "int32 t = 1\nint32 old = t\npoke(get_addr(t))\n";
  EXPECT_EQ(outcome(bodies(start + "A[d + 0] = t", start + "A[d] = t")), "proved");
  EXPECT_EQ(outcome(bodies(start + "A[0] = t", start + "A[0] = old")), "diverges");
}

TEST_F(Verify, AnAssumptionOfAnotherWidthRefutesNothing) {
  givens_.assumptions.push_back(read("n > 0"));
  const auto function = [](const std::string& value) {
    return "function g (int64 A[1], int64 n) { A[0] = " + value + " }";
  };
  EXPECT_NE(dumps(function("max(n, 0ll)"), function("n")).verdict(), Verdict::Refuted);
}

TEST_F(Verify, AModelThatDoesNotRunIsNoCounterexample) {
  EXPECT_EQ(outcome(exprs("exp(f) < 0.0f", "false")), "undecided");
}

TEST_F(Verify, ProveAndVacuousClaims) {
  EXPECT_EQ(outcome(prove(read("x * x >= 0"))), "proved");
  EXPECT_EQ(outcome(prove(read("x % 2 >= 0"))), "x = -1: the predicate is false");
  EXPECT_TRUE(is_never_defined(read("x / (y - y) == 5")));
  EXPECT_FALSE(is_never_defined(read("x / y == 5")));
}

TEST_F(Verify, LoopsAndBranchesGiveFacts) {
  EXPECT_EQ(outcome(bodies(loop("A[i % n] = i / n"), loop("A[i] = 0"))), "proved");
  EXPECT_THAT(outcome(bodies(loop("A[(i + 1) % n] = 0"), loop("A[i + 1] = 0"))), HasSubstr("for index 1"));
  const auto branch = [](const char* then, const char* otherwise) {
    return std::string("if (d > 0) {\nA[0] = ") + then + "\n} else {\nA[0] = " + otherwise + "\n}";
  };
  EXPECT_EQ(outcome(bodies(branch("max(d, 0)", "max(d, 0)"), branch("d", "0"))), "proved");
  EXPECT_THAT(outcome(bodies(branch("max(d, 0)", "max(d, 0)"), branch("d", "d"))), HasSubstr("d = -1"));
  const std::string trips = "for (i, 0, d)\n{\nA[0] = 0\n}\n";
  EXPECT_THAT(outcome(bodies(trips + "B[0] = d > 0", trips + "B[0] = 1")), HasSubstr("d = 0"));
}

TEST_F(Verify, ABranchMayGoIfItsOutcomeIsProved) {
  EXPECT_EQ(outcome(bodies(loop("if (i < n) {\nA[i] = 1\n}\nif (i < 0) {\nB[i] = 2\n}"), loop("A[i] = 1"))), "proved");
  EXPECT_EQ(outcome(bodies(loop("if (i < d) {\nA[i] = 1\n}"), loop("A[i] = 1"))), "diverges");
  const std::string arm = "assume (d > 0)\nA[i] = d";
  EXPECT_EQ(outcome(bodies(loop("if (i < n) {\n" + arm + "\n}"), loop(arm))), "proved");
}

TEST_F(Verify, StoresEndWhatIsKnownOfMemory) {
  const auto guarded = [](const std::string& between, const std::string& value) {
    return "if (A[0] > 0) {\n" + between + "\nB[0] = " + value + "\n}";
  };
  for (const char* harmless : {"F[0] = 1.0f", "B[1] = 0"}) {
    EXPECT_EQ(outcome(bodies(guarded(harmless, "max(A[0], 0)"), guarded(harmless, "A[0]"))), "proved");
  }
  for (const char* harmful : {"A[d] = -1", "poke()"}) {
    EXPECT_THAT(outcome(bodies(guarded(harmful, "max(A[0], 0)"), guarded(harmful, "A[0]"))),
                HasSubstr("the first gives"));
  }
  const auto in_loop = [](const std::string& value) {
    return "if (A[0] > 0) {\n" + loop("B[i] = " + value + "\nA[0] = -1") + "\n}";
  };
  EXPECT_THAT(outcome(bodies(in_loop("max(A[0], 0)"), in_loop("A[0]"))), HasSubstr("the first gives"));
  EXPECT_EQ(outcome(bodies("A[d] = n\nB[0] = A[d]", "A[d] = n\nB[0] = n")), "proved");
}

TEST_F(Verify, UndeclaredBuffersMayOverlap) {
  const std::string before = "float32 t = X[0] + 1.0f\nY[0] = 2.0f\nZ[0] = X[0] + 1.0f";
  const std::string after = "float32 t = X[0] + 1.0f\nY[0] = 2.0f\nZ[0] = t";
  EXPECT_THAT(outcome(dumps(before, after)), HasSubstr("the first gives"));
  givens_.no_alias = true;
  EXPECT_EQ(outcome(dumps(before, after)), "proved");
}

TEST_F(Verify, UndeclaredTypesStandForAny) {
  EXPECT_EQ(outcome(dumps("Y[i] = X[i * 2 / 2]", "Y[i] = X[i]")), "proved");
  EXPECT_EQ(outcome(dumps("Y[0] = select(X[0] > X[1], X[0], X[1])", "Y[0] = max(X[1], X[0])")), "proved");
  EXPECT_THAT(outcome(dumps("Y[0] = max(X[0], X[1])", "Y[0] = max(X[1], X[0])")), HasSubstr("as float32"));
  EXPECT_THAT(outcome(dumps("Y[i] = X[i / 2]", "Y[i] = X[i / 3]")), HasSubstr("which the first does not"));
  EXPECT_EQ(outcome(dumps("Y[0] = X[max(S0, 0ll)]", "Y[0] = X[S0]")), "proved");
  EXPECT_THAT(outcome(dumps("Y[0] = X[max(S0, 1ll)]", "Y[0] = X[S0]")), HasSubstr("S0 = 0"));
}

TEST_F(Verify, AnArmMayWidenAnUndeclaredLoad) {
  EXPECT_NE(outcome(dumps("Y[0] = select(true, X[0], 1ll) * 65536", "Y[0] = X[0] * 65536")), "proved");
  EXPECT_NE(outcome(dumps("Y[0] = select(true, X[0], X[1] + 1ll) * 65536", "Y[0] = X[0] * 65536")), "proved");
  EXPECT_EQ(outcome(dumps("Y[0] = select(true, X[0], 0) * 65536", "Y[0] = X[0] * 65536")), "proved");
}

TEST_F(Verify, AnUndeclaredDividendOfAFloorIsNoFloat) {
  const Verification found = dumps("Y[0] = floordiv(X[0], 4)", "Y[0] = X[0] / 4 - select(X[0] / 4 * 4 > X[0], 1, 0)");
  EXPECT_NE(found.verdict(), Verdict::Refuted);
}

TEST_F(Verify, LoadsStayInBounds) {
  const std::string guarded = loop("B[i] = select(i > 0, A[i - 1], 0)");
  EXPECT_THAT(outcome(bodies(guarded, loop("B[i] = A[i - 1] * int32(i > 0)"))), HasSubstr("A[-1] is out of bounds"));
  EXPECT_EQ(outcome(bodies(guarded, loop("B[i] = A[max(i - 1, 0)] * int32(i > 0)"))), "proved");
}

TEST_F(Verify, AValueLeavesALoopOnlyIfThatRuns) {
  const std::string before = loop("A[i] = 100 / d");
  const std::string after = "int32 t = 100 / d\n" + loop("A[i] = t");
  EXPECT_THAT(outcome(bodies(before, after)), HasSubstr("division by zero"));
  EXPECT_EQ(outcome(bodies("assume (n >= 1)\n" + before, "assume (n >= 1)\n" + after)), "proved");
}

TEST_F(Verify, ShadowedNamesAreOtherVariables) {
  const auto shadowed = [](const std::string& value) { return loop("int32 i = d\nA[0] = " + value); };
  EXPECT_THAT(outcome(bodies(shadowed("max(i, 0)"), shadowed("i"))), HasSubstr("d = -1"));
  EXPECT_EQ(outcome(bodies("int32 t = d + 1\nA[0] = t - 1", "int32 t = d\nA[0] = t")), "proved");
}

TEST_F(Verify, UnknownCallsKeepTheirArgumentsAndOrder) {
  EXPECT_EQ(outcome(bodies("poke(d + 0, A[n - n])", "poke(d, A[0])")), "proved");
  EXPECT_THAT(outcome(bodies("poke(d)", "poke(n)")), HasSubstr("the first gives"));
  EXPECT_EQ(outcome(bodies("poke(d)\npeek(d)", "peek(d)\npoke(d)")), "diverges");
  EXPECT_EQ(outcome(bodies("A[0] = int32(peek()) - int32(peek())", "A[0] = 0")), "diverges");
}

TEST_F(Verify, TheSecondMayAssumeNothingNew) {
  EXPECT_THAT(outcome(bodies("A[0] = d", "assume (d > 0)\nA[0] = d")), HasSubstr("d = 0"));
  EXPECT_EQ(outcome(bodies(loop("A[0] = i"), "parallel " + loop("A[0] = i"))), "diverges");
}

}  // namespace
}  // namespace tc
