#include <tc/rules/builtin.h>

#include <gtest/gtest.h>

#include <tc/egraph/optimizer.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/gtest.h>

namespace tc {
namespace {

TC_TEST_RULES(BuiltinRule, builtin_rule_files());

/// An optimizer takes only the expressions of the context that it is given.
Expr copy_into(Context& context, Expr expr) {
  std::vector<Expr> operands;
  for (const Expr operand : expr.operands()) operands.push_back(copy_into(context, operand));
  return context.with_operands(expr, operands);
}

std::int64_t cost_of(Context& context, Expr expr) {
  Optimizer optimizer{RuleSet()};
  optimizer.simplify(context, expr);
  return optimizer.statistics().cost_before;
}

TEST(BuiltinRules, ReachTheirExamples) {
  Optimizer optimizer(builtin_rules());
  for (const Rule& rule : parse_rules(builtin_rule_files())) {
    for (const RuleExample& example : rule.examples) {
      if (!example.must_fire || !example.expected) continue;
      Context context;
      Options options{.overflow = Overflow::Ignore, .fast_math = rule.fast_math};
      if (example.facts) options.assumptions = {copy_into(context, example.facts)};
      const Expr result = optimizer.simplify(context, copy_into(context, example.input), options);
      EXPECT_LE(cost_of(context, result), cost_of(context, copy_into(context, example.expected)))
          << rule.file << ':' << example.location.line << ": " << to_string(example.input) << " became "
          << to_string(result) << ", not " << to_string(example.expected);
    }
  }
}

TEST(LoadRules, AddsToTheBuiltinRulesOrStandsAlone) {
  const std::vector<Source> files = {{"mine.rules", "rule my_twice(x: float32): x * 2.0 => x + x"}};
  EXPECT_EQ(load_rules(files, BuiltinRules::Exclude).rewrites().size(), 1U);
  EXPECT_EQ(load_rules(files, BuiltinRules::Include).rewrites().size(), builtin_rules().rewrites().size() + 1);
}

TEST(LoadRules, ACopyOfABuiltinFileChangesNothing) {
  EXPECT_EQ(load_rules(builtin_rule_files(), BuiltinRules::Include).rewrites().size(),
            builtin_rules().rewrites().size());
}

}  // namespace
}  // namespace tc
