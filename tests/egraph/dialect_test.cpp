#include <fmt/format.h>

#include <gtest/gtest.h>

#include <string>

#include <tc/egraph/optimizer.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>

namespace tc {
namespace {

std::string optimized(Dialect dialect, const std::string& text, const Options& options = {.level = 1}) {
  Context context(dialect);
  return to_string(Optimizer(builtin_rules()).optimize(context, parse_program(context, {"", text}), options));
}

TEST(Dialect, OnlyCinnGivesNamesARange) {
  for (const std::string name : {"S0", "threadIdx.x", "blockIdx.y"}) {
    const std::string text = fmt::format("A[{0}] = {0} >= 0", name);
    EXPECT_EQ(optimized(Dialect::Cinn, text), fmt::format("A[{}] = true\n", name));
    EXPECT_EQ(optimized(Dialect::Plain, text), fmt::format("A[{0}] = ({0} >= 0)\n", name));
  }
}

TEST(Dialect, GivenLaunchSizesHoldInBoth) {
  const Options options{.level = 1, .block = {{32, 1, 1}}};
  EXPECT_EQ(optimized(Dialect::Plain, "A[threadIdx.x / 32] = 0", options), "A[0] = 0\n");
}

TEST(Dialect, OnlyCinnKnowsItsFunctions) {
  const std::string text = "A[i] = cinn_max(i, i)\nA[0] = max(i, 1)\nA[1] = expf(x) == expf(x) and false";
  EXPECT_EQ(optimized(Dialect::Cinn, text), "A[i] = i\nA[0] = cinn_max(i, 1)\nA[1] = false\n");
  EXPECT_EQ(optimized(Dialect::Plain, text),
            "A[i] = cinn_max(i, i)\nA[0] = max(i, 1)\nA[1] = ((expf(x) == expf(x)) and false)\n");
  Context plain(Dialect::Plain);
  EXPECT_EQ(parse_expr(plain, {"", "next_fp32(x)"}).type(), Type::Unknown);
  EXPECT_THROW(parse_expr(plain, {"", "0 < cinn_min(a, b) < 4"}), Error);
}

TEST(Dialect, OnlyCinnHasAliases) {
  const std::string text = "if (A[0] > 0.0f) {\n  A__reduce_init[0] = 0.0f\n  B[0] = A[0] > 0.0f\n}";
  const Options options{.level = 1, .no_alias = true};
  EXPECT_EQ(optimized(Dialect::Cinn, text, options).find("true"), std::string::npos);
  EXPECT_NE(optimized(Dialect::Plain, text, options).find("B[0] = true"), std::string::npos);
}

TEST(Dialect, HoldsOnEveryThread) {
  const std::string text = "function f (_A, S0) { A[S0] = S0 >= 0 }\nfunction g (_A, S0) { A[S0] = S0 >= 0 }";
  EXPECT_EQ(optimized(Dialect::Plain, text, {.jobs = 2}).find("true"), std::string::npos);
}

TEST(Dialect, VerifyGrantsWhatTheDialectDoes) {
  for (const Dialect dialect : {Dialect::Cinn, Dialect::Plain}) {
    Context context(dialect);
    const Program before = parse_program(context, {"", "A[S0] = S0 >= 0"});
    const Program after = parse_program(context, {"", "A[S0] = true"});
    EXPECT_EQ(verify(before, after).verdict(), dialect == Dialect::Cinn ? Verdict::Proved : Verdict::Refuted);
  }
}

TEST(Dialect, PortableResultsAreForCinn) {
  EXPECT_THROW(optimized(Dialect::Plain, "A[0] = 1", {.portable = true}), Error);
}

TEST(PureCall, IsBuiltInCpp) {
  Context context;
  Optimizer optimizer(builtin_rules());
  const auto call = [&](Expr argument) { return context.pure_call("f", Type::Int32, {&argument, 1}); };
  const Expr x = context.var("x", Type::Int32);
  const Expr padded = call(context.binary(Op::Add, x, context.integer(Type::Int32, 0)));
  EXPECT_EQ(optimizer.simplify(context, padded), call(x));
  EXPECT_EQ(to_string(optimizer.simplify(context, context.binary(Op::Sub, padded, call(x)))), "0");
  EXPECT_NE(call(x), context.extern_call("f", Type::Int32, {&x, 1}));
  EXPECT_EQ(to_string(Program{{{Evaluate{call(x)}}}}), "pure int32 f(int32)\nf(x)\n");
  EXPECT_THROW(optimizer.simplify(context, call(context.var("p", Type::Opaque))), Error);
}

}  // namespace
}  // namespace tc
