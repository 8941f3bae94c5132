#include <tc/rules/prover.h>
#include <tc/tests/rules/parse_text.h>

#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <sstream>

#include <tc/ir/smt/solver.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/proof/properties.h>
#include <tc/tests/rules/rule_parameter.h>

namespace tc {
namespace {

using testing::HasSubstr;

RuleProof prove(const std::string& text) { return prove_rule(parse(text).at(0)); }

std::vector<Rule> hard_rules() {
  std::ostringstream text;
  text << std::ifstream(TC_HARD_RULES).rdbuf();
  return parse(text.str());
}

using TrueRule = testing::TestWithParam<Rule>;

TEST_P(TrueRule, IsProved) {
  const RuleProof proof = prove_rule(GetParam());
  EXPECT_EQ(proof.verdict, RuleVerdict::Proved) << proof.detail;
}

INSTANTIATE_TEST_SUITE_P(Nonlinear, TrueRule, testing::ValuesIn(hard_rules()), RuleName());

INSTANTIATE_TEST_SUITE_P(OtherTypes, TrueRule, testing::ValuesIn(parse(R"(
  rule select_to_max(a: any, b: any): select(a > b, a, b) => max(b, a)
  rule twice(x: float): x * 2.0 => x + x
  rule times_one(x: float): x * 1.0 => x
  rule add_negative_zero(x: float): x + -0.0 => x
  rule widen_and_narrow(x: float32): float32(float64(x)) => x
  rule wraps(x: uint8): x + 255 => x - 1
  rule byte(x: int): int64(uint8(x)) => floormod(x, 256)
  rule and_plus_or(x: int, y: int): (x & y) + (x | y) => x + y
  rule de_morgan(a: bool, b: bool, op: and|or, dual: or|and): !op(a, b) => dual(!a, !b)
  fast_math rule add_zero(x: float): x + 0.0 => x
  fast_math rule divide_twice(x: float, y: float, z: float): x / y / z => x / (y * z)
  fast_math rule high_degree(x: float, y: float):
    x * x * x * x * x * (x * x * x * x + y) => x * x * x * x * x * x * x * x * x + y * x * x * x * x * x
  fast_math rule cancel_power(x: float): x * x * x * x * x / x => x * x * x * x
  fast_math rule cancel_product(x: float, y: float): (x * x * x * y * y) / (x * y) => x * x * y
  fast_math rule cancel_across(x: float, y: float, z: float):
    (x * x * x / y) * (y * y * z / x) => x * x * y * z if x != 0.0 and y != 0.0
  fast_math rule cancel_sum(x: float32, y: float32): (x * x * x * x * x - y * y * y * y * y) / (x - y) =>
    x * x * x * x + x * x * x * y + x * x * y * y + x * y * y * y + y * y * y * y if x != y
  fast_math rule root_of_powers(x: float32, y: float32): sqrt(x * x * x * x * y * y) => x * x * abs(y)
  fast_math rule odd_powers(x: float32): x * x * x * x * x + x > 0.0 => x > 0.0
  fast_math rule around_a_call(x: float, y: float):
    exp(x + y) * (x + y) / 2.0 => exp(y + x) * x * 0.5 + y * exp(x + y) / 2.0
  fast_math rule root_squared(x: float): sqrt(x) * sqrt(x) => x  if x >= 0.0
)")),
                         RuleName());

/// `expr` with one operator changed into a close relative, or one side of an `and` dropped, in every possible way.
std::vector<Expr> mutants_of(Context& context, Expr expr) {
  const std::map<Op, Op> relatives = {{Op::Div, Op::FloorDiv}, {Op::FloorDiv, Op::Div}, {Op::Mod, Op::FloorMod},
                                      {Op::FloorMod, Op::Mod}, {Op::Lt, Op::Le},        {Op::Gt, Op::Ge},
                                      {Op::Ne, Op::Ge},        {Op::Eq, Op::Le}};
  std::vector<Expr> mutants;
  if (expr.op() == Op::And) mutants = {expr[0], expr[1]};
  if (relatives.contains(expr.op())) mutants.push_back(context.binary(relatives.at(expr.op()), expr[0], expr[1]));
  for (std::size_t i = 0; i < expr.operands().size(); ++i) {
    std::vector<Expr> operands(expr.operands().begin(), expr.operands().end());
    for (const Expr mutant : mutants_of(context, expr[i])) {
      operands[i] = mutant;
      mutants.push_back(context.with_operands(expr, operands));
    }
  }
  return mutants;
}

// `prove_rule` would stop at the evaluator's counterexample. Here Z3 is asked all the same, which tests the lemmas.
TEST(Prover, Z3ProvesNoMutantThatTheEvaluatorRefutes) {
  Context context;
  Solver solver;
  int refuted = 0;
  for (const Rule& rule : hard_rules()) {
    for (const Expr RuleInstance::* const part : {&RuleInstance::left, &RuleInstance::condition}) {
      RuleInstance mutant = rule.instances.back();
      if (!(mutant.*part)) continue;
      for (const Expr changed : mutants_of(context, mutant.*part)) {
        (part == &RuleInstance::left ? mutant.left : mutant.condition) = changed;
        if (!rules::test_instance(mutant, rules::Match::SameBits, 2000).counterexample) continue;
        ++refuted;
        const Expr premise = mutant.condition ? mutant.condition : context.boolean(true);
        const Expr claim = context.binary(Op::Eq, mutant.left, mutant.right);
        EXPECT_NE(solver.implies({&premise, 1}, claim, 200'000), Verdict::Proved)
            << to_string(claim) << " if " << to_string(premise);
      }
    }
  }
  EXPECT_GT(refuted, 80);
}

using FalseRule = testing::TestWithParam<Rule>;

TEST_P(FalseRule, IsRefuted) {
  const RuleProof proof = prove_rule(GetParam());
  EXPECT_EQ(proof.verdict, RuleVerdict::Refuted) << proof.detail;
}

INSTANTIATE_TEST_SUITE_P(Rules, FalseRule, testing::ValuesIn(parse(R"(
  rule div_out(x: int, y: int, c: int): (x * c + y) / c => x + y / c
  rule div_out_positive(x: int, y: int, c: int): (x * c + y) / c => x + y / c  if c > 0
  rule mod_mod(x: int, a: int, b: int): x % a % b => x % b
  rule div_mul(x: int, y: int): x / y * y => x
  rule div_self(x: int): x / x => 1
  rule add_zero(x: float): x + 0.0 => x
  rule sub_self(x: float): x - x => 0.0
  rule max_commutes(a: float, b: float): max(a, b) => max(b, a)
  rule successor(x: uint32): x + 1 > x => true
  rule one_bad_type(x: any): x == x => true
  rule one_bad_operator(x: int, y: int, op: +|-): op(x, y) => op(y, x)
  rule any_mask(x: int, m: const int): x & m => floormod(x, m + 1)  if m >= 0
  rule int32_is_unbounded(x: int32): x <= 2147483647 => true
  rule rare_integer(x: int): x * 3 == 370371 => false
  rule rare_product(x: int, y: int): x * y == 1147 => false  if x > 20 and y > 20
  rule rare_vector(x: uint32): (x ^ 123456) == 0 => false
  rule rare_negative(x: int16): x == -12345 => false
  rule rare_bits(x: int): (x ^ 123456) == -77 => false
  rule rare_float(x: float32): x == 1234.5 => false
  fast_math rule wrong_over_reals(x: float, y: float): (x + y) * 2.0 => x * 2.0 + y
)")),
                         RuleName());

TEST(Prover, ShowsSmallValuesAndBothSides) {
  EXPECT_EQ(prove("rule r(x: int): x / x => 1").detail, "x = 0: the left side is 0 and the right side is 1");
  EXPECT_EQ(prove("rule r(x: float32|float64): x + 0.0 => x").detail,
            "with x: float32: x = -0.0: the left side is 0.0 and the right side is -0.0");
}

TEST(Prover, LeavesUndecidedWhatTheEvaluatorCannotShow) {
  for (const char* rule :
       {"rule r(x: float32): exp(log(x)) => x if x > 0.0", "rule r(x: float32): pow(x, 2.0) => x * x",
        "fast_math rule r(x: float32): exp(log(x)) => x", "rule r(x: int): x >> 63 => 0 if x >= 0",
        "rule r(x: int): (x >> 63) & 1 => 0 if x >= 0", "rule r(x: int, n: int): (x - x) << n => 0"}) {
    EXPECT_EQ(prove(rule).verdict, RuleVerdict::Undecided) << rule;
  }
}

TEST(Prover, CancelsAFractionOnlyWhereItsDivisorIsNotZero) {
  const std::string rule = "fast_math rule r(x: float32, y: float32): x * x * x * x * (y - 7.5) / (y - 7.5) => x*x*x*x";
  EXPECT_NE(prove(rule).verdict, RuleVerdict::Proved);
  EXPECT_EQ(prove(rule + " if y > 8.0").verdict, RuleVerdict::Proved);
}

TEST(Prover, ANanAgainstANumberRefutes) {
  EXPECT_THAT(prove("trusted rule r(x: float32): log(x * x) => 2.0 * log(x)").detail,
              testing::StartsWith("x = -1.0: the left side is 0.0 and the right side is "));
  const auto verdict = [](const std::string& mark, const std::string& equation) {
    return prove("trusted " + mark + " rule r(x: float32, y: float32): " + equation).verdict;
  };
  for (const char* equation : {"log(x * y) => log(x) + log(y)", "pow(x * y, 0.5) => pow(x, 0.5) * pow(y, 0.5)",
                               "sqrt(x * y) => sqrt(x) * sqrt(y)", "log(x) + log(y) <=> log(x * y)"}) {
    EXPECT_EQ(verdict("", equation), RuleVerdict::Refuted) << equation;
    EXPECT_EQ(verdict("fast_math", equation), RuleVerdict::Refuted) << equation;
  }
  for (const char* equation : {"exp(log(x)) + y => x + y", "exp(x) * 0.0 + y => y + 0.0"}) {
    EXPECT_EQ(verdict("", equation), RuleVerdict::Refuted) << equation;
    EXPECT_NE(verdict("fast_math", equation), RuleVerdict::Refuted) << equation;
  }
  EXPECT_EQ(verdict("", "log(x * y) => log(x) + log(y) if x > 0.0 and y > 0.0"), RuleVerdict::Undecided);
}

using RunawayRule = testing::TestWithParam<Rule>;

// Each of these leads one of Z3's searches into work that it does not count.
TEST_P(RunawayRule, IsUndecided) { EXPECT_EQ(prove_rule(GetParam()).verdict, RuleVerdict::Undecided); }

INSTANTIATE_TEST_SUITE_P(Rules, RunawayRule, testing::ValuesIn(parse(R"(
  rule pell(x: int, y: int): x + y => 0 if x * x - 61 * y * y == 1 and y > 0
  rule wide_divider(x: int, y: int): (x ^ y) / (x * x * x * x * x + 1) => 0 if x > 30000
  fast_math rule shapiro(a: float, b: float, c: float, d: float):
    a / (b + c) + b / (c + d) + c / (d + a) + d / (a + b) >= 2.0 => true if a > 0.0 and b > 0.0 and c > 0.0 and d > 0.0
  fast_math rule quintics(a: float64, b: float64): a * b == 0.3 => false
    if a * a * a * a * a * 0.3 + b * b * b * b * a * 0.7 == 0.123 and b * b * b * b * b * 0.1 + a * a * a * b == 0.77
  fast_math rule cubics(a: float64, b: float64, c: float64): a * b * c == 0.3 => false
    if a * a * a * 0.3 + b * b * c * 0.7 == 0.123 and b * b * b * 0.1 + c * c * a * 0.9 == 0.77
)")),
                         RuleName());

TEST(Prover, TheInstancesOfARuleShareItsWork) {
  const Rule one = parse("rule r(x: int): x / 2 / 3 => x / 6").at(0);
  Rule many = one;
  many.instances.resize(500, one.instances.at(0));
  const RuleProof few = prove_rule_with_share(one, 100);
  EXPECT_EQ(few.verdict, RuleVerdict::Proved);
  const RuleProof all = prove_rule_with_share(many, 100);
  EXPECT_EQ(all.verdict, RuleVerdict::Undecided);
  EXPECT_LT(all.inputs_passed, 100 * few.inputs_passed);
}

TEST(Prover, ReportsAConditionThatNeverHolds) {
  EXPECT_EQ(prove("rule r(x: int): x + 1 => x if x * x < 0").verdict, RuleVerdict::NeverApplies);
  EXPECT_EQ(prove("rule r(x: int): x + 1 => 98766 if x == 98765").verdict, RuleVerdict::Proved);
  EXPECT_EQ(prove("rule r(x: int8|uint8): min(x, 0) => x if x < 0").verdict, RuleVerdict::Proved);
}

TEST(Prover, ProvesEachHaveLineBeforeAssumingIt) {
  EXPECT_EQ(prove("rule r(x: int): x / x => 1 if x > 0 have x % x == 0").verdict, RuleVerdict::Proved);
  EXPECT_EQ(prove("rule r(x: int): x * 3 == 370371 => false have x < 5").verdict, RuleVerdict::Refuted);
  const RuleProof proof = prove("rule r(x: int): x * 1 => x have x == x have x > 0");
  EXPECT_EQ(proof.verdict, RuleVerdict::Undecided);
  EXPECT_THAT(proof.detail, HasSubstr("'have' number 2 does not follow"));
}

TEST(Prover, GivesTheSameReportOnAnyNumberOfThreads) {
  const std::vector<Rule> rules = parse(R"(rule a(x: int): x / 1 => x
rule b(x: int, y: int): x * y == 1147 => false  if x > 20 and y > 20
rule c(x: int): x + 1 => x  if x < x)");
  const auto report = [&](unsigned threads) {
    const std::vector<RuleProof> proofs = prove_rules(rules, threads);
    std::string lines;
    for (std::size_t i = 0; i < rules.size(); ++i) lines += describe(rules[i], proofs.at(i)) + '\n';
    return lines;
  };
  EXPECT_THAT(report(1), testing::StartsWith("test.rules:1:6: a: proved\ntest.rules:2:6: b: counterexample: x = "));
  EXPECT_EQ(report(1), report(3));
}

}  // namespace
}  // namespace tc
