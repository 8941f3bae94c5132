// What the CPU back end does about old processors and long functions.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include <tc/codegen/llvm/cpu.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/codegen/run/execute.h>
#include <tc/ir/eval/floats.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/tests/codegen/edge_kernels.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

class CpuCode : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_llvm()) GTEST_SKIP() << "this build has no LLVM back end";
  }

  static void expect_interpreters_results(const Kernel& kernel, std::vector<Argument> arguments,
                                          const ExecuteOptions& options = {}) {
    std::vector<Argument> expected = arguments;
    interpret(kernel, expected);
    execute(kernel, arguments, options);
    EXPECT_EQ(compare_results(kernel, expected, arguments, 0), std::nullopt);
  }

  Context context_;
};

#ifdef __x86_64__
constexpr const char* kHalfScalars = R"(
function scalars (float16 a, bfloat16 b, float32 out[4], int32 n) {
  out[0] = float32(abs(a))
  out[1] = float32(abs(b))
  out[2] = float32(select(n > 0, a, -a))
  out[3] = float32(a * a + float16(b))
})";

TEST_F(CpuCode, AnObjectWith16BitFloatsNeedsOnlyTheCLibrary) {
  const Scratch scratch;
  const EdgeKernel half(Type::Float16, true);
  EdgeKernel brain(Type::BFloat16, true);
  brain.kernel.name = "brain";
  for (const char* cpu : {"x86-64", "x86-64-v3"}) {
    const std::string object = scratch.write(
        "k.o",
        emit_cpu({half.kernel, brain.kernel, kernel_from(context_, kHalfScalars)}, CpuFormat::Object, {.cpu = cpu}));
    EXPECT_TRUE(compile_cxx("-shared -nostdlib -Wl,--no-undefined " + object + " -lm -lc -o " + scratch / "k.so"))
        << cpu;
  }
}

TEST_F(CpuCode, Float16IsRightWithoutItsInstructions) {
  const ExecuteOptions old{.cpu = "x86-64"};
  const EdgeKernel edges(Type::Float16, true);
  expect_interpreters_results(edges.kernel, edges.arguments, old);
  const Kernel scalars = kernel_from(context_, kHalfScalars);
  expect_interpreters_results(scalars, bind_arguments(scalars, {"a=-0.1", "b=-3", "n=0"}).arguments, old);

  // Every float16, and the floats at and around the tie that follows it.
  constexpr int kCount = 1 << 16;
  const Kernel convert = kernel_from(context_, R"(
function f (float16 all[65536], float32 ties[65536, 3], float32 wide[65536], float16 rounded[65536, 3]) {
  for (i, 0, 65536) {
    wide[i] = float32(all[i])
    for (j, 0, 3) {
      rounded[i, j] = float16(ties[i, j])
    }
  }
})");
  Array all(Type::Float16, {kCount});
  Array ties(Type::Float32, {kCount, 3});
  for (int bits = 0; bits < kCount; ++bits) {
    const double number = decode_half(Type::Float16, bits);
    all.set(bits, Value::real(Type::Float16, number));
    const auto tie = static_cast<float>((number + decode_half(Type::Float16, bits + 1)) / 2);
    int place = 3 * bits;
    for (const float near : {std::nextafter(tie, 0.0F), tie, std::nextafter(tie, 2 * tie)}) {
      ties.set(place++, Value::real(Type::Float32, near));
    }
  }
  expect_interpreters_results(convert, {all, ties, Array(Type::Float32, {kCount}), Array(Type::Float16, {kCount, 3})},
                              old);
}
#endif

/// The most branches that any function in LLVM's text has.
std::size_t most_branches(const std::string& text) {
  std::size_t most = 0;
  std::size_t count = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("define ")) count = 0;
    if (line.starts_with("  br i1 ")) most = std::max(most, ++count);
  }
  return most;
}

TEST_F(CpuCode, AFunctionWithVeryManyBranchesIsOptimizedInPieces) {
  constexpr int kCount = 300;
  std::string chain;
  std::string sum = "0";
  std::string statements = "int32 v0 = x[i]\nint32 last[1]\n";
  for (int k = 0; k < kCount; ++k) {
    chain += fmt::format("select(x[i] * 60 < {0}, x[i] + {0} / x[i], ", k);
    sum += fmt::format(" + select(i < {0}, {0} / x[i], i)", k);
    statements += fmt::format(
        "int32 v{1} = v{0} + i\nif (v{1} > {0}) {{\nlast[0] = v{1} / x[i]\ny[i] = y[i] + last[0]\n}}\n", k, k + 1);
  }
  for (const std::string& body : {"y[i] = " + chain + "-1" + std::string(kCount, ')'), "y[i] = " + sum, statements}) {
    for (const char* kind : {"serial", "parallel"}) {
      const Kernel kernel = kernel_from(
          context_,
          fmt::format("function f (int32 x[n], int32 y[n], int32 n) {{\n{} for (i, 0, n) {{\n{}\n}}\n}}", kind, body));
      const std::string text = emit_cpu({kernel}, CpuFormat::LlvmIr);
      EXPECT_LT(most_branches(text), kCount / 4U);
      EXPECT_THAT(text, ::testing::Not(::testing::HasSubstr("optnone")));
      expect_interpreters_results(kernel, bind_arguments(kernel, {"n=40"}).arguments);
    }
  }
}

TEST_F(CpuCode, ThousandsOfBuffersAndLoopsRun) {
  std::string buffers;
  std::string loops;
  for (int k = 1; k < 4000; ++k) {
    buffers += fmt::format("int32 b{}[n], ", k);
    loops += fmt::format("for (i, 0ll, n) {{\nb{}[i] = b{}[i] + 1\n}}\n", k, k - 1);
  }
  const Kernel kernel = kernel_from(context_, "function f (int32 b0[n], " + buffers + "int64 n) {\n" + loops + "}");
  expect_interpreters_results(kernel, bind_arguments(kernel, {"n=2"}).arguments);
}

}  // namespace
}  // namespace tc::testing
