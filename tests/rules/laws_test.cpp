// What the prover knows of powers of two, bit casts and exponentials.
#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <sstream>

#include <tc/ir/smt/cases.h>
#include <tc/rules/prover.h>
#include <tc/tests/rules/parse_text.h>
#include <tc/tests/rules/rule_parameter.h>

namespace tc {
namespace {

std::vector<Rule> true_rules() {
  std::ostringstream text;
  text << std::ifstream(TC_LAW_RULES).rdbuf();
  return parse(text.str());
}

smt::Theorem theorem_of(const RuleInstance& instance, bool over_reals = false) {
  smt::Theorem theorem{{}, instance.left, instance.right, instance.variables, instance.constants, over_reals};
  if (instance.condition) theorem.facts.push_back(instance.condition);
  return theorem;
}

/// Without the property tests, which would hide a law that is false.
Verdict verdict_of_z3(const RuleInstance& instance, bool over_reals, std::int64_t work) {
  return smt::TheoremProver().decide(theorem_of(instance, over_reals), work).verdict;
}

using Law = testing::TestWithParam<Rule>;

TEST_P(Law, IsProvedWithLittleWork) {
  const RuleProof proof = prove_rule_with_share(GetParam(), 4);
  EXPECT_EQ(proof.verdict, RuleVerdict::Proved) << proof.detail;
  EXPECT_FALSE(proof.is_at_finite_width);
  EXPECT_GT(proof.inputs_passed, 0);
}

TEST_P(Law, DoesNotProveAnotherResult) {
  Context context;
  RuleInstance wrong = GetParam().instances.back();
  const Type type = wrong.right.type();
  const Expr one = context.literal(is_float(type) ? Value::real(type, 1) : Value::integer(type, 1));
  wrong.right = context.binary(type == Type::Bool ? Op::Ne : Op::Add, wrong.right, one);
  EXPECT_NE(verdict_of_z3(wrong, GetParam().fast_math, 2'000'000), Verdict::Proved);
}

INSTANTIATE_TEST_SUITE_P(Rules, Law, testing::ValuesIn(true_rules()), RuleName());

using NearMiss = testing::TestWithParam<Rule>;

TEST_P(NearMiss, IsNotProved) {
  EXPECT_NE(verdict_of_z3(GetParam().instances.back(), GetParam().fast_math, 8'000'000), Verdict::Proved);
}

INSTANTIATE_TEST_SUITE_P(Rules, NearMiss, testing::ValuesIn(parse(R"(
  rule any_mask(x: int, m: const int): (x + m) & ~m => floordiv(x + m, m + 1) * (m + 1)  if m >= 0
  rule truncating(x: int, m: const int): (x + m) & ~m => (x + m) / (m + 1) * (m + 1)  if is_pow2(m + 1)
  rule one_power(x: int, m: const int): x & m => floormod(x, m + 1) + select(m == 1099511627775 and x == 12345, 1, 0)
    if is_pow2(m + 1)
  rule one_more_value(x: int, c: const int): floormod(x, c) => x & (c - 1)  if is_pow2(c) or c * 3 == 370371
  rule least_value(x: int, c: const int): x * c > 0 => x > 0  if c != 0 and (popc(c) == 1 or (c & (c - 1)) == 0)
  rule largest_mask(x: int, m: const int): x + m => x + min(m, 4611686018427387903)  if (m & (m + 1)) == 0
  rule term_beyond_64_bits(x: int, n: int): x + n => x + min(n, 4611686018427387904)  if (n & (n - 1)) == 0
  rule long_shift(x: int, a: const int, b: const int): (x >> a) >> b => x >> (a + b)  if a >= 0 and b >= 0
  rule shift_by_64(x: int, n: int): (x << n) >> n => x  if 0 <= n and n <= 64
  rule unordered(x: int, a: const int, b: const int): (x & -a) & -b => x & -b  if is_pow2(a) and is_pow2(b)
  rule overlapping(x: int, y: int, n: const int): (x << n) | y => x * pow2(n) + y  if 0 <= y and y <= pow2(n)
  rule bit_of_other(x: int, c: const int): x & c => floormod(floordiv(x, c), 2) * c  if is_pow2(abs(c))
  rule times_zero(x: uint16, c: const uint16): x * c => x << ctz(c)  if (c & (c - 1)) == 0
  rule narrow_least(x: int8, c: const int8): x / c => x >> ctz(c)  if c != 0 and (c & (c - 1)) == 0 and x % c == 0
  rule tiny_divisor(x: float16, c: const float16): x / c => x * (1.0 / c)  if is_pow2(c)
  rule any_divisor(x: float16, c: const float16): x / c => x * (1.0 / c)  if is_pow2(c) and c > 1.0 or c == 7.0
  rule there_and_back(x: float16, c: const float16): x * c / c => x  if is_pow2(c) and c >= 1.0
  rule payload(u: uint32): bits(bit_cast<float32>(u)) => u
  rule sign_of_nan(x: float): bits(-x) => bits(x) ^ (1 << (width(x) - 1))
  rule sign_of_zero(x: float32): bit_cast<int32>(x) < 0 => x < 0.0
  rule rounded(x: float32, y: float32): exp(x) * exp(y) => exp(x + y)
  fast_math rule exp_sum(x: float, y: float): exp(x) + exp(y) => exp(x + y)
  fast_math rule exp_of_product(x: float, y: float): exp(x) * exp(y) => exp(x * y)
  fast_math rule exp_nearly(x: float, y: float): exp(x) * exp(y) => exp(x + y * 1.0000001)
  fast_math rule exp_of_eighths(x: float): exp(x * 0.375) * exp(x * 0.5) => exp(x)
  fast_math rule exp_above_one(x: float): exp(x) > 1.0 => x >= 0.0
  fast_math rule log_of_zero(x: float): exp(log(x)) => x  if x >= 0.0
  fast_math rule log_of_negatives(x: float, y: float): log(x * y) => log(x) + log(y)  if x * y > 0.0
  fast_math rule log_by_zero(x: float, y: float): log(x / y) => log(x) - log(y)  if x > 0.0 and y >= 0.0
  fast_math rule two_bases(x: float): log2(x) => log(x)  if x > 0.0
  fast_math rule root_of_square(x: float): pow(pow(x, 2.0), 0.5) => x
  fast_math rule power_of_zero(x: float, y: float): pow(x, y) => 0.0  if x == 0.0 and y >= 0.0
  fast_math rule negative_base(x: float, a: float): pow(x, a) * pow(x, a) => pow(x * x, a)
  fast_math rule odd_cosh(x: float): cosh(-x) => -cosh(x)
)")),
                         RuleName());

TEST(Cases, DividingByAPowerIsMultiplyingByItsReciprocal) {
  const Rule rule = parse("rule r(x: float, c: const float): x / c => x * (1.0 / c) if is_pow2(abs(c))").at(0);
  for (const RuleInstance& instance : rule.instances) {
    Context context;
    const std::optional<smt::Split> split = smt::split_on(context, theorem_of(instance), instance.constants.at(0));
    ASSERT_TRUE(split);
    // What is left are the subnormal powers but the greatest, with both signs.
    const std::map<Type, std::size_t> left = {
        {Type::Float16, 18}, {Type::BFloat16, 12}, {Type::Float32, 44}, {Type::Float64, 102}};
    EXPECT_EQ(split->cases.size(), left.at(instance.left.type()));
  }
}

TEST(Counterexample, LiesInsideTheDeclaredTypeIfItCan) {
  EXPECT_EQ(prove_rule(parse("rule r(x: int32): x <= 2147483647 and x * 3 != 370371 => true").at(0)).detail,
            "x = 123457: the left side is false and the right side is true");
  EXPECT_THAT(prove_rule(parse("rule r(x: int32, op: <=|>=): op(x, 2147483647) => true").at(0)).detail,
              testing::StartsWith("with op: >=: x = 0:"));
}

TEST(Counterexample, OutsideTheDeclaredTypeComesWithTheConditionThatExcludesIt) {
  for (const auto& [rule, verdict] :
       {std::pair("rule r(x: int32, y: int32): int32(x) + y => x + y if y > 0", RuleVerdict::Refuted),
        std::pair("rule r(x: int): x >> (width(x) - 1) => 0 if x >= 0", RuleVerdict::Refuted),
        std::pair("rule r(x: int64): x >> 63 => 0 if x >= 0", RuleVerdict::Undecided)}) {
    const RuleProof proof = prove_rule(parse(rule).at(0));
    EXPECT_EQ(proof.verdict, verdict) << rule;
    EXPECT_THAT(proof.detail, testing::HasSubstr("counts, because a variable matches any term"));
    const std::size_t quote = proof.detail.find("proved with the condition '");
    ASSERT_NE(quote, std::string::npos) << proof.detail;
    std::string condition = proof.detail.substr(proof.detail.find('\'', quote) + 1);
    condition.pop_back();
    EXPECT_THAT(condition, testing::Not(testing::HasSubstr("y")));
    EXPECT_EQ(prove_rule(parse(rule + (" and " + condition)).at(0)).verdict, RuleVerdict::Proved) << condition;
  }
}

}  // namespace
}  // namespace tc
