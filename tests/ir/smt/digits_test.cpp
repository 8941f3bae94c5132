#include <tc/ir/smt/verify/digits.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>

namespace tc::smt {
namespace {

class DigitForms : public testing::Test {
 protected:
  Expr read(const std::string& text) { return parse_expr(context_, {"test", text}, {}); }
  bool are_equal(const std::string& a, const std::string& b, const std::string& facts) {
    return Digits(context_, std::vector{read(facts)}).are_equal(read(a), read(b));
  }

  Context context_;
};

TEST_F(DigitForms, JoinTheWaysToTakeAnIndexApart) {
  const std::string sizes = "k >= 1 and m >= 1 and n >= 1 and i >= 0 and ";
  EXPECT_TRUE(are_equal("f % (k * m * n) / (m * n)", "f / (m * n) % k", sizes + "f >= 0"));
  EXPECT_TRUE(are_equal("(i * (k * m * n) + j) / (m * n) % k", "j / (m * n)", sizes + "0 <= j and j < k * m * n"));
  EXPECT_TRUE(are_equal("A[(i * (n * 768) + j) / 64 % n]", "A[(j >> 6) % n]", sizes + "0 <= j"));
  EXPECT_TRUE(are_equal("(i * 256 + j) / (n * 768)", "i / (n * 3)", sizes + "0 <= j and not (j >= 256)"));
  EXPECT_TRUE(are_equal("f / m / n", "f / (m * n)", "f >= 0 and m >= 0 and n >= 0 and m * n != 0"));
}

TEST_F(DigitForms, NeedEachFact) {
  EXPECT_FALSE(are_equal("(i * n + j) / n", "i", "i >= 0 and n >= 1 and 0 <= j and j <= n"));
  EXPECT_FALSE(are_equal("(i * n + j) / n", "i", "n >= 1 and 0 <= j and j < n"));
  EXPECT_FALSE(are_equal("(i * n + j) / n", "i", "i >= 0 and n >= 1 and -1 <= j and j < n"));
  EXPECT_FALSE(are_equal("i * n / n", "i", "i >= 0 and n >= 0"));
  EXPECT_FALSE(are_equal("A[i]", "B[i]", "i >= 0"));
}

TEST_F(DigitForms, AreNoGreaterThanTheirNumber) {
  Digits digits(context_, std::vector{read("f >= 0 and f <= 99 and n >= 1 and m >= 0")});
  EXPECT_TRUE(digits.lies_within(read("f / n % 1000"), 99));
  EXPECT_TRUE(digits.lies_within(read("n"), INT32_MAX));
  for (const char* text : {"f / n + 1", "floormod(-f, n)", "f / k", "f - 1", "n"})
    EXPECT_FALSE(digits.lies_within(read(text), 99)) << text;
  EXPECT_FALSE(digits.lies_within(read("f / n"), 98));
  EXPECT_FALSE(digits.lies_within(read("m * n"), INT32_MAX));
}

// Some hundred terms, on some hundred values.
TEST_F(DigitForms, AreEqualOnlyForTermsThatAre) {
  const Expr facts = read("i >= 0 and 0 <= j and j < n and n >= 1 and m > 0 and 0 <= t and t < 2");
  std::vector<Expr> terms;
  for (const std::string x : {"i", "j", "s", "(i * n + j)", "(i * 2 + t)", "(s * n + j)", "(i - j)", "(i / 2 + j)"}) {
    for (const std::string& y : {x, x + " / n", x + " % (m * n)", "floordiv(" + x + ", 2)", "(" + x + " & 3)"}) {
      terms.push_back(read(y));
      for (const char* last : {" / m", " % m", " / (m * n)", " / n", " % 2", " / (n * 2)", " >> 1"})
        terms.push_back(read(y + last));
    }
  }
  std::vector<Valuation> points;
  const auto number = [](int value) { return Value::integer(Type::Int32, value); };
  for (int code = 0; code < 10 * 3 * 3 * 3 * 2; ++code) {
    const Valuation point = {{"i", number(code % 10)},           {"s", number(4 - (code % 11))},
                             {"j", number(code / 10 % 3)},       {"n", number(1 + (code / 30 % 3))},
                             {"m", number(1 + (code / 90 % 3))}, {"t", number(code / 270)}};
    if (evaluate(facts, point, Meaning::Total).value == Value::boolean(true)) points.push_back(point);
  }
  Digits digits(context_, {&facts, 1});
  int joined = 0;
  for (auto a = terms.begin(); a != terms.end(); ++a) {
    const auto b = std::find_if(terms.begin(), a, [&](Expr e) { return e != *a && digits.are_equal(e, *a); });
    if (b == a) continue;
    ++joined;
    for (const Valuation& point : points) {
      ASSERT_TRUE(evaluate(*a, point, Meaning::Total).value == evaluate(*b, point, Meaning::Total).value)
          << to_string(*a) << " and " << to_string(*b);
    }
  }
  EXPECT_GT(joined, 50);
}

}  // namespace
}  // namespace tc::smt
