#include <random>

#include <fmt/format.h>

#include <tc/egraph/bits/linear_bits.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/sampler.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

// Fields of bits, the wrapping types, and products.
namespace tc::egraph {
namespace {

/// Simplifies with the built-in rules. The variables `x`, `y`, `z` and `t` have the given type.
struct Typed {
  explicit Typed(Type type, const std::string& facts = "")
      : types{{"x", {type}}, {"y", {type}}, {"z", {type}}, {"t", {type}}} {
    if (!facts.empty()) options.assumptions = {parsed(facts)};
  }

  Expr parsed(const std::string& text) { return parse_expr(context, {"test", text}, types); }
  Expr simplified(Expr e) { return optimizer.simplify(context, e, options); }

  testing::AssertionResult gives(const std::string& text, const std::string& expected) {
    const Expr result = simplified(parsed(text));
    if (result != parsed(expected)) return testing::AssertionFailure() << text << " became " << to_string(result);
    return testing::AssertionResult(verify(parsed(text), result, givens_of(options)).verdict() == Verdict::Proved)
           << text << " is not proved";
  }

  Context context;
  Declarations types;
  Options options;
  Optimizer optimizer{builtin_rules()};
};

std::int64_t value_of(const LinearBits& bits, const std::array<std::int64_t, 2>& atoms) {
  std::int64_t value = bits.constant;
  for (const Strand& strand : bits.strands) value ^= shifted_mask(atoms[strand.atom], strand.shift) & strand.mask;
  return value;
}

TEST(LinearBits, EveryKnownBitIsRight) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp)
  const auto small = [&] { return static_cast<std::int64_t>(random() % 256) - 64; };
  const auto draw = [&] {
    LinearBits bits{.constant = random() % 2 == 0 ? small() : 0};
    for (ClassId atom = 0; atom < 3; ++atom) {
      const LinearBits whole{.strands = {Strand{atom % 2, 0, -1}}};
      const Mask some = small();
      bits = bits ^ masked(shifted(whole, static_cast<int>(random() % 3) - 1), some & small());
    }
    return bits;
  };
  int exact_sums = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const LinearBits a = draw();
    const LinearBits b = draw();
    const std::array atoms = {small(), small()};
    const std::int64_t x = value_of(a, atoms);
    const std::int64_t y = value_of(b, atoms);
    for (const auto& [bits, value] : {std::pair{a + b, x + y}, {a - b, x - y}, {a & b, x & y}, {~(~a & ~b), x | y}}) {
      ASSERT_EQ(value_of(bits, atoms), value & ~bits.unknown) << trial;
    }
    exact_sums += static_cast<int>((a + b).unknown == 0);
  }
  EXPECT_GT(exact_sums, 0);
}

TEST(Bits, AreRegroupedByShiftDistance) {
  Typed small(Type::Int32, "0 <= t and t < 64");
  EXPECT_TRUE(small.gives("t / 4 * 32 + (t / 16 + t / 2) % 2 * 16 + (t / 8 + t) % 2 * 8", "(t & 24) ^ (t * 8)"));
  EXPECT_TRUE(small.gives("t / 4 % 4 * 4", "t & 12"));
}

TEST(Bits, ASwizzleAppliedTwiceVanishes) {
  const std::string once = "(t ^ (t >> 2 & 12))";
  for (const Type type : {Type::Int32, Type::Int64, Type::UInt32}) {
    EXPECT_TRUE(Typed(type).gives(fmt::format("{0} ^ ({0} >> 2 & 12)", once), "t"));
  }
}

TEST(Bits, ChainsAreFlat) {
  Typed any(Type::Int32);
  EXPECT_TRUE(any.gives("((x ^ 5) ^ y) ^ (5 ^ x)", "y"));
  EXPECT_TRUE(any.gives("((x | 4) | y) | 1", "(x | y) | 5"));
  EXPECT_TRUE(any.gives("y & ~y", "0"));
  EXPECT_TRUE(any.gives("(x & y) & ~y", "0"));
  EXPECT_TRUE(any.gives("(x ^ 5) == 7", "x == 2"));
}

TEST(Bits, RoundingIsOneMask) {
  EXPECT_TRUE(Typed(Type::Int32).gives("floordiv(x + 15, 16) * 16", "(x + 15) & -16"));
  EXPECT_TRUE(Typed(Type::Int32, "0 <= x and x < 9999").gives("(x + 15) / 16 * 16", "(x + 15) & -16"));
}

TEST(Bits, AMaskInAFactIsUnderstood) { EXPECT_TRUE(Typed(Type::Int32, "(x & 3) == 0").gives("(x + 4 * y) % 2", "0")); }

TEST(Bits, AProgramGainsNoMaskBeforeItIsLowered) {
  Context context;
  const Program input = parse_program(context, {"test", "serial for (i, 0, 64) { A[i / 4 % 4 * 4] = 0 }"});
  Optimizer optimizer(builtin_rules());
  EXPECT_EQ(to_string(optimizer.optimize(context, input, {.level = 1})).find("bitwise_and"), std::string::npos);
}

TEST(Wrapping, SumsCancelWithNoCondition) {
  for (const Type type : {Type::UInt32, Type::UInt64}) {
    Typed any(type);
    EXPECT_TRUE(any.gives("(x + y) - (z + x)", "y - z"));
    EXPECT_TRUE(any.gives("(x - y) * z + y * z", "x * z"));
    EXPECT_TRUE(any.gives("x + y == z + x", "y == z"));
  }
}

TEST(Wrapping, TheRulesForIntApplyWhereNothingWraps) {
  EXPECT_TRUE(Typed(Type::UInt32, "x < 1000 and y < 12").gives("(x * 12 + y) / 12", "x"));
  EXPECT_TRUE(Typed(Type::UInt64, "x < 1000 and y < 12").gives("(x * 12 + y) / 12", "x"));
  EXPECT_TRUE(Typed(Type::UInt32, "y <= x").gives("x - y <= x", "true"));
  EXPECT_TRUE(Typed(Type::UInt32, "x < y").gives("x + 1 > x", "true"));
}

TEST(Wrapping, WhatMayWrapStays) {
  Typed any(Type::UInt32, "y < 12");
  for (const char* text : {"(x * 12 + y) / 12", "x + z > x", "x / 2 < z"}) EXPECT_TRUE(any.gives(text, text));
}

TEST(Wrapping, APartialMinimumMustFitToo) {
  Typed typed(Type::UInt8, "0 <= a and a < 100");
  const Expr result = typed.simplified(typed.parsed("uint8(min(min(a + 1, b + 1), x + 1)) - (uint8_t)1"));
  const Valuation at = {{"a", Value::integer(Type::Int32, 0)},
                        {"b", Value::integer(Type::Int32, -1)},
                        {"x", Value::integer(Type::UInt8, 0)}};
  EXPECT_EQ(evaluate(result, at).value, Value::integer(Type::UInt8, 255)) << to_string(result);
}

TEST(Wrapping, AUint64IsKnownPastInt64AndThroughOtherBounds) {
  EXPECT_TRUE(Typed(Type::UInt64, "x <= 1000").gives("x >= 18446744073709551488ull", "false"));
  EXPECT_TRUE(Typed(Type::UInt64, "x < 1000 and y < z and z < 1000").gives("(x * z + y) % z", "y"));
}

TEST(Wrapping, ANumberIsComputedInItsOwnType) {
  EXPECT_TRUE(Typed(Type::UInt32).gives("int64(x / 3 / 5)", "int64(x / (uint32_t)15)"));
}

TEST(Wrapping, CastChainsFold) {
  Typed any(Type::Int32);
  EXPECT_TRUE(any.gives("uint8(uint16(uint32(x)))", "uint8(x)"));
  EXPECT_TRUE(any.gives("int32(uint32(x))", "x"));
  EXPECT_TRUE(any.gives("uint8(x & 255)", "uint8(x)"));
}

TEST(Wrapping, NeverBecomesAnOverflowThatIsIgnored) {
  Typed any(Type::Int32);
  any.options.overflow = Overflow::Ignore;
  EXPECT_TRUE(any.gives("uint32(x) * uint32(y)", "uint32(x) * uint32(y)"));
}

TEST(Products, PolynomialsDivideExactly) {
  Typed sizes(Type::Int64, "1 <= x and x < 1000 and 1 <= y and y < 1000");
  EXPECT_TRUE(sizes.gives("(x * x + 6 * x + 9) / (x + 3)", "x + 3"));
  EXPECT_TRUE(sizes.gives("(x * x - y * y) / (x + y)", "x - y"));
}

TEST(Products, SelectsOnOneConditionCombine) {
  Typed sizes(Type::Int32, "1 <= x and x < 1000 and 1 <= y and y < 1000");
  EXPECT_TRUE(sizes.gives("select(t < 2, x, 1) * select(t >= 2, x, 1)", "x"));
  EXPECT_TRUE(sizes.gives("select(t < 2, x * y, x) / select(t < 2, y, 1)", "x"));
}

TEST(Products, ADivisorIsNotZero) {
  EXPECT_TRUE(Typed(Type::Int32).gives("x / x", "1"));
  EXPECT_TRUE(Typed(Type::UInt32).gives("x / x", "(uint32_t)1"));
}

TEST(Products, AreRegroupedToShare) {
  Typed sizes(Type::Int32, "1 <= x and x < 99 and 1 <= y and y < 99 and 1 <= z and z < 99 and 0 <= t and t < 99");
  EXPECT_TRUE(sizes.gives("t * x * y * z + i / (x * y * z)", "t * (x * y * z) + i / (x * y * z)"));
}

TEST(Products, ACeilingHasNoNegativeDivisor) {
  Typed any(Type::Int64, "0 <= x and x < 1000");
  EXPECT_TRUE(any.gives("floordiv(floormod(7 - x % 7, 7) + x, 7)", "(x + 6ll) / 7ll"));
}

TEST(Sharing, NeighbouringIndicesAreExtractedTogether) {
  const auto optimized = [](std::vector<std::string> disabled) {
    Context context;
    const Program input =
        parse_program(context, {"test", R"(function f (float32 x[9999], float32 y[9999], int32 i, int32 j, int32 k) {
      assume(0 <= i and i < 9 and 0 <= j and j < 9 and 0 <= k and k < 9)
      y[i * 7 + j * 3 + k] = x[k * 5 + j * 6 + i * 14]
    })"});
    return to_string(Optimizer(builtin_rules()).optimize(context, input, {.disabled_passes = std::move(disabled)}));
  };
  EXPECT_EQ(std::ranges::count(optimized({"extract-together"}), '*'), 5);
  EXPECT_EQ(std::ranges::count(optimized({}), '*'), 4) << optimized({});
}

/// Random arithmetic in one type, with casts through others.
class Generator {
 public:
  Generator(Type type, std::mt19937_64& random) : name_(type_name(type)), random_(random) {}

  std::string expression(int depth) {
    if (depth == 0) return pick({"x", "y", "t"});
    const std::string a = expression(depth - 1);
    const std::string b = random_() % 3 == 0 ? a : expression(static_cast<int>(random_() % depth));
    const std::string form = pick({"{0} + {1}", "{0} - {1}", "{0} * {1}", "{0} ^ {1}", "{0} | {1}", "{0} & {1}", "~{0}",
                                   "{0} * {2}", "{0} / {2}", "{0} % {2}", "{0} & {2}", "{0} + {2}", "{0} >> {3}",
                                   "{0} << {3}", "min({0}, {1})", "select({0} < {2}, {0}, {1})",
                                   "select({0} + {2} == {1}, {2}, {1})", "{4}(uint8({0}))", "{4}(int16({0}))"});
    return '(' +
           fmt::format(fmt::runtime(form), a, b, constant({"2", "3", "4", "8", "12", "15", "64", "-8"}),
                       constant({"1", "2", "5"}), name_) +
           ')';
  }

 private:
  std::string pick(std::initializer_list<const char*> all) { return all.begin()[random_() % all.size()]; }
  std::string constant(std::initializer_list<const char*> all) { return fmt::format("{}({})", name_, pick(all)); }

  std::string_view name_;
  std::mt19937_64& random_;
};

class RandomArithmetic : public testing::TestWithParam<Type> {};

TEST_P(RandomArithmetic, KeepsItsValueAndGainsNothingFromASecondRun) {
  const Type type = GetParam();
  std::mt19937_64 random(static_cast<std::uint64_t>(type));
  Sampler sampler([&] { return random(); });
  Typed typed(type, fmt::format("{0}(0) <= t and t < {0}(32)", type_name(type)));
  int compared = 0;
  for (int trial = 0; trial < 60; ++trial) {
    const Expr input = typed.parsed(Generator(type, random).expression(4));
    const Expr result = typed.simplified(input);
    ASSERT_EQ(to_string(typed.simplified(result)), to_string(result)) << to_string(input);
    for (int point = 0; point < 30; ++point) {
      const Valuation at = {{"x", sampler.draw(type)},
                            {"y", sampler.draw(type)},
                            {"t", Value::integer(type, static_cast<std::int64_t>(random() % 32))}};
      const std::optional<Value> wanted = evaluate(input, at).value;
      if (!wanted) continue;
      ++compared;
      ASSERT_EQ(evaluate(result, at).value, wanted) << to_string(input) << " at " << values_text(at);
    }
  }
  EXPECT_GT(compared, 600);
}

INSTANTIATE_TEST_SUITE_P(Types, RandomArithmetic,
                         testing::Values(Type::Int8, Type::UInt8, Type::UInt16, Type::Int32, Type::UInt32, Type::Int64,
                                         Type::UInt64),
                         [](const auto& each) { return std::string(type_name(each.param)); });

}  // namespace
}  // namespace tc::egraph
