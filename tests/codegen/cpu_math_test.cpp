// The inexact math functions on the CPU: their error, and that an input has one result wherever it stands.
#include <fmt/core.h>
#include <gnu/libc-version.h>

#include <cmath>
#include <limits>
#include <random>

#include <tc/codegen/llvm/cpu.h>
#include <tc/codegen/run/bind.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::HasSubstr;

struct MathFunction {
  /// On `x` and `y`.
  const char* call;
  long double (*exact)(long double x, long double y);
  double most_ulps = 4;
};

#define TC_UNARY(name)                                                   \
  MathFunction {                                                         \
    #name "(x)", [](long double x, long double) { return std::name(x); } \
  }
constexpr std::array kFunctions = {
    TC_UNARY(exp),
    TC_UNARY(log),
    TC_UNARY(log2),
    TC_UNARY(log10),
    TC_UNARY(cbrt),
    TC_UNARY(erf),
    TC_UNARY(sin),
    TC_UNARY(cos),
    TC_UNARY(tan),
    TC_UNARY(asin),
    TC_UNARY(acos),
    TC_UNARY(atan),
    TC_UNARY(sinh),
    TC_UNARY(cosh),
    TC_UNARY(tanh),
    TC_UNARY(asinh),
    TC_UNARY(acosh),
    TC_UNARY(atanh),
    MathFunction{"pow(x, y)", [](long double x, long double y) { return std::pow(x, y); }}};
#undef TC_UNARY

/// It leaves a tail after any number of lanes.
constexpr int kCount = 4099;

/// Special values, and then those of all magnitudes, mixed with everyday ones.
template <class Real>
std::vector<Real> inputs() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values;
  for (const Real size :
       {Real{0}, Real{1}, Real{2}, Real{0.5}, Real{88.5}, Real{100}, Real{709.5}, Real{740}, Limits::denorm_min(),
        Limits::min() / 3, Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    values.insert(values.end(), {size, -size});
  }
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same cases.
  std::uniform_real_distribution<Real> fraction(-1, 1);
  std::uniform_int_distribution<int> any(Limits::min_exponent - Limits::digits, Limits::max_exponent - 1);
  std::uniform_int_distribution<int> usual(-2, 7);
  while (values.size() < kCount) {
    const int exponent = values.size() % 4 == 0 ? any(random) : usual(random);
    values.push_back(std::ldexp(fraction(random), exponent));
  }
  return values;
}

template <class Real>
bool same_bits(Real a, Real b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

/// In units of the last place. A NaN, an infinity or a zero has to be just that.
template <class Real>
double error_of(Real actual, long double exact) {
  using Limits = std::numeric_limits<Real>;
  const auto rounded = static_cast<Real>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual) || exact == 0) {
    return same_bits(actual, rounded) ? 0 : Limits::infinity();
  }
  const int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
  return std::ldexp(std::abs(actual - exact), Limits::digits - exponent);
}

class CpuMath : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_llvm()) GTEST_SKIP() << "this build has no LLVM back end";
  }

  /// Computes each result in a plain loop, in lanes that are shifted by one, and one at a time.
  template <class Real>
  void check(const char* type, const MathFunction& function, const char* cpu, const std::vector<Real>& given) {
    SCOPED_TRACE(fmt::format("{} of {} on {}", function.call, type, cpu));
    const CpuKernel code(kernel_from(context_, fmt::format(R"(
function f ({0} xs[{1}], {0} ys[{1}], {0} out[3, {1}], int32 next[1]) {{
  for (i, 0, {1}) {{
    {0} x = xs[i]
    {0} y = ys[i]
    out[0, i] = {2}
  }}
  for (t, 0, {1} / 6) {{
    vectorize[6] for (l, 0, 6) {{
      {0} x = xs[t * 6 + l + 1]
      {0} y = ys[t * 6 + l + 1]
      out[1, t * 6 + l + 1] = {2}
    }}
  }}
  poly_for (i, 0, i < {1}, next[0]) {{
    {0} x = xs[i]
    {0} y = ys[i]
    out[2, i] = {2}
  }}
}})",
                                                           type, kCount, function.call)),
                         {.cpu = cpu});
    // It starts with every pair of the special values.
    constexpr int kSpecial = 28;
    std::vector<Real> xs = given;
    std::vector<Real> ys(given.rbegin(), given.rend());
    for (int i = 0; i < kSpecial * kSpecial; ++i) {
      xs[i] = given[i % kSpecial];
      ys[i] = given[i / kSpecial];
    }
    std::vector<Real> out(std::size_t{3} * kCount);
    int step = 1;
    const std::array<void*, 4> addresses = {xs.data(), ys.data(), out.data(), &step};
    code(addresses.data());
    for (int i = 1; i < kCount; ++i) {
      ASSERT_LE(error_of(out[i], function.exact(xs[i], ys[i])), function.most_ulps)
          << xs[i] << ' ' << ys[i] << ' ' << out[i];
      ASSERT_TRUE(same_bits(out[i], out[kCount + i]) && same_bits(out[i], out[(2 * kCount) + i])) << xs[i];
    }
  }

  Context context_;
};

TEST_F(CpuMath, IsWithinItsBoundAndTheSameInEveryLane) {
  for (const char* cpu : kRunnableCpus) {
    for (const MathFunction& function : kFunctions) {
      check("float32", function, cpu, inputs<float>());
      check("float64", function, cpu, inputs<double>());
    }
  }
}

TEST_F(CpuMath, SigmoidIsWithinItsBound) {
  // Where `exp(-x)` overflows, a denormal is lost.
  const MathFunction sigmoid{"sigmoid(x)",
                             [](long double x, long double) {
                               return std::isinf(static_cast<float>(std::exp(-x))) ? 0 : 1 / (1 + std::exp(-x));
                             },
                             10};
  check("float32", sigmoid, "native", inputs<float>());
}

#ifdef __x86_64__
TEST_F(CpuMath, CallsTheVariantForTheRegistersAndLinksWithLibm) {
  if (strverscmp(gnu_get_libc_version(), "2.35") < 0) GTEST_SKIP() << "this glibc has no vector erf";
  const Kernel kernel = kernel_from(context_, R"(
function f (float32 x[n], float32 y[n], float64 constant[1], int64 n) {
  for (i, 0ll, n) {
    y[i] = erf(x[i])
  }
  constant[0] = pow(exp(1.0), 2.0)
})");
  const Scratch scratch;
  for (const auto& [cpu, isa, lanes] :
       {std::tuple("x86-64", 'b', 4), {"haswell", 'd', 8}, {"skylake-avx512", 'e', 16}}) {
    const std::string text = emit_cpu({kernel}, CpuFormat::LlvmIr, {.cpu = cpu});
    EXPECT_THAT(text, HasSubstr(fmt::format("store <{} x float>", lanes)));
    EXPECT_THAT(text, HasSubstr(fmt::format("@_ZGV{}N{}v_erff(", isa, lanes)));
    EXPECT_THAT(text, HasSubstr(fmt::format("@_ZGV{}N{}v_exp(", isa, lanes / 2)));
    EXPECT_THAT(text, HasSubstr(fmt::format("@_ZGV{}N{}vv_pow(", isa, lanes / 2)));
    const std::string object = scratch.write("k.o", emit_cpu({kernel}, CpuFormat::Object, {.cpu = cpu}));
    EXPECT_TRUE(compile_cxx("-shared -nostdlib -Wl,--no-undefined " + object + " -lm -o " + scratch / "k.so")) << cpu;
  }
}
#endif

}  // namespace
}  // namespace tc::testing
