#include <gtest/gtest.h>

#include <string>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/text/inference.h>
#include <tc/ir/text/parser.h>

namespace tc {
namespace {

Type guess(const std::string& name, const std::string& text) {
  Context context;
  const Declarations given = {{"F", {Type::Float32}}, {"D", {Type::Float64}}, {"N", {Type::Int32}}};
  return free_names(parse_program(context, {"p", "for (i, 0, 4) {\n" + text + "\n}"}, given)).at(name).type;
}

/// The use and the evidence may come in either order.
void expect_guess(const std::string& name, const std::string& evidence, const std::string& use, Type expected) {
  EXPECT_EQ(type_name(guess(name, evidence + '\n' + use)), type_name(expected)) << use;
  EXPECT_EQ(type_name(guess(name, use + '\n' + evidence)), type_name(expected)) << use;
}

TEST(Inference, AVariableThatMayBeAFloatHasNoType) {
  for (const char* use : {"C[i] = t * 0.5f", "C[i] = t < 0.5", "C[i] = (t + 1) * A[i]", "C[i] = sqrt(t)",
                          "C[i] = expf(t + 1)", "C[i] = isnan(t)", "C[i] = pow(t, 2.0f)", "C[i] = abs(t) * 0.5f",
                          "C[i] = select(i < 2, t, 1.0f)", "C[i] = max(t, g())", "C[i] = int32(t)", "C[int64(t)] = 1",
                          "F[i] = t", "float32 x = t", "C[i] = t\nC[0] = 0.5f", "C[i] = t - u\nE[i] = u / 2.0f",
                          "assume (t > 0.5f)", "C[i] = cinn_block_reduce_sum_fp32_internal(t)"}) {
    expect_guess("t", "B[i] = t < i + 1", use, Type::Unknown);
  }
}

TEST(Inference, AVariableInsideAFormMayBeAFloat) {
  for (const char* use : {"C[i] = Broadcast(t, 4) * Broadcast(0.5f, 4)", "C[i] = Ramp(t, 0.5f, 4)",
                          "C[i] = IterSplit(t * 0.5f)", "C[i] = welford_fp32(t)", "C[i] = float32<4>(t + 1)",
                          "C[i] = Reduce(sum, t, 0.0f)", "C[i] = cinn_block_reduce_sum_welford_fp32(t)"}) {
    expect_guess("t", "B[i] = t < i + 1", use, Type::Unknown);
  }
}

TEST(Inference, AnIntegerThatMeetsAnInt64IsNoInt32) {
  for (const char* use : {"C[i] = n == S0", "C[i] = n + 0ll", "for (k, 0ll, n) C[k] = k / 65536ll", "int64 m = n",
                          "for (k, n, S0) C[k] = 1", "for (k, 0, n) C[k] = k < S0", "C[i] = S0 % 4 + n",
                          "C[i] = n % 4 + S0", "for (k, 0ll, 4ll) C[k] = k < n", "poly_for (k, 0ll, k < 4, n) g()"}) {
    expect_guess("n", "B[n] = 1", use, Type::Int64);
  }
  // Only the cast meets it.
  expect_guess("n", "B[n] = 1", "C[int64(n) * S0] = 1", Type::Int32);
}

TEST(Inference, AnIntegerWhoseArithmeticDependsOnItsWidthHasNoType) {
  for (const char* use : {"C[(n + 0ll) * m] = 1", "C[n * 1ll + i] = 1", "C[int64(n) * 4] = n < S0",
                          "for (k, 0, n) C[(k + 0ll) * i] = 1", "C[n % 4ll * m] = 1"}) {
    expect_guess("n", "B[n] = 1", use, Type::Unknown);
  }
  expect_guess("t", "B[i] = t < i + 1", "C[i] = t < S0", Type::Unknown);
  expect_guess("t", "for (k, 0, n) B[k] = t < k", "C[i] = n < S0", Type::Unknown);
  expect_guess("n", "B[i] = n + i", "C[i] = (n + 0ll) * m", Type::Unknown);
}

TEST(Inference, AVariableKeepsAGuessThatNothingDoubts) {
  for (const char* use : {"C[i] = t + 1", "C[i] = float32(t) * 0.5f", "N[i] = t", "g(t)",
                          "C[Ramp(t, 1, 4)] = Broadcast(0.5f, 4)", "C[i] = i * 8ll"}) {
    expect_guess("t", "B[i] = t < i + 1", use, Type::Int32);
  }
  // An index is an integer, whatever else it meets.
  for (const char* use : {"C[i] = t * 0.5f", "C[i] = int32(t * 0.5f)", "C[i] = int64(t)", "F[i] = t"}) {
    expect_guess("t", "B[t] = 1", use, Type::Int32);
  }
}

TEST(Inference, AnIntegerThatMayHaveAnotherWidthHasNoType) {
  for (const char* use : {"C[i] = int32(n)", "C[i] = int32(n % 4 + n)", "C[i] = n < 3000000000", "C[i] = n >> 40",
                          "C[i] = n <= 2147483647", "C[i] = int64(n) * 2ll < 8589934592ll", "C[i] = n % 7u",
                          "for (k, 0, n) C[k] = int32(k)", "int64 m = n\nC[i] = m / 4294967296ll"}) {
    expect_guess("n", "B[n] = 1", use, Type::Unknown);
  }
}

TEST(Inference, ABitOperationMayBeOnBools) {
  EXPECT_EQ(guess("p", "if (bitwise_not(p)) B[i] = 1"), Type::Unknown);
  EXPECT_EQ(guess("p", "B[i] = bitwise_and(p, (i < 2))"), Type::Unknown);
  EXPECT_EQ(guess("p", "B[i] = bitwise_and(p, 7)"), Type::Int32);
  EXPECT_EQ(guess("p", "B[i] = bitwise_xor(p, i)"), Type::Int32);
}

TEST(Inference, ABufferThatMayHaveAnotherTypeHasNone) {
  for (const char* use :
       {"C[i] = float32(A[i]) / 255", "C[i] = float32(A[i] * 2.0f)", "C[i] = float32(exp(A[i]))", "C[i] = A[i] / 2",
        "C[i] = A[i] * 0.1", "C[i] = A[i] + i", "C[i] = A[i] < D[i]", "C[i] = A[i] & 1", "C[A[i]] = 1", "A[i] = i",
        "A[i] = (i < 2)", "A__reduce_init[i] = 0ll", "N[i] = A[i]", "float64 x = A[i]", "if (A[i]) g()",
        "C[i] = A[i] + E[i]\nC[E[i]] = 1", "C[i] = cinn_nvgpu_exp_fp16(A[i])", "C[i] = A[i] * n\nC[n] = 1",
        "A[i] = welford_fp32(F[i])"}) {
    expect_guess("A", "B[i] = A[i] > 0.5f", use, Type::Unknown);
  }
}

TEST(Inference, ABufferKeepsAGuessThatNothingDoubts) {
  for (const char* use : {"C[i] = A[i] + E[i]", "C[i] = exp(A[i]) * alpha", "C[i] = float16(A[i])", "A[i] = 0.0f",
                          "F[i] = A[i] * float32(i)", "N[i] = int32(A[i])", "g(A[i])", "C[i] = isnan(A[i])"}) {
    expect_guess("A", "B[i] = A[i] > 0.5f", use, Type::Float32);
  }
}

TEST(Inference, AnAssumptionCanDoubtAGuess) {
  Context context;
  const Program program = parse_program(context, {"p", "function f (_B, t, n) for (i, 0, n) B[i] = t < i + 1"});
  const auto doubted = [&](const std::string& assumption, const Declarations& declared = {}) {
    return text::guess_doubted_by(parse_expr(context, {"a", assumption}), program, declared);
  };
  EXPECT_EQ(doubted("n > 0 and t > 0.5f"), "t");
  EXPECT_EQ(doubted("t > 0.5f", {{"t", {Type::Int32}}}), std::nullopt);
  EXPECT_EQ(doubted("t > 0 and n < 1e6"), std::nullopt);
}

}  // namespace
}  // namespace tc
