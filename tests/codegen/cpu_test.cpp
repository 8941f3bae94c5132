#include <cstdlib>

#include <tc/codegen/llvm/cpu.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/execute.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

void run_on_cpu(const Kernel& kernel, std::span<Argument> arguments) { execute(kernel, arguments); }

INSTANTIATE_TEST_SUITE_P(Cpu, Agreement, ::testing::Values(Runner{"jit", has_llvm, run_on_cpu, false}));

class Cpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_llvm()) GTEST_SKIP() << "this build has no LLVM back end";
  }

  std::string emit(const std::string& text, CpuFormat format = CpuFormat::LlvmIr, CpuOptions options = {}) {
    return emit_cpu({kernel_from(context_, text)}, format, options);
  }

  Context context_;
};

constexpr const char* kAxpy = R"(
function axpy (float32 a, float32 x[S0], float32 y[S0], int64 S0) {
  for (i, 0ll, S0) {
    y[i] = a * x[i] + y[i]
  }
})";

TEST_F(Cpu, ObjectLinksAndRuns) {
  const Scratch scratch;
  const std::vector kernels = {kernel_from(context_, kAxpy), kernel_from(context_, R"(
function narrow (int8 a, float64 wide, bfloat16 b[1], float16 h[1], float32 e[1]) {
  b[0] = bfloat16(wide)
  h[0] = float16(wide)
  e[0] = exp(float32(a)) + 0.5f
})")};
  const std::string object = scratch.write("kernels.o", emit_cpu(kernels, CpuFormat::Object));
  const std::string caller = scratch.write("main.cpp", R"(
extern "C" void axpy(float, const float*, float*, long);
extern "C" void narrow(signed char, double, unsigned short*, unsigned short*, float*);
int main() {
  float x[] = {1, 2, 3}, y[] = {10, 20, 30}, e = 0;
  unsigned short b = 0, h = 0;
  axpy(2, x, y, 2);
  narrow(-128, 1.5, &b, &h, &e);
  return !(y[0] == 12 && y[1] == 24 && y[2] == 30 && b == 0x3fc0 && h == 0x3e00 && e == 0.5f);
})");
  ASSERT_TRUE(compile_cxx("-shared -Wl,-z,text " + object + " -o " + scratch / "kernels.so"));
  ASSERT_TRUE(compile_cxx(caller + ' ' + object + " -o " + scratch / "main"));
  // NOLINTNEXTLINE(bugprone-command-processor): the test itself makes the command.
  EXPECT_EQ(std::system((scratch / "main").c_str()), 0);
}

TEST_F(Cpu, VectorizesAndContractsOnlyOnRequest) {
  EXPECT_THAT(emit(kAxpy), HasSubstr(" x float>"));
  EXPECT_THAT(emit(kAxpy), Not(HasSubstr("contract")));
  EXPECT_THAT(emit(kAxpy, CpuFormat::Assembly), ::testing::AllOf(HasSubstr("axpy:"), Not(HasSubstr("fmadd"))));
  EXPECT_THAT(emit(kAxpy, CpuFormat::LlvmIr, {.fast_math = true}), HasSubstr("contract"));
}

TEST_F(Cpu, PromisesOnlyWhatTheIrDoes) {
  EXPECT_THAT(emit(kAxpy), HasSubstr("ptr noalias"));
  EXPECT_THAT(emit("for (i, 0, 4) {\nB[i] = A[i] + 1.0f\n}"), Not(HasSubstr("ptr noalias")));
  EXPECT_THAT(emit("function f (int32 a[1], int32 x) {\na[0] = a[0] + x\n}"), HasSubstr("add nsw"));
  EXPECT_THAT(emit("function f (int16 a[1], int16 x) {\na[0] = a[0] + x\n}"), Not(HasSubstr("nsw")));
}

TEST_F(Cpu, AvoidsNamesThatItsCodeCalls) {
  EXPECT_THAT(emit("function expf (float32 a[1]) {\na[0] = exp(a[0])\n}"), HasSubstr("void @expf_("));
  EXPECT_THAT(emit("function memset (float32 a[1]) {\na[0] = 0.0f\n}"), HasSubstr("void @memset_("));
  const Kernel kernel = kernel_from(context_, kAxpy);
  EXPECT_THAT([&] { emit_cpu({kernel, kernel}, CpuFormat::Object); }, throws_error("two functions"));
}

TEST_F(Cpu, LocalBuffersMayBeLargeOrSymbolic) {
  const Kernel kernel = kernel_from(context_, R"(
function f (int64 out[3], int64 S0) {
  for (i, 0, 3) {
    int64 large[2000000]
    int64 symbolic[S0, 2]
    large[1999999] = i
    symbolic[S0 - 1ll, 1] = S0
    out[i] = large[1999999] + symbolic[S0 - 1ll, 1]
  }
})");
  std::vector<Argument> arguments = bind_arguments(kernel, {"S0=1000"}).arguments;
  execute(kernel, arguments);
  EXPECT_EQ(std::get<Array>(arguments[0]).get(2).as_int(), 1002);
}

TEST_F(Cpu, RunsVeryDeepExpressions) {
  const Kernel kernel = deep_kernel(context_, 50000);
  std::vector<Argument> arguments = bind_arguments(kernel, {"x=42"}).arguments;
  execute(kernel, arguments);
  EXPECT_EQ(std::get<Array>(arguments[0]).get(0).as_int(), 42);
}

TEST_F(Cpu, UndefinedOperationsAreLocatedErrors) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a[0] = 1 / (x - 1)", "division by zero"},  {"a[0] = (-2147483647 - x) % -x", "int32 overflow"},
      {"a[0] = 2147483647 + x", "int32 overflow"}, {"a[0] = x << 31", "int32 overflow"},
      {"a[0] = 1 >> (x + 31)", "shift count"},     {"a[0] = int32(float32(x) * 2147483648.0f)", "outside the range"},
      {"a[x * 4] = 1", "out of bounds"},           {"a[0] = a[-x]", "out of bounds"},
      {"a[0] = local[x]", "before it is written"}, {"assume (a[0] > 100)", "assumption"},
      {"int32 negative[-x]", "negative extent"},
  };
  for (const auto& [statement, cause] : cases) {
    SCOPED_TRACE(statement);
    const Kernel kernel =
        kernel_from(context_, "function f (int32 a[4], int32 x) {\nint32 local[2]\n" + statement + "\n}");
    std::vector<Argument> arguments = bind_arguments(kernel, {"x=1"}).arguments;
    try {
      execute(kernel, arguments);
      ADD_FAILURE() << "no error";
    } catch (const UndefinedBehavior& error) {
      EXPECT_THAT(error.cause(), HasSubstr(cause));
      EXPECT_EQ(error.location().line, 3);
    }
  }
}

}  // namespace
}  // namespace tc::testing
