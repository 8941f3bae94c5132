// The evaluator and the encoder each say what every operation means. They must agree on the edges of every type.
#include <tc/ir/smt/encoder.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include <tc/ir/context.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/functions.h>
#include <tc/ir/smt/search.h>
#include <tc/ir/text/printer.h>

namespace tc::smt {
namespace {

std::vector<Value> edges(Type type) {
  std::vector<Value> values;
  const auto add = [&](Value wide) {
    const std::optional<Value> value = convert(wide, type);
    if (value && std::ranges::count(values, *value) == 0) values.push_back(*value);
  };
  if (is_float(type)) {
    for (const double number :
         {0.0, -0.0, 1.0, -2.5, 0.1, 300.0, 0x1p31, 0x1p-24, 0x1p-149, 0x1p-1074, HUGE_VAL, std::nan("")}) {
      add(Value::real(Type::Float64, number));
    }
    return values;
  }
  const std::int64_t largest = INT64_MAX >> (64 - bit_width(type));
  for (const std::int64_t number : std::vector<std::int64_t>{0, 1, -1, 3, 4, -7, 40, largest, -largest - 1}) {
    add(Value::integer(Type::Int64, number));
  }
  return values;
}

class EncoderTest : public testing::TestWithParam<int> {
 protected:
  static Type type() { return static_cast<Type>(GetParam()); }

  void for_each_pair(const std::function<Expr(Expr, Expr)>& make) {
    for (const Value a : edges(type())) {
      for (const Value b : edges(type())) expect_agreement(make(context_.literal(a), context_.literal(b)));
    }
  }

  void for_each_value(const std::function<Expr(Expr)>& make) {
    for (const Value a : edges(type())) expect_agreement(make(context_.literal(a)));
  }

  Context context_;

 private:
  void expect_agreement(Expr expr) {
    const std::optional<Value> expected = evaluate(expr, {}, Meaning::Total).value;
    if (!expected) return;
    const BitWidths widths({&expr, 1}, {}, 0);
    expect_value(expr, *expected, &widths);
    if (is_integer(expr.type()) || is_integer(type())) expect_value(expr, *expected, nullptr);
  }

  /// Where the encoding is not precise, it must at least allow the true value.
  void expect_value(Expr expr, Value expected, const BitWidths* widths) {
    Encoder encoder(z3_, {.widths = widths});
    const z3::expr agrees = (encoder.term(expr) == encoder.literal(expected)).simplify();
    if (agrees.is_true() && encoder.axioms().empty()) return;
    const auto is_possible = [&](const z3::expr& claim) {
      Query query{encoder.axioms()};
      query.conjuncts.push_back(claim);
      z3::solver solver = core_solver(z3_);
      return search_directly(solver, query, 10'000'000).result;
    };
    SCOPED_TRACE(to_string(expr) + " is " + to_string(expected) + (widths != nullptr ? ", in bit-vectors" : ""));
    EXPECT_EQ(is_possible(agrees), z3::sat);
    if (encoder.is_precise()) {
      EXPECT_EQ(is_possible(!agrees), z3::unsat);
    }
  }

  z3::context z3_;
};

TEST_P(EncoderTest, Operators) {
  for (const Op op : {Op::Neg, Op::Not, Op::BitNot}) for_each_value([&](Expr a) { return context_.unary(op, a); });
  for (int op = static_cast<int>(Op::Add); op <= static_cast<int>(Op::Or); ++op) {
    for_each_pair([&](Expr a, Expr b) { return context_.binary(static_cast<Op>(op), a, b); });
  }
}

TEST_P(EncoderTest, Casts) {
  for (int to = 0; is_known(static_cast<Type>(to)); ++to) {
    for_each_value([&](Expr a) { return context_.cast(static_cast<Type>(to), a); });
    if (!can_bit_cast(type(), static_cast<Type>(to))) continue;
    for_each_value([&](Expr a) { return context_.call(Function::BitCast, static_cast<Type>(to), std::vector{a}); });
  }
}

TEST_P(EncoderTest, Functions) {
  using enum Function;
  for (const Function function : {Abs, Sqrt, Floor, Ceil, Round, Trunc, Clz, Ctz, Popc, Pow2, ILog2}) {
    for_each_value([&](Expr a) { return context_.call(function, type(), std::vector{a}); });
  }
  for (const Function function : {IsNan, IsInf, IsFinite, IsPow2}) {
    for_each_value([&](Expr a) { return context_.call(function, Type::Bool, std::vector{a}); });
  }
  for (const Function function : {Remainder, Mod, LogicalShr}) {
    for_each_pair([&](Expr a, Expr b) { return context_.call(function, type(), std::vector{a, b}); });
  }
}

INSTANTIATE_TEST_SUITE_P(Types, EncoderTest, testing::Range(0, static_cast<int>(Type::Unknown)),
                         [](const auto& test) { return std::string(type_name(static_cast<Type>(test.param))); });

}  // namespace
}  // namespace tc::smt
