// The 32-bit form of a kernel against the original, both in the interpreter, which stops at any overflow.

#include <fmt/core.h>

#include <random>

#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/survey.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/printer.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::int64_t kInt32Max = 2147483647;

Value int64(std::int64_t number) { return Value::integer(Type::Int64, number); }

/// Evaluates an expression for `i` at the end of its range, where the terms are largest, and for each small `j`.
class Probe {
 public:
  explicit Probe(const std::string& expression)
      : kernel_(kernel_from(context_, fmt::format(R"(
function f (int64 out[2, 3], int64 ids[1], int64 S0, int64 S1, int64 n) {{
  assume (S0 >= 1ll and S1 > 0ll)
  int64 total = S0 * S1 * 3ll
  for (i, max(total - 2ll, 0ll), total) {{
    for (j, 0ll, 3ll) {{
      out[total - 1ll - i, j] = {}
    }}
  }}
}})",
                                                  expression))),
        narrowed_(tc::narrow(context_, kernel_).value_or(NarrowKernel())) {}

  std::string condition() const { return to_string(narrowed_.condition); }
  bool serves(std::int64_t s0, std::int64_t s1) const {
    return cuda::serves(narrowed_, {{"S0", int64(s0)}, {"S1", int64(s1)}});
  }

  /// Empty if the condition is undefined.
  std::optional<Value> outcome(std::int64_t s0, std::int64_t s1) const {
    return evaluate(narrowed_.condition, {{"S0", int64(s0)}, {"S1", int64(s1)}}).value;
  }

  /// The largest S0 that the 32-bit form serves for, or 0.
  std::int64_t edge(std::int64_t s1) const {
    std::int64_t s0 = 0;
    for (std::int64_t step = std::int64_t{1} << 40; step > 0; step /= 2) s0 += serves(s0 + step, s1) ? step : 0;
    return s0;
  }

  int wide_operations() const {
    int count = 0;
    for (const Expr part : parts_of(exprs_in(narrowed_.kernel.body.stmts))) {
      count += part.op() >= Op::Neg && part.op() <= Op::Select && bit_width(operand_type(part)) == 64 ? 1 : 0;
    }
    return count;
  }

  /// Returns whether the original is defined.
  bool expect_agreement(std::int64_t s0, std::int64_t s1, std::int64_t n) const {
    Array ids(Type::Int64, {1});
    ids.set(0, int64(n));
    std::vector<Argument> expected = {Array(Type::Int64, {2, 3}), ids, int64(s0), int64(s1), int64(n)};
    std::vector<Argument> actual = expected;
    try {
      interpret(kernel_, expected);
    } catch (const UndefinedBehavior&) {
      return false;
    }
    SCOPED_TRACE(fmt::format("S0={} S1={} n={} under {}", s0, s1, n, condition()));
    EXPECT_NO_THROW(interpret(narrowed_.kernel, actual));
    EXPECT_TRUE(actual == expected);
    return true;
  }

  /// Returns how many runs were compared.
  int expect_agreement_up_to_the_edge() const {
    int runs = 0;
    for (const std::int64_t s1 : {1, 2, 37, 4099, 715827882}) {
      const std::int64_t last = edge(s1);
      if (last == 0) continue;
      runs += expect_agreement(1, s1, -kInt32Max - 1) ? 1 : 0;
      for (const std::int64_t n : {std::int64_t{-7}, std::int64_t{1} << 33})
        runs += expect_agreement(last, s1, n) ? 1 : 0;
    }
    return runs;
  }

 private:
  Context context_;
  Kernel kernel_;
  NarrowKernel narrowed_;
};

TEST(Narrowing, IndexArithmeticIsAllNarrowAndReachesNearTheLimit) {
  for (const char* expression : {
           "i / (S1 * 3ll) * S1 + i % (S1 * 3ll) / 3ll + j",
           "(i + 255ll) / S1 * S1 - j",
           "int64(uint64(i) / uint64(S1)) + int64(uint64(i) % 3ull)",
           "((i >> 4ll) << 4ll) + (i & 15ll) - (i | j) + ~j",
           "floordiv(j - i, S1) * S1 + floormod(j - i, S1) + mod(-i, 7ll)",
           "select(i < S0, min(i + j, S1 - 1ll), max(j - i, -S0))",
           "int64(int32(i) / 7) * 7ll + int64(uint32(j) % 2u)",
           "select(i >= S1, int64(uint64(i - S1) / uint64(S1)), -1ll)",
           "select(min(i, j) < 1ll, 0ll, int64(uint64(i - 1ll) % uint64(S1)))",
           "select(i < S0, i * S1, 0ll)",
           "i / ((S1 + 1ll) / 2ll) * (S1 / 2ll)",
           "i / (S1 + 2ll) * S1 + i % (S1 + 2ll)",
           "int64(uint64(i) >> 3ull) + int64(uint64(i) < uint64(S0))",
       }) {
    SCOPED_TRACE(expression);
    const Probe probe(expression);
    EXPECT_EQ(probe.wide_operations(), 0);
    EXPECT_GE(probe.expect_agreement_up_to_the_edge(), 12);
    for (const std::int64_t s1 : {1, 37, 4099}) {
      EXPECT_GT(probe.edge(s1) * s1 * 3, kInt32Max / 8) << probe.condition();
    }
  }
}

TEST(Narrowing, TheConditionIsShortAndNeverOverflows) {
  const Probe probe("i / S1");
  EXPECT_EQ(probe.condition(),
            "((((((S0 >= 1ll) and (S1 >= 1ll)) and (S0 <= 2147483647ll)) and (S1 <= 2147483647ll)) and "
            "((S0 * S1) <= 2147483647ll)) and (((S0 * S1) * 3ll) <= 2147483647ll))");
  EXPECT_EQ(probe.edge(1), kInt32Max / 3);
  for (const std::int64_t size : {std::int64_t{0}, std::int64_t{-1}, std::int64_t{1} << 32, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(probe.outcome(size, size), Value::boolean(false)) << size;
    EXPECT_EQ(probe.outcome(1, size), Value::boolean(false)) << size;
  }
  EXPECT_EQ(Probe("i * S0 * S1").outcome(kInt32Max, kInt32Max), Value::boolean(false));
}

TEST(Narrowing, WhatHasNoBoundStaysWide) {
  for (const char* expression :
       {"i + n", "i + ids[0]", "i * 1103515245ll", "int64(uint64(j - i) / 3ull)", "int64(uint64(i) - 5ull)",
        "int64(int32(n)) / (j - 3ll)", "int64(int32(n)) % (j - 3ll)", "i >> (j + 31ll)", "ids[0] % S1"}) {
    SCOPED_TRACE(expression);
    const Probe probe(expression);
    EXPECT_EQ(probe.wide_operations(), 1);
    EXPECT_GE(probe.expect_agreement_up_to_the_edge(), 12);
    EXPECT_GE(probe.edge(1), kInt32Max / 3 - 1) << probe.condition();
  }
}

std::string random_expression(std::mt19937& random, int depth) {
  const auto pick = [&](const auto& all) { return all[random() % all.size()]; };
  if (depth == 0 || random() % 8 == 0) {
    return pick(std::array{"i", "i", "i", "j", "S0", "S1", "total", "1ll", "2ll", "3ll", "-1ll", "-5ll", "31ll",
                           "255ll", "2147483647ll", "n", "int64(int32(n))", "int64(int8(n))"});
  }
  const std::string a = random_expression(random, depth - 1);
  const std::string b = random_expression(random, depth - 1);
  const char* form = pick(std::array{"({0} + {1})",
                                     "({0} + {1})",
                                     "({0} - {1})",
                                     "({0} - {1})",
                                     "({0} * {1})",
                                     "({0} * {1})",
                                     "({0} / {1})",
                                     "({0} / {1})",
                                     "({0} % {1})",
                                     "floordiv({0}, {1})",
                                     "floormod({0}, {1})",
                                     "min({0}, {1})",
                                     "max({0}, {1})",
                                     "({0} & {1})",
                                     "({0} | {1})",
                                     "({0} ^ {1})",
                                     "({0} << ({1} & 3ll))",
                                     "({0} >> ({1} & 35ll))",
                                     "(-({0}))",
                                     "(~{0})",
                                     "select({0} < {1}, {1}, {0} + j)",
                                     "select({0} > {1}, ({0} - {1}) / 2ll, ({1} - {0}) % 7ll)",
                                     "select({0} <= {1} and {0} >= 0ll, {0} * 2ll, {0} / 3ll)",
                                     "select(!(max({0}, j) >= {1}) or {0} < -1ll, {1} / 5ll, ({0} - 1ll) / 2ll)",
                                     "int64(uint64({0}) / uint64({1}))",
                                     "int64(uint64({0}) % uint64({1}))",
                                     "int64(uint64({0}) < uint64({1}))",
                                     "int64(uint32({0}) + uint32({1}))",
                                     "int64(uint32({0}) / uint32({1}))",
                                     "(int64(int32({0})) + {1})",
                                     "int64(int32({0}) / int32({1}))",
                                     "int64(int16({0}))",
                                     "int64(float32({0}) * 0.5f)"});
  return fmt::format(fmt::runtime(form), a, b);
}

TEST(Narrowing, RandomExpressionsAgreeAtTheEdge) {
  constexpr int kCases = 1500;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same cases.
  int runs = 0;
  int all_narrow = 0;
  for (int number = 0; number < kCases && !HasFailure(); ++number) {
    const std::string expression = random_expression(random, 2 + (number % 3));
    SCOPED_TRACE(expression);
    const Probe probe(expression);
    runs += probe.expect_agreement_up_to_the_edge();
    all_narrow += probe.wide_operations() == 0 ? 1 : 0;
  }
  EXPECT_GT(runs, kCases * 5);
  EXPECT_GT(all_narrow, kCases / 5);
}

TEST(Narrowing, OffsetsUseTheSizeThatALetHides) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function f (int64 out[3, S0], int64 S0) {
  int64 last = S0 - 1ll
  int64 S0 = 2ll
  out[2, last] = S0
})");
  const NarrowKernel narrowed = tc::narrow(context, kernel).value_or(NarrowKernel());
  std::vector<Argument> arguments = {Array(Type::Int64, {3, 5}), int64(5)};
  interpret(narrowed.kernel, arguments);
  EXPECT_EQ(std::get<Array>(arguments[0]).get(14), int64(2));
  EXPECT_TRUE(cuda::serves(narrowed, {{"S0", int64(kInt32Max / 3)}}));
  EXPECT_FALSE(cuda::serves(narrowed, {{"S0", int64((kInt32Max / 3) + 1)}}));
}

TEST(Narrowing, AGuardHoldsOnlyForItsOwnBranchAndNames) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function f (int64 out[6], int64 n, int64 S0) {
  assume (S0 >= 1ll)
  if (n >= 0ll and n < S0) {
    out[0] = n / 2ll
    int64 n = n - 9ll
    out[1] = n / 2ll
  } else {
    out[2] = n / 2ll
  }
  out[3] = n / 2ll
  if (out[4] >= 0ll) {
    out[4] = -7ll
    out[5] = int64(int32(out[4]) / 2) + out[4] / 2ll
  }
})");
  const NarrowKernel narrowed = tc::narrow(context, kernel).value_or(NarrowKernel());
  for (const std::int64_t n : {std::int64_t{4}, std::int64_t{-5}, std::int64_t{1} << 40}) {
    std::vector<Argument> expected = {Array(Type::Int64, {6}), int64(n), int64(5)};
    std::vector<Argument> actual = expected;
    interpret(kernel, expected);
    interpret(narrowed.kernel, actual);
    EXPECT_TRUE(actual == expected) << n;
  }
}

TEST(Narrowing, ATailGuardKeepsTheTestTight) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function f (float32 x[S0 * S1], int64 S0, int64 S1) {
  thread_bind[blockIdx.x] for (b, 0ll, (S0 + 255ll) / 256ll) {
    thread_bind[threadIdx.x] for (t, 0ll, 256ll) {
      if (b * 256ll + t < S0) {
        x[(b * 256ll + t) * S1] = 1.0f
      }
    }
  }
})");
  const NarrowKernel narrowed = tc::narrow(context, kernel).value_or(NarrowKernel());
  EXPECT_TRUE(cuda::serves(narrowed, {{"S0", int64(3)}, {"S1", int64(kInt32Max / 3)}}));
  EXPECT_FALSE(cuda::serves(narrowed, {{"S0", int64(4)}, {"S1", int64(kInt32Max / 3)}}));
}

constexpr const char* kRows = R"(
function f (float32 x[S0, S1], float32 out[S0 * S1], int64 S0, int64 S1) {
  thread_bind[blockIdx.x] for (b, 0ll, (S0 * S1 + 255ll) / 256ll) {
    thread_bind[threadIdx.x] for (t, 0ll, 256ll) {
      int64 i = b * 256ll + t
      if (i < S0 * S1) {
        out[i] = x[i / S1, i % S1]
      }
    }
  }
})";

TEST(Narrowing, TheVerifierProvesItsSteps) {
  Context context;
  const Verification verification = verify(narrowing_steps(context, kernel_from(context, kRows)));
  EXPECT_EQ(verification.verdict(), Verdict::Proved);
  EXPECT_GE(verification.proved, 5);
}

TEST(Narrowing, TheVerifierRefutesItWithoutItsCondition) {
  Context context;
  std::vector<Revision> steps = narrowing_steps(context, kernel_from(context, kRows));
  std::vector<Stmt>& wide = steps.back().before.stmts.front().as<FunctionDef>()->body.stmts;
  wide.front().as<Assume>()->condition = context.boolean(true);
  EXPECT_EQ(verify(steps).verdict(), Verdict::Refuted);
}

TEST(Narrowing, AVariableThatWrapsHasNoBound) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function f (int64 out[2], int64 S0) {
  assume (S0 >= 1ll)
  poly_for (i, 4294967295u, i != 1u, 1u) {
    out[0] = (int64(i) - 4294967290ll) / 2ll + S0 / 2ll
  }
  int32 low = S0 * 4294967295ll
  out[1] = int64(low) / 2ll
})");
  std::vector<Argument> expected = {Array(Type::Int64, {2}), int64(5)};
  std::vector<Argument> actual = expected;
  interpret(kernel, expected);
  interpret(narrow(context, kernel).value_or(NarrowKernel()).kernel, actual);
  EXPECT_TRUE(actual == expected);
}

TEST(Narrowing, ConstantShapesHaveOneEntry) {
  const auto source = [](const std::string& rows, bool narrow) {
    Context context;
    return emit_cuda({kernel_from(context, fmt::format(R"(
function f (float32 out[{0}, 1024]) {{
  for (i, 0ll, {0}ll * 1024ll) {{
    out[i / 1024ll, i % 1024ll] = 1.0f
  }}
}})",
                                                       rows))},
                     {.narrow = narrow});
  };
  EXPECT_THAT(source("2097151", true), HasSubstr("for (int i = 0;"));
  EXPECT_THAT(source("2097151", true), Not(HasSubstr("f_32")));
  EXPECT_THAT(source("2097151", false), HasSubstr("for (long long i = 0ll;"));
  EXPECT_THAT(source("2097152", true), HasSubstr("for (long long i = 0ll;"));
  EXPECT_THAT(source("2097152", true), HasSubstr(" * 1024ll + "));
}

TEST(Narrowing, TakesVeryDeepExpressions) {
  Context context;
  EXPECT_THAT(emit_cuda({deep_kernel(context, 50000)}, {.narrow = true}), HasSubstr("launch_f"));
}

}  // namespace
}  // namespace tc::testing
