#include <tc/ir/eval/evaluate.h>

#include <gtest/gtest.h>

#include <cmath>

#include <tc/ir/eval/floats.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

Outcome outcome_of(const std::string& text, Meaning meaning) {
  Context context;
  return evaluate(parse_expr(context, {"test", text}), {{"top", Value::integer(Type::Int32, 2147483647)}}, meaning);
}

void expect_true(std::initializer_list<const char*> claims, Meaning meaning) {
  for (const char* claim : claims) EXPECT_EQ(outcome_of(claim, meaning).value, Value::boolean(true)) << claim;
}

TEST(Evaluate, FollowsTheIntegerRules) {
  expect_true(
      {"-7 / 2 == -3", "-7 % 2 == -1", "floordiv(-7, 2) == -4", "floormod(7, -2) == -1", "(-7 >> 1) == -4",
       "(-1 << 31) == -top - 1", "top + 1ll == 2147483648ll", "uint32(1) < -1", "uint8(200) + uint8(100) == 44",
       "int8(-128) / int8(-1) == -128", "int32(4294967297ll) == 1", "logical_right_shift(-1, 28) == 15", "clz(1) == 31",
       "popc(int8(-1)) == 8", "pow(-2, 31) == -top - 1", "select(top > 0, 1, 1 / 0) == 1", "top > 0 or 1 / 0 == 0"},
      Meaning::Machine);
}

TEST(Evaluate, KnowsEveryOperatorOfTheTable) {
  Context context;
  const Expr a = context.integer(Type::Int32, -7);
  const Expr b = context.integer(Type::Int32, 2);
  for (const OpInfo& info : op_traits::kTable) {
    if (!is_unary(info.op) && !is_binary(info.op)) continue;
    const Expr e = is_unary(info.op) ? context.unary(info.op, a) : context.binary(info.op, a, b);
    EXPECT_EQ(parse_expr(context, {"test", to_string(e)}), e) << info.name;
    const std::optional<Value> machine = evaluate(e).value;
    const std::optional<Value> total = evaluate(e, {}, Meaning::Total).value;
    ASSERT_TRUE(machine && total) << info.name;
    EXPECT_EQ(machine->as_int(), total->as_int()) << info.name;
  }
}

TEST(Evaluate, FollowsTheFloatRules) {
  expect_true({"isnan(max(0.0f / 0.0f, 1.0f))", "min(0.0f / 0.0f, 1.0f) == 1.0f", "1.0f / max(-0.0f, 0.0f) < 0.0f",
               "float16(2048) + float16(1) == float16(2048)", "isinf(float16(65520))", "float16(65519) == 65504.0f",
               "round(2.5f) == 3.0f", "int32(-2.9f) == -2",
               // Just above a tie, which rounding through a wider float would lose.
               "int64(bfloat16(1157425104234217473ll)) == 1161928703861587968ll",
               "float16(1.0004882812500002) == 1.0009765625"},
              Meaning::Machine);
}

TEST(Evaluate, CountsTrailingZerosAndCastsBits) {
  for (const Meaning meaning : {Meaning::Machine, Meaning::Total}) {
    expect_true({"ctz(40) == 3", "ctz(-top - 1) == 31", "ctz(0) == 32", "ctz(0ll) == 64", "ctz(uint8(0)) == 8",
                 "bit_cast<int32>(-2.0f) == -1073741824", "bit_cast<uint64>(1.0) == 0x3ff0000000000000",
                 "bit_cast<float32>(1) > 0.0f", "bit_cast<bfloat16>(float16(2.0f)) == 2.0f",
                 "bit_cast<uint16>(float16(-0.0f)) == 0x8000", "bit_cast<uint32>(bit_cast<float32>(-1)) == 0x7fc00000",
                 "bit_cast<uint16>(bit_cast<float16>(int16(-1))) == 0x7e00"},
                meaning);
  }
  expect_true({"ctz(65536 * 65536 * 2) == 33"}, Meaning::Total);
}

TEST(Evaluate, FollowsCinnsBuiltins) {
  for (const Meaning meaning : {Meaning::Machine, Meaning::Total}) {
    expect_true(
        {"rint(2.5f) == 2.0f", "rint(3.5) == 4.0", "1.0f / rintf(-0.5f) < 0.0f", "cinn_nvgpu_rint_fp32(-2.5f) == -2.0f",
         "cinn_nvgpu_round_bf16(bfloat16(2.5f)) == 2.0f", "cinn_hip_round_bf16(bfloat16(2.5f)) == 2.0f",
         "round(bfloat16(2.5f)) == 3.0f", "cinn_nvgpu_round_fp16(float16(2.5f)) == 3.0f",
         "cinn_custom_device_round_fp32(2.5f) == 3.0f", "cinn_custom_device_bitwise_and_int32(6, 3) == 2"},
        meaning);
  }
}

TEST(Evaluate, GuessesNoIntegerResultOfAFloatFunction) {
  Context context;
  const Expr call = parse_expr(context, {"test", "cinn_nvgpu_exp_int32(1)"});
  EXPECT_EQ(call.type(), Type::Int32);
  EXPECT_FALSE(evaluate(call).value);
}

TEST(Evaluate, SaysWhyAValueIsUndefined) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"top + 1", "int32 overflow"}, {"(-top - 1) % -1", "int32 overflow"}, {"abs(-top - 1)", "int32 overflow"},
      {"1 << 31", "int32 overflow"}, {"top % 0", "division by zero"},       {"1 >> 32", "shift count"},
      {"1 << -1", "shift count"},    {"int8(128.0f)", "range of int8"},     {"other", "has no value"}};
  for (const auto& [text, reason] : cases) {
    const Outcome outcome = outcome_of(text, Meaning::Machine);
    EXPECT_FALSE(outcome.value) << text;
    EXPECT_NE(outcome.reason.find(reason), std::string::npos) << outcome.reason;
  }
}

TEST(Evaluate, HasATotalMeaning) {
  expect_true({"top + 1 > top", "top * top * top * top * top / top > top", "top / 0 == 0", "floormod(top, 0) == top",
               "uint8(5) % uint8(0) == 5", "(1 << 40) == 1099511627776ll", "int32(top + 1ll) < 0", "(-3 & -2) == -4"},
              Meaning::Total);
  for (const char* text : {"1 << 64", "exp(1.0f)", "int32(1e30f)"}) {
    EXPECT_FALSE(outcome_of(text, Meaning::Total).value) << text;
  }
}

TEST(Evaluate, HandlesDeepSharedExpressions) {
  Context context;
  Expr expr = context.integer(Type::Int32, 7);
  for (int i = 0; i < 50000; ++i) expr = context.binary(Op::Max, expr, expr);
  EXPECT_EQ(evaluate(expr).value, Value::integer(Type::Int32, 7));
}

TEST(Floats, EveryHalfRoundTripsAndTiesGoToEven) {
  EXPECT_EQ(decode_half(Type::Float16, 0x3c00), 1.0);
  EXPECT_EQ(decode_half(Type::Float16, 0x8001), -0x1p-24);
  EXPECT_EQ(decode_half(Type::BFloat16, 0x3fc0), 1.5);
  for (const Type type : {Type::Float16, Type::BFloat16}) {
    for (unsigned bits = 0; bits < 0xffff; ++bits) {
      const double number = decode_half(type, bits);
      const double next = decode_half(type, bits + 1);
      if (std::isnan(number)) continue;
      ASSERT_EQ(encode_half(type, number), bits);
      if (!std::isfinite(next)) continue;
      ASSERT_EQ(round_to(type, (number + next) / 2), bits % 2 == 0 ? number : next) << bits;
    }
  }
}

}  // namespace
}  // namespace tc
