#include <gtest/gtest.h>

#include <string>

#include <tc/egraph/functions.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/rules/prover.h>

namespace tc {
namespace {

/// The rules of one file, and expressions that call its functions. `w` and `v` are int64, and `f` is float32.
class File {
 public:
  explicit File(const std::string& text) : rules_(load_rules({{"f.rules", text}}, BuiltinRules::Exclude)) {
    declare_functions(rules_, names_);
    for (const char* each : {"w=int64", "v=int64", "f=float32"}) parse_declaration(context_, {"type", each}, names_);
  }

  Expr parse(const std::string& text) { return parse_expr(context_, {"expr", text}, names_); }

  std::string simplify(const std::string& text, const std::string& fact = "true") {
    return to_string(optimizer_.simplify(context_, parse(text), {.assumptions = {parse(fact)}}));
  }

  std::string value(const std::string& text) {
    const Outcome outcome = evaluate(parse(text));
    return outcome.value ? to_string(*outcome.value) : "undefined";
  }

 private:
  RuleSet rules_;
  Optimizer optimizer_{rules_};
  Context context_;
  Declarations names_;
};

std::string error_in(const std::string& text) {
  try {
    parse_rules(Source{"f.rules", text});
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

RuleVerdict last_verdict(const std::string& text) {
  return prove_rule(parse_rules(Source{"f.rules", text}).back()).verdict;
}

TEST(DefinedFunctions, AnArgumentThatTheBodyGuardsStaysGuarded) {
  File file("function pick(c: bool, a: int, b: int): int = select(c, a, b)");
  EXPECT_EQ(file.value("pick(false, 1 / 0, 3)"), "3");
  const std::string either = file.simplify("pick(y != 0, x / y, 0) > 200 or y == 0");
  EXPECT_NE(either.find("(y != 0)"), std::string::npos) << either;
  EXPECT_NE(either.find("(y == 0)"), std::string::npos) << either;
}

TEST(DefinedFunctions, TheArgumentsChooseTheTypes) {
  File file("function twice(a: int|float): int|float = a * 2");
  EXPECT_EQ(file.parse("twice(x)").type(), Type::Int32);
  EXPECT_EQ(file.parse("twice(w)").type(), Type::Int64);
  EXPECT_EQ(file.parse("twice(f)").type(), Type::Float32);
  EXPECT_EQ(file.value("twice(2000000000)"), "undefined");
  EXPECT_EQ(file.value("twice(2000000000ll)"), "4000000000ll");
}

TEST(DefinedFunctions, AnArgumentIsEvaluatedOnlyWhereTheBodyUsesIt) {
  File file("function safe_div(a: int, b: int): int = select(b != 0, a / b, 0)");
  EXPECT_EQ(file.value("safe_div(1, 0)"), "0");
  EXPECT_EQ(file.value("safe_div(1 / 0, 0)"), "0");
  EXPECT_EQ(file.value("safe_div(1 / 0, 1)"), "undefined");
}

TEST(DefinedFunctions, ABodyMaySeeTheWidth) {
  File file("function zeros(a: int): int = clz(a)");
  EXPECT_EQ(file.simplify("zeros(1)"), "31");
  EXPECT_EQ(file.simplify("zeros(1ll)"), "63ll");
  EXPECT_EQ(file.simplify("zeros(x) == zeros(int64(x))").find("true"), std::string::npos);
  EXPECT_NE(last_verdict("function zeros(a: int): int = clz(a)\nrule r(a: int): zeros(a) => 63 if a == 1"),
            RuleVerdict::Proved);
}

TEST(DefinedFunctions, ACallBringsNoNewOverflow) {
  File file(
      "function below(a: int, b: int): bool = a < b * 4  cost 1\n"
      "rule r(a: int, b: int): floordiv(a, 4) < b => below(a, b)");
  EXPECT_EQ(file.simplify("floordiv(w, 4) < v"), "(floordiv(w, 4) < v)");
  EXPECT_EQ(file.simplify("floordiv(w, 4) < v", "0 <= v and v < 100"), "below(w, v)");
  EXPECT_EQ(file.simplify("floordiv(x, 4) < y", "0 <= y and y < 100"), "below(x, y)");
  EXPECT_NE(file.simplify("floordiv(x, 4) < y"), "below(x, y)");
}

TEST(DefinedFunctions, ACallBringsNoZeroDivisor) {
  const std::string rule = "  cost 1\nrule r(a: int, b: int): select(b > 0, a / b, 0) => quotient(a, b)";
  const std::string head = "function quotient(a: int, b: int): int = ";
  EXPECT_EQ(File(head + "select(b > 0, a / b, 0)" + rule).simplify("select(y > 0, x / y, 0)"), "quotient(x, y)");
  EXPECT_EQ(File(head + "a / max(b, 0)" + rule).simplify("select(y > 0, x / y, 0)"), "select((y > 0), (x / y), 0)");
}

TEST(DefinedFunctions, RulesMatchCallsAndUseThemInConditions) {
  File file(
      "function is_even(a: int): bool = a % 2 == 0\n"
      "function both(a: uint32, b: uint32): uint32 = a & b  cost 1\n"
      "rule same(a: uint32): both(a, a) => a\n"
      "rule halve(a: int, c: const int): a % c % 2 => a % 2 if is_even(c)");
  EXPECT_EQ(file.simplify("both(uint32(x), uint32(x))"), "uint32(x)");
  EXPECT_EQ(file.simplify("x % 6 % 2"), "(x % 2)");
  EXPECT_EQ(file.simplify("x % 7 % 2"), "((x % 7) % 2)");
}

TEST(DefinedFunctions, ExpressionsOutliveTheRules) {
  Context context;
  Expr call;
  {
    Declarations names;
    declare_functions(load_rules({{"f.rules", "function next(a: int): int = a + 1"}}, BuiltinRules::Exclude), names);
    call = parse_expr(context, {"expr", "next(2)"}, names);
  }
  EXPECT_EQ(to_string(call), "next(2)");
  EXPECT_EQ(to_string(evaluate(call).value.value_or(Value())), "3");
}

TEST(DefinedFunctions, FmaRoundsOnce) {
  EXPECT_EQ(File("").simplify("fma(5.0f, 0.1f, -0.5f) > 0.0f"), "true");
  EXPECT_EQ(last_verdict("rule r(a: float16, b: float16): fma(a, b, -0.0) => a * b + 1.0"), RuleVerdict::Refuted);
  EXPECT_EQ(last_verdict("fast_math rule r(a: float, b: float, c: float): a * b + c => fma(a, b, c)"),
            RuleVerdict::Proved);
}

TEST(DefinedFunctions, FaultsAreLocated) {
  std::string doubling = "function f0(a: int): int = a + a\n";
  for (int i = 1; i < 40; ++i) {
    const std::string before = "f" + std::to_string(i - 1);
    doubling.append("function f" + std::to_string(i)).append("(a: int): int = " + before).append("(a) * " + before) +=
        "(a + 1)\n";
  }
  const std::pair<std::string, std::string> cases[] = {
      {"function f(a: int): int = f(a)", "1:27: error: 'f' cannot call itself"},
      {"function f(a: int): int = b", "1:27: error: 'b' is not declared"},
      {"function exp(a: int): int = a", "1:10: error: 'exp' is built in"},
      {"function f(a: int): int = a\nfunction f(a: bool): bool = a", "2:10: error: the function 'f' is already"},
      {"function f(a: int): float = 1.0", "1:21: error: the result must be a single type"},
      {"function f(a: int): int32 = a", "the body is int64 and the result is int32; write a cast"},
      {"function f(a: int): int = gcd(a, 2)", "a function cannot call them"},
      {"function f(): int32 = 1", "from 1 to 3 parameters"},
      {"function f(a: int): int = a cost -1", "expected a whole number"},
      {"function f(a: int): int = a\nrule r(x: float32): f(x) => 0", "2:21: error: 'f' takes (int32) or (int64)"},
      {doubling, "too large"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_NE(error_in(text).find(message), std::string::npos) << error_in(text);
}

}  // namespace
}  // namespace tc
