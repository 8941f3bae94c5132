// Work that must not grow with the number of rules or scopes.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <tuple>

#include <tc/egraph/functions.h>
#include <tc/egraph/saturate/runner.h>
#include <tc/egraph/scope/fact_stack.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/rules/language/deferred.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

std::string describe(const Rewrite& rule) {
  return fmt::format("{}:{} {} {}: {} => {} if {}", rule.file, rule.location.line, rule.name,
                     type_name(rule.left.type()), to_string(rule.left), to_string(rule.right),
                     rule.condition ? to_string(rule.condition) : "true");
}

/// The rules of each root, in their turn.
std::vector<std::string> turns_of(const RuleSet& rules) {
  std::vector<std::string> turns;
  for (const OpInfo& info : op_traits::kTable) {
    for (int type = 0; type < static_cast<int>(kTypeCount); ++type) {
      for (const auto& entry : rules.index().bucket_for(Shape::plain(info.op, static_cast<Type>(type))).entries)
        turns.push_back(describe(*entry.program->rewrite));
    }
  }
  return turns;
}

TEST(DeferredRules, AreTheSameAsThoseCompiledAtOnce) {
  const RuleSet at_once = compile_rules(parse_rules(builtin_rule_files()));
  EXPECT_EQ(turns_of(builtin_rules()), turns_of(at_once));
  EXPECT_EQ(builtin_rules().rewrites().size(), at_once.rewrites().size());
  EXPECT_EQ(builtin_rules().index().may_lower(), at_once.index().may_lower());
}

TEST(DeferredRules, AreCompiledOnlyForTheOperatorsThatOccur) {
  const RuleSet rules = rules::defer_rules(builtin_rule_files());
  Declarations functions;
  declare_functions(rules, functions);
  Optimizer optimizer(rules);
  EXPECT_EQ(simplify(optimizer, "x + 0").text, "x");
  EXPECT_EQ(rules.index().compiled(), 0U);
  EXPECT_EQ(simplify(optimizer, "min(x, x + 1)").text, "x");
  const std::size_t needed = rules.index().compiled();
  rules.index().prepare_all();
  EXPECT_LT(needed * 3, rules.index().compiled());
}

struct Tries : Observer {
  void on_tried(const Rewrite&, int, double) override { ++count; }
  int count = 0;
};

/// A rule with `{0}` for a number, and an input that the rule for 500 turns into `k`. The rules need not be true.
using ManyRules = testing::TestWithParam<std::tuple<const char*, const char*>>;

TEST_P(ManyRules, AreNotTriedOneByOne) {
  const auto [pattern, input] = GetParam();
  std::string text;
  for (int i = 2; i < 1002; ++i) text += fmt::format("rule r{}", i) + fmt::format(fmt::runtime(pattern), i) + '\n';
  const RuleSet rules = load_rules({{"many.rules", text}}, BuiltinRules::Exclude);
  Workbench bench;
  const ClassId root = bench.load(input);
  bench.ladder.start_graph();
  Tries tries;
  Runner(bench.graph, bench.ladder, rules, bench.statistics).run(root, {}, &tries);
  EXPECT_EQ(bench.graph.find(root), bench.load("k"));
  EXPECT_LT(tries.count, 60);
}

INSTANTIATE_TEST_SUITE_P(
    Patterns, ManyRules,
    testing::Values(std::tuple("(x: int, y: int): (x * {0} + y) / {0} => x", "(k * 500 + j) / 500"),
                    std::tuple("(x: int): (x / 2) % {0} => x", "(k / 2) % 500"),
                    std::tuple("(x: int): (x % {0}) / 2 => x", "(k % 500) / 2"),
                    std::tuple("(x: int): min(x, -{0}) => x", "min(k, -500)"),
                    std::tuple("(x: int, c: const int): x / c => x if c == {0}", "k / 500"),
                    std::tuple("(x: int, y: int): (x + {0}) / y => x", "(k + 500) / j"),
                    std::tuple("(x: int, y: int, z: int): (x * {0} + y) / z => x", "(k * 503 + j) / i"),
                    std::tuple("(x: int, y: int): x / y * {0} => x", "k / j * 500")));

std::vector<std::string> facts_about(Scope& scope, Expr e) {
  std::vector<std::string> texts;
  for (const Fact& fact : scope.facts_about(e)) texts.push_back(to_string(fact.condition));
  return texts;
}

TEST(NestedScopes, UnwindInLinearWorkAndInAnyOrder) {
  constexpr int kDepth = 1000;
  for (const bool is_inner_first : {true, false}) {
    Context context;
    Scope scope;
    FactStack stack(scope);
    const Expr n = context.var("n", Type::Int32);
    const auto above = [&](Expr e, int bound) {
      return context.binary(Op::Gt, e, context.integer(Type::Int32, bound));
    };
    std::vector<std::uint64_t> numbers;
    for (int i = 0; i < kDepth; ++i) {
      numbers.push_back(stack.assume(above(n, i)));
      const Expr var = context.var(fmt::format("v{}", i), Type::Int32);
      stack.bind(var, {above(var, i)});
      stack.update();
    }
    for (int ended = 0; ended < kDepth; ++ended) {
      const int level = is_inner_first ? kDepth - 1 - ended : ended;
      const std::string fact = to_string(above(n, level));
      ASSERT_THAT(facts_about(scope, n), testing::Contains(fact));
      stack.retract(numbers[static_cast<std::size_t>(level)]);
      stack.update();
      ASSERT_THAT(facts_about(scope, n), testing::Not(testing::Contains(fact)));
    }
    EXPECT_THAT(facts_about(scope, context.var("v7", Type::Int32)), testing::ElementsAre("(v7 > 7)"));
    EXPECT_LE(stack.times_entered(), 4U * kDepth);
  }
}

TEST(NestedScopes, EndedAssumptionsDoNotPileUp) {
  Context context;
  Scope scope;
  FactStack stack(scope);
  const Expr fact = read(context, "n > 0 and A[n] > n");
  std::uint64_t older = stack.assume(fact);
  for (int i = 0; i < 100; ++i) {
    const std::uint64_t newer = stack.assume(fact);
    stack.update();
    stack.retract(std::exchange(older, newer));
  }
  EXPECT_LE(scope.size(), 6U);
  stack.retract(older);
  stack.update();
  EXPECT_FALSE(scope.has_facts_on_loads());
  EXPECT_THAT(facts_about(scope, fact), testing::IsEmpty());
}

}  // namespace
}  // namespace tc::egraph
