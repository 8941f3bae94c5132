#include <gmock/gmock.h>

#include <tc/egraph/decide/samples.h>
#include <tc/egraph/graph/normal_form.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/definition.h>
#include <tc/ir/kernel/kernel.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/rules/rule.h>

// Calls that a program makes through a Context, with no parser to check them.
namespace tc {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Rule function() { return parse_rules(Source{"f.rules", "function f(a: int, b: int): int = a * b + a"}).at(0); }

class Calls : public testing::Test {
 protected:
  void expect_refusal(Expr call, const char* cause) {
    EXPECT_THAT([&] { Optimizer(RuleSet()).simplify(context, call); }, ThrowsMessage<Error>(HasSubstr(cause)));
    EXPECT_THAT([&] { verify(call, i); }, ThrowsMessage<Error>(HasSubstr(cause)));
    const Program program{
        {{Store{context.load("A", call.type(), std::vector{context.integer(Type::Int32, 0)}), call}}}};
    EXPECT_THAT([&] { make_kernels(context, program); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }

  Rule rule = function();
  const Definition& f = Definition::of(rule.instances.at(0).left);
  Context context;
  Expr i = context.var("i", Type::Int32);
  Expr x = context.var("x", Type::Float32);
};

TEST_F(Calls, ADefinedFunctionTakesItsNumberOfArguments) {
  for (const std::size_t count : {0, 1, 3}) {
    EXPECT_THAT([&] { context.call(f, std::vector(count, i)); }, ThrowsMessage<Error>(HasSubstr("'f' has the wrong")));
  }
  EXPECT_THROW(context.call(f, std::vector{i, Expr()}), Error);
  EXPECT_THROW(context.with_operands(context.call(f, std::vector{i, i}), std::vector{i}), Error);
}

TEST_F(Calls, ADefinedFunctionTakesItsTypes) {
  const Expr good = context.call(f, std::vector{i, context.var("n", Type::Int64)});
  EXPECT_FALSE(good.has_fault());
  expect_refusal(context.call(f, std::vector{i, x}), "type of the function's parameter");
  expect_refusal(context.with_operands(good, std::vector{context.boolean(true), i}),
                 "type of the function's parameter");
}

TEST_F(Calls, ABuiltinFunctionTakesItsArgumentsAndHasItsResult) {
  EXPECT_THROW(context.call(Function::IsNan, Type::Bool, {}), Error);
  expect_refusal(context.call(Function::Fma, Type::Float32, std::vector{x}), "number of arguments");
  expect_refusal(context.call(Function::IsNan, Type::Float32, std::vector{x}), "type of result");
  expect_refusal(context.call(Function::Exp, Type::Bool, std::vector{x}), "type of result");
}

TEST_F(Calls, SamplesDoNotDependOnWhereADefinitionLies) {
  const Rule twin = function();
  const auto samples_of = [](const Rule& defining) {
    const egraph::Lanes operand = {1, 2, 3, 4, 5, 6, 7, 8};
    const std::array operands = {&operand, &operand};
    egraph::Lanes result;
    egraph::evaluate_lanes(egraph::shape_of(defining.instances.at(0).left), operands, result);
    return result;
  };
  EXPECT_EQ(samples_of(rule), samples_of(twin));
}

}  // namespace
}  // namespace tc
