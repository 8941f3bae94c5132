#include <gtest/gtest.h>

#include <bit>
#include <limits>
#include <random>

#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/text/rule_typing.h>

namespace tc {
namespace {

std::string repeat(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

class ExprText : public testing::Test {
 protected:
  Expr read(const std::string& text) { return parse_expr(context_, {"e", text}, {{"f", {Type::Float32, {}}}}); }
  std::string reprint(const std::string& text) { return to_string(read(text)); }

  std::string error(const std::string& text) {
    try {
      read(text);
    } catch (const Error& e) {
      return std::to_string(e.location().column) + ": " + e.cause();
    }
    return "no error";
  }

  std::string rule(const std::string& text, Type type, std::optional<Type> expected = std::nullopt) {
    const Source source{"r", text};
    text::TokenCursor tokens(source);
    text::SyntaxArena arena;
    const std::vector<text::TypedName> variables = {{"x", type}};
    return to_string(type_rule_expr(context_, source, parse_expression(tokens, arena), variables, expected));
  }

  void expect_rereads(Value value) { EXPECT_EQ(read(to_string(value)), context_.literal(value)) << to_string(value); }

  Context context_;
};

TEST_F(ExprText, FollowsThePrecedenceOfC) {
  EXPECT_EQ(reprint("(a + b + c)"), "((a + b) + c)");
  EXPECT_EQ(reprint("a - b * -c % 2 -1"), "((a - ((b * -(c)) % 2)) - 1)");
  EXPECT_EQ(reprint("a || !b && c < d == e"), "(a or (!b and ((c < d) == e)))");
  EXPECT_EQ(reprint("a | b ^ ~c & d << 1"),
            "bitwise_or(a, bitwise_xor(b, bitwise_and(bitwise_not(c), left_shift(d, 1))))");
  EXPECT_EQ(read("min(a, b >> 1)"), read("cinn_min(a, right_shift(b, 1))"));
}

TEST_F(ExprText, ReadsBitCasts) {
  EXPECT_EQ(reprint("bit_cast<unsigned int>(f)"), "bit_cast<uint32>(f)");
  EXPECT_EQ(reprint("bit_cast<int32>(f)"), "int32(bit_cast<uint32>(f))");
  EXPECT_EQ(reprint("bit_cast<float>(i)"), "bit_cast<float32>(uint32(i))");
  EXPECT_EQ(reprint("bit_cast<uint32>(i)"), "uint32(i)");
  EXPECT_EQ(error("bit_cast<float64>(i)"),
            "1: a bit cast needs two types of numbers that are equally wide, found int32 and float64");
  EXPECT_EQ(error("bit_cast<float32>(A[i])"), "1: bit_cast needs a scalar of a declared type; give it with --type");
}

TEST_F(ExprText, LeavesTheNamesOfRuleFilesFree) {
  EXPECT_EQ(reprint("bit_cast < int32(f)"), "(bit_cast < int32(f))");
  for (const char* call : {"bit_cast(i)", "width(i)", "bits(i)", "is_pow2(i)", "cinn_nvgpu_ctz_int32(i)"})
    EXPECT_EQ(read(call).op(), Op::Extern) << call;
}

TEST_F(ExprText, KeepsSpellings) {
  for (const char* text : {"0.00000f",
                           "1e-05",
                           "-nan",
                           "-inf",
                           "-2147483648",
                           "3000000000",
                           "-(5)",
                           "(float16)1.0000f",
                           "expf(f)",
                           "cinn_nvgpu_bitwise_and_int32(a, b)",
                           "float32(3.4028234663852886e+38)",
                           "\"a // b\"",
                           "g()",
                           "A[]",
                           "Tensor(A, [8,(n * 2)])",
                           "_Buffer_<cinn_buffer_t*: 32>(shm)",
                           "pod_value_to_cinn_buffer_t*(p)",
                           "cinn_buffer_t::new_()",
                           "cinn_buffer_get_data_handle_A)",
                           "Reduce(sum, A[k],0)",
                           "IterSplit(m/2%3*4)",
                           "const CudaVectorType::float4<4>*(get_addr(A[i, j]))[0]"}) {
    EXPECT_EQ(reprint(text), text);
  }
}

TEST_F(ExprText, GivesTypes) {
  const std::vector<std::pair<std::string, Type>> cases = {{"S0", Type::Int32},
                                                           {"-2147483648", Type::Int32},
                                                           {"2147483648", Type::Int64},
                                                           {"a + 1ll", Type::Int64},
                                                           {"a * 0.5f", Type::Float32},
                                                           {"A[i] * 0.5f", Type::Float32},
                                                           {"A[i] * 0.5", Type::Unknown},
                                                           {"g(1)", Type::Unknown},
                                                           {"g_fp16(1)", Type::Float16},
                                                           {"isnan(f)", Type::Bool},
                                                           {"A[Ramp(i,1,4)] + 1", Type::Opaque},
                                                           {"cinn_host_exp_fp64(f)", Type::Float64}};
  for (const auto& [text, type] : cases) EXPECT_EQ(read(text).type(), type) << text;
}

TEST_F(ExprText, AnAddressOrAVectorIndexIsNoLoad) {
  EXPECT_FALSE(read("get_addr(A[i + 0])").has_load());
  EXPECT_EQ(read("get_addr(A[i + 0])")[0], read("i + 0"));
  EXPECT_FALSE(read("A[Broadcast(i,4)]").has_load());
}

TEST_F(ExprText, PrintsNewLiteralsAsCinnDoes) {
  EXPECT_EQ(to_string(Value::real(Type::Float32, 1e-4F)), "9.99999975e-05f");
  EXPECT_EQ(to_string(Value::real(Type::Float32, 123456792.0F)), "123456792.f");
  EXPECT_EQ(to_string(Value::real(Type::Float32, -0.0)), "-0.00000000f");
  EXPECT_EQ(to_string(Value::real(Type::Float64, 1)), "1.0000000000000000");
  EXPECT_EQ(to_string(Value::integer(Type::Int32, -2147483648)), "(int32_t)-2147483648");
}

TEST_F(ExprText, NewLiteralsReadBack) {
  for (int i = 1; is_integer(static_cast<Type>(i)); ++i) {
    const auto type = static_cast<Type>(i);
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - bit_width(type));
    expect_rereads({type, is_signed(type) ? all / 2 : all});
    expect_rereads({type, is_signed(type) ? ~(all / 2) : 0});
  }
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const Type type : {Type::Float16, Type::BFloat16, Type::Float32, Type::Float64}) {
    for (const double x : {0.0, -0.0, -1.5, 0x1p-24, kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()}) {
      expect_rereads(Value::real(type, x));
    }
  }
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must see the same cases.
  std::mt19937_64 random(1);
  for (int i = 0; i < 3000; ++i) {
    const std::uint64_t bits = random();
    expect_rereads(Value::real(Type::Float64, std::bit_cast<double>(bits)));
    expect_rereads(Value::real(Type::Float32, std::bit_cast<float>(static_cast<std::uint32_t>(bits))));
    expect_rereads(read("cinn::common::raw_uint16_to_float16(" + std::to_string(bits >> 48) + ")").value());
    expect_rereads(read("cinn::common::raw_uint16_to_bfloat16(" + std::to_string(bits >> 48) + ")").value());
  }
}

TEST_F(ExprText, ABuiltCallKeepsItsType) {
  const std::vector<Expr> arguments = {read("f")};
  EXPECT_EQ(to_string(context_.call(Function::Exp, Type::Float64, arguments)), "exp(float64(f))");
  const std::vector<Expr> wide = {read("1ll"), read("a")};
  EXPECT_EQ(to_string(context_.with_operands(read("cinn_nvgpu_left_shift_int32(a, b)"), wide)), "left_shift(1ll, a)");
}

TEST_F(ExprText, LocatesErrors) {
  EXPECT_EQ(error("f % 2"), "3: '%' needs integers, found float32");
  EXPECT_EQ(error("a & 1.0"), "3: '&' needs integers, found float64");
  EXPECT_EQ(error("A[f]"), "3: an index must be an integer, found float32");
  EXPECT_EQ(error("select(f, 1, 2)"), "8: a condition must be a bool or an integer, found float32");
  EXPECT_EQ(error("min(a)"), "1: 'min' takes 2 arguments, found 1");
  EXPECT_EQ(error("sqrt(a)"), "1: 'sqrt' needs a float, found int32");
  EXPECT_EQ(error("(a + "), "5: expected an expression, found the end of the input");
  EXPECT_EQ(error("a b"), "3: expected the end of the expression, found 'b'");
  EXPECT_EQ(error("12abc"), "1: '12abc' is not a number");
  EXPECT_EQ(error("(int8_t)128"), "9: the number is out of range for int8");
  EXPECT_EQ(error("9223372036854775808"), "1: the number is out of range for int64");
}

TEST_F(ExprText, NestsUpToTheLimit) {
  constexpr std::size_t kLevels = text::kMaxExpressionDepth - 1;
  for (const std::string& text : {"a" + repeat(" + a", kLevels), repeat("- ", kLevels) + "a",
                                  repeat("A[", kLevels) + "a" + repeat("]", kLevels)}) {
    const Expr deep = read(text);
    EXPECT_EQ(deep.depth(), text::kMaxExpressionDepth);
    EXPECT_EQ(read(to_string(deep)), deep);
    EXPECT_TRUE(error("!(" + text + ")").ends_with("nests more than 50000 levels deep"));
  }
  EXPECT_TRUE(error(repeat("(", 200'000)).ends_with("nests more than 50000 levels deep"));
}

TEST_F(ExprText, ARuleLiteralTakesItsNeighboursType) {
  EXPECT_EQ(rule("(1 + 2) * x => 0", Type::Int64), "((1ll + 2ll) * x)");
  EXPECT_EQ(rule("select(x < 0, 1, 2)", Type::Float32, Type::Int64), "select((x < 0.00000000f), 1ll, 2ll)");
  EXPECT_EQ(rule("x + 300", Type::Int8), "(x + 300)");
  EXPECT_EQ(rule("gcd(log2(x), pow2(2))\n if x", Type::Int64), "gcd(log2(x), pow2(2ll))");
  EXPECT_THROW(rule("y", Type::Int32), Error);
  EXPECT_THROW(rule("g(x)", Type::Int32), Error);
}

}  // namespace
}  // namespace tc
