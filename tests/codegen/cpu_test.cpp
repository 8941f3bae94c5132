#include <cstdlib>

#include <tc/codegen/c_header.h>
#include <tc/codegen/llvm/cpu.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/codegen/run/execute.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

void run_on_cpu(const Kernel& kernel, std::span<Argument> arguments) { execute(kernel, arguments); }

INSTANTIATE_TEST_SUITE_P(Cpu, Agreement, ::testing::Values(Runner{"jit", has_llvm, run_on_cpu, true}));

class Cpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_llvm()) GTEST_SKIP() << "this build has no LLVM back end";
  }

  std::string emit(const std::string& text, CpuFormat format = CpuFormat::LlvmIr, const CpuOptions& options = {}) {
    return emit_cpu({kernel_from(context_, text)}, format, options);
  }

  void expect_interpreters_results(const std::string& text, const std::vector<std::string>& assignments = {},
                                   const ExecuteOptions& options = {}) {
    const Kernel kernel = kernel_from(context_, text);
    std::vector<Argument> expected = bind_arguments(kernel, assignments).arguments;
    std::vector<Argument> actual = expected;
    interpret(kernel, expected);
    execute(kernel, actual, options);
    EXPECT_EQ(compare_results(kernel, expected, actual, 0), std::nullopt) << text;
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
  EXPECT_THAT(emit("for (i, 0, 4) {\nB[i] = A[i]\n}", CpuFormat::LlvmIr, {.no_alias = true}), HasSubstr("ptr noalias"));
  EXPECT_THAT(emit("function f (float32 a[1], _B) {\na[0] = B[0]\n}"), Not(HasSubstr("ptr noalias")));
  EXPECT_THAT(emit("parallel for (i, 0, 64) {\nB[i] = A[i] + 1.0f\n}"), Not(HasSubstr("noalias")));
  EXPECT_THAT(emit("function f (int32 a[1], int32 x) {\na[0] = a[0] + x\n}"), HasSubstr("add nsw"));
  EXPECT_THAT(emit("function f (int16 a[1], int16 x) {\na[0] = a[0] + x\n}"), Not(HasSubstr("nsw")));
}

constexpr const char* kParallel = R"(
function rows (float16 scale, float32 x[S0, S1], float32 out[S0, S1], int64 S0, int64 S1) {
  float32 bias[2]
  bias[1] = 0.5f
  int64 last = S1 - 1ll
  parallel for (i, 0ll, S0) {
    float32 row[S1]
    parallel for (j, 0ll, S1) {
      row[j] = x[i, j] * scale + bias[1]
    }
    for (j, 0ll, S1) {
      out[i, j] = out[i, j] + row[last - j]
    }
  }
})";

TEST_F(Cpu, ParallelLoopsRunEachTripOnce) {
  for (const char* rows : {"S0=0", "S0=1", "S0=2", "S0=101"}) expect_interpreters_results(kParallel, {rows, "S1=13"});
  for (const std::string head :
       {"for (i, -3, 4)", "for (i, 5, 2)", "for (i, (int8_t)-100, (int8_t)100)", "for (i, (uint8_t)100, (uint8_t)255)",
        "poly_for (i, 90, i > -7, -3)", "poly_for (i, 0, i < n[0], 1)", "for (i, 0, n[0])"}) {
    expect_interpreters_results("function f (int32 a[400], int32 n[1]) {\nparallel " + head +
                                " {\na[int32(i) + 100] = a[int32(i) + 100] + 1\n}\n}");
  }
}

TEST_F(Cpu, OnlyParallelLoopsNeedOpenMp) {
  EXPECT_THAT(emit(kParallel), HasSubstr("call void @GOMP_parallel("));
  EXPECT_THAT(emit(kAxpy), Not(HasSubstr("GOMP")));
  EXPECT_THAT(emit_c_header({kernel_from(context_, kParallel)}), HasSubstr("-fopenmp"));
  EXPECT_THAT(emit_c_header({kernel_from(context_, kAxpy)}), Not(HasSubstr("-fopenmp")));
}

TEST_F(Cpu, AnObjectSharesAParallelLoopAmongTheRuntimesThreads) {
  const Scratch scratch;
  const std::string object = scratch.write("kernel.o", emit(R"(
function spread (float32 x[10], float32 out[10]) {
  parallel for (i, 0, 10) {
    out[i] = remainder(x[i], 3.0f)
  }
})",
                                                            CpuFormat::Object));
  // In place of the C library's, this function tells which thread called it.
  const std::string caller = scratch.write("main.cpp", R"(
extern "C" {
void spread(const float*, float*);
void omp_set_num_threads(int);
int omp_get_thread_num();
float remainderf(float, float) { return omp_get_thread_num(); }
}
int main() {
  const float x[10] = {}, wanted[10] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 2};
  float out[10];
  omp_set_num_threads(3);
  spread(x, out);
  return __builtin_memcmp(out, wanted, sizeof out) != 0;
})");
  ASSERT_TRUE(compile_cxx("-fopenmp " + caller + ' ' + object + " -o " + scratch / "main"));
  // NOLINTNEXTLINE(bugprone-command-processor): the test itself makes the command.
  EXPECT_EQ(std::system((scratch / "main").c_str()), 0);
}

TEST_F(Cpu, AFaultInAParallelLoopIsReported) {
  const Kernel kernel = kernel_from(context_, "function f (int32 a[8]) {\nparallel for (i, 0, 9) {\na[i] = i\n}\n}");
  std::vector<Argument> arguments = bind_arguments(kernel, {}).arguments;
  EXPECT_THAT([&] { execute(kernel, arguments); }, throws_error("out of bounds"));
}

std::string loop_over_floats(const std::string& head, const std::string& body) {
  return "function f (float32 x[1000], float32 y[1001]) {\n" + head + " {\n" + body + "\n}\n}";
}

TEST_F(Cpu, FollowsVectorizeAndUnroll) {
  const std::string twice = "y[i] = x[i] * 3.0f";
  EXPECT_THAT(emit(loop_over_floats("vectorize[2] for (i, 0, 1000)", twice)), HasSubstr("fmul <2 x float>"));
  EXPECT_THAT(emit(loop_over_floats("vectorize[32] for (i, 0, 1000)", twice)), HasSubstr("fmul <32 x float>"));
  const std::string chain = "y[0] = tanh(y[0] + x[i])";
  EXPECT_THAT(emit(loop_over_floats("serial for (i, 0, 300)", chain)), HasSubstr("br i1"));
  EXPECT_THAT(emit(loop_over_floats("unroll for (i, 0, 300)", chain)), Not(HasSubstr("br i1")));
}

TEST_F(Cpu, FollowsVectorizeWhereNoFloatFeedsItself) {
  for (const char* body : {"y[i] = y[i] + x[i]", "y[i] = x[i] + x[i + 1]"}) {
    EXPECT_THAT(emit(loop_over_floats("vectorize[2] for (i, 0, 998)", body)), HasSubstr("fadd <2 x float>")) << body;
  }
}

TEST_F(Cpu, AHintNeitherReordersNorWarns) {
  ::testing::internal::CaptureStderr();
  for (const char* body :
       {"y[0] = y[0] + x[i]", "y[0] = y[0] * (x[i] * 0.01f + 1.0f)", "if (x[i] > 0.0f) {\ny[0] = y[0] + x[i]\n}",
        "y[i + 1] = y[i] + 0.1f", "y[i + 1] = y[i] * x[i] + 1.0f"}) {
    for (const std::string kind : {"vectorize[8]", "vectorize[3]", "unroll"}) {
      expect_interpreters_results(loop_over_floats(kind + " for (i, 0, 1000)", body));
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(Cpu, CompilesForANamedCpu) {
  EXPECT_THAT([&] { emit(kAxpy, CpuFormat::Object, {.cpu = "z80"}); }, throws_error("no CPU named 'z80'"));
#ifdef __x86_64__
  EXPECT_THAT(emit(kAxpy, CpuFormat::Assembly, {.cpu = "x86-64"}), Not(HasSubstr("ymm")));
  EXPECT_THAT(emit(kAxpy, CpuFormat::Assembly, {.cpu = "haswell"}), HasSubstr("ymm"));
  EXPECT_THAT([&] { emit(kAxpy, CpuFormat::Object, {.cpu = "haswel"}); }, throws_error("did you mean 'haswell'"));
  EXPECT_THAT([&] { emit(kAxpy, CpuFormat::Object, {.cpu = "i386"}); }, throws_error("not a 64-bit CPU"));
  expect_interpreters_results(kParallel, {}, {.cpu = "x86-64"});
  if (!__builtin_cpu_supports("xop")) {
    EXPECT_THAT([&] { expect_interpreters_results(kAxpy, {}, {.cpu = "bdver2"}); }, throws_error("xop"));
  }
#endif
}

TEST_F(Cpu, LeavesCooperatingThreadsToTheInterpreter) {
  const Kernel kernel = kernel_from(context_, R"(
function f (float32 x[4], float32 out[4]) {
  thread_bind[threadIdx.x] for (t, 0, 4) {
    out[t] = cinn_block_reduce_sum_fp32_internal(x[t])
  }
})");
  EXPECT_EQ(device_for(kernel, Device::Cpu), Device::Interpreter);
  EXPECT_EQ(tolerance_for(kernel), kInexactTolerance);
  EXPECT_THAT([&] { emit_cpu({kernel}, CpuFormat::Object); }, throws_error("perfect nest"));
  expect_interpreters_results("function f (int32 a[1]) {\n__syncthreads()\na[0] = 1\n}");
}

TEST_F(Cpu, AvoidsNamesThatItsCodeCalls) {
  EXPECT_THAT(emit("function expf (float32 a[1]) {\na[0] = exp(a[0])\n}"), HasSubstr("void @expf_("));
  EXPECT_THAT(emit("function memset (float32 a[1]) {\na[0] = 0.0f\n}"), HasSubstr("void @memset_("));
  EXPECT_THAT(emit("function GOMP_parallel (float32 a[1]) {\na[0] = 0.0f\n}"), HasSubstr("void @GOMP_parallel_("));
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
