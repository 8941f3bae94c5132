// Whole GPU kernels at each level, against the interpreter and against plain serial versions. With TC_ON_GPU they run
// on a GPU, and otherwise as fibers on the host.

#include <fmt/core.h>

#include <algorithm>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/cuda/nvrtc.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/codegen/run/execute.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/rules/builtin.h>
#include <tc/tests/codegen/cuda_host/module.h>
#include <tc/tests/codegen/support.h>

#ifdef TC_ON_GPU
#define KERNELS KernelsOnGpu
#else
#define KERNELS KernelsOnHost
#endif

namespace tc::testing {
namespace {

#ifdef TC_ON_GPU
constexpr bool kOnGpu = true;
#else
constexpr bool kOnGpu = false;
#endif

constexpr int kHighestLevel = 2;

using Arguments = std::vector<Argument>;
using Sizes = std::vector<std::string>;

std::filesystem::path shared_folder() {
  const char* chosen = std::getenv("TC_SHARED");
  return chosen != nullptr ? chosen : TC_SOURCE_DIR "/../shared";
}

/// Gathers kernels with their inputs and right results, so that all are compiled at once.
class KERNELS : public ::testing::Test {
 protected:
  struct Run {
    std::string label;
    Arguments inputs;
    Arguments expected;
  };

  void SetUp() override {
    if (kOnGpu && !has_gpu()) GTEST_SKIP() << "there is no GPU";
  }

  /// The interpreter gives the right results. `serial`, if any, has the same parameters and must agree with it.
  void add(const std::string& text, const std::vector<Sizes>& all_sizes, double tolerance,
           const std::string& serial = "") {
    const Program program = parse_program(context_, {"test.ir", text});
    const Kernel kernel = make_kernels(context_, program).kernels.at(0);
    Subject subject{.tolerance = tolerance};
    for (const Sizes& sizes : all_sizes) {
      Run run{::testing::PrintToString(sizes), bind_arguments(kernel, sizes).arguments};
      run.expected = run.inputs;
      interpret(kernel, run.expected);
      EXPECT_NE(compare_results(kernel, run.expected, run.inputs, 0), std::nullopt) << kernel.name << " does nothing";
      subject.runs.push_back(run);
      if (serial.empty()) continue;
      run.label += " against the serial version";
      run.expected = run.inputs;
      interpret(kernel_from(context_, serial), run.expected);
      subject.runs.push_back(std::move(run));
    }
    for (int level = 0; level <= kHighestLevel; ++level) subject.levels.push_back(optimized(program, kernel, level));
    subjects_.push_back(std::move(subject));
  }

  /// Every level runs in its 64-bit entry, and the highest in its 32-bit one too.
  void expect_agreement() {
    for (const bool narrow : {false, true}) {
      std::vector<Kernel> kernels;
      std::vector<const Subject*> owners;
      for (const Subject& subject : subjects_) {
        for (std::size_t level = narrow ? kHighestLevel : 0; level < subject.levels.size(); ++level) {
          kernels.push_back(subject.levels[level]);
          kernels.back().name += fmt::format("_{}_O{}", kernels.size(), level);
          owners.push_back(&subject);
        }
      }
      check(kernels, owners, narrow);
    }
  }

  /// Each kernel's 32-bit entry must serve when all its sizes grow alike until a buffer has 2^28 elements.
  void expect_narrow_at_real_sizes() {
    for (const Subject& subject : subjects_) {
      const Kernel& kernel = subject.levels.back();
      const std::optional<NarrowKernel> narrowed = tc::narrow(context_, kernel);
      if (!narrowed || !narrowed->condition) continue;
      Valuation sizes = check_arguments(kernel, subject.runs.front().inputs);
      for (auto size = sizes.begin(); most_elements(kernel, sizes) < 1 << 28;) {
        EXPECT_TRUE(cuda::serves(*narrowed, sizes))
            << kernel.name << " at " << most_elements(kernel, sizes) << " elements";
        size->second.bits += (size->second.bits / 4) + 1;
        if (++size == sizes.end()) size = sizes.begin();
      }
    }
  }

 private:
  struct Subject {
    double tolerance = 0;
    std::vector<Kernel> levels;
    std::vector<Run> runs;
  };

  static std::int64_t most_elements(const Kernel& kernel, const Valuation& sizes) {
    std::int64_t most = 0;
    for (const KernelParameter& parameter : kernel.parameters) {
      if (!parameter.shape) continue;
      std::int64_t count = 1;
      for (const std::int64_t extent : shape_of(parameter, sizes)) count *= extent;
      most = std::max(most, count);
    }
    return most;
  }

  Kernel optimized(const Program& program, const Kernel& before, int level) {
    if (level == 0) return before;
    return make_kernel_like(context_, optimizer_.optimize(context_, program, {.level = level}), before);
  }

  static void check(const std::vector<Kernel>& kernels, const std::vector<const Subject*>& owners, bool narrow) {
    const CudaOptions options{.narrow = narrow};
    const std::optional<HostModule> module = kOnGpu ? std::nullopt : std::optional(HostModule(kernels, options));
    const std::string source = emit_cuda(kernels, options);
    if (narrow && has_nvrtc()) {
      EXPECT_NO_THROW(compile_to_ptx(source, options));
    }
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      const std::string narrow_entry = kernels[i].name + "_32";
      const std::string fast_entry = kernels[i].name + "_fast";
      const auto has = [&](const std::string& entry) { return source.find(entry + '(') != std::string::npos; };
      const std::string best = has(fast_entry) ? fast_entry : has(narrow_entry) ? narrow_entry : kernels[i].name;
      for (const Run& run : owners[i]->runs) {
        SCOPED_TRACE(kernels[i].name + (narrow ? ", narrowed, " : ", ") + run.label);
        Arguments results = run.inputs;
        if (module) {
          EXPECT_EQ(module->run(i, results).entry, best);
        } else {
          execute(kernels[i], results, {.device = Device::Cuda, .narrow = narrow});
        }
        EXPECT_EQ(compare_results(kernels[i], run.expected, results, owners[i]->tolerance), std::nullopt);
      }
    }
  }

  Context context_;
  Optimizer optimizer_{builtin_rules()};
  std::vector<Subject> subjects_;
};

std::string example(const std::string& name) { return read_file(TC_SOURCE_DIR "/examples/gpu/" + name + ".ir"); }

TEST_F(KERNELS, Examples) {
  add(example("tiled_matmul"), {{"S0=1", "S1=1", "S2=1"}, {"S0=17", "S1=37", "S2=5"}, {"S0=16", "S1=32", "S2=33"}}, 0,
      R"(
function matmul (float32 a[S0, S1], float32 b[S1, S2], float32 out[S0, S2], int64 S0, int64 S1, int64 S2) {
  for (i, 0ll, S0) {
    for (j, 0ll, S2) {
      out[i, j] = 0.0f
      for (k, 0ll, S1) {
        out[i, j] = out[i, j] + a[i, k] * b[k, j]
      }
    }
  }
})");
  const std::vector<Sizes> rows = {{"S0=1", "S1=1"}, {"S0=7", "S1=31"}, {"S0=2", "S1=211"}};
  add(example("layer_norm"), rows, kInexactTolerance, R"(
function norm (float32 x[S0, S1], float32 scale[S1], float32 bias[S1], float32 out[S0, S1], int64 S0, int64 S1) {
  for (i, 0ll, S0) {
    float32 sums[2]
    sums[0] = 0.0f
    sums[1] = 0.0f
    for (j, 0ll, S1) {
      sums[0] = sums[0] + x[i, j]
    }
    float32 mean = sums[0] / float32(S1)
    for (j, 0ll, S1) {
      sums[1] = sums[1] + (x[i, j] - mean) * (x[i, j] - mean)
    }
    for (j, 0ll, S1) {
      out[i, j] = (x[i, j] - mean) / sqrt(sums[1] / float32(S1) + 0.00001f) * scale[j] + bias[j]
    }
  }
})");
  add(example("softmax"), rows, kInexactTolerance, R"(
function softmax (float32 x[S0, S1], float32 out[S0, S1], int64 S0, int64 S1) {
  for (i, 0ll, S0) {
    float32 sum[1]
    sum[0] = 0.0f
    for (j, 0ll, S1) {
      sum[0] = sum[0] + exp(x[i, j])
    }
    for (j, 0ll, S1) {
      out[i, j] = exp(x[i, j]) / sum[0]
    }
  }
})");
  expect_agreement();
  expect_narrow_at_real_sizes();
}

TEST_F(KERNELS, ReductionsInBlocksOfAnyShape) {
  std::vector<Sizes> shapes;
  for (const auto [x, y, z] : std::vector<std::array<int, 3>>{
           {1, 1, 1}, {5, 1, 1}, {32, 2, 1}, {33, 1, 1}, {1, 40, 1}, {50, 3, 1}, {7, 5, 3}, {97, 2, 2}, {1024, 1, 1}}) {
    shapes.push_back({fmt::format("X={}", x), fmt::format("Y={}", y), fmt::format("Z={}", z)});
  }
  // All are exact in any order. The integer sums and products wrap.
  add(R"(
function reduce (int32 a[2, Z, Y, X], float32 f[2, Z, Y, X], int32 flat[150], float64 out[2, Z, Y, X, 14], int64 X, int64 Y, int64 Z) {
  thread_bind[blockIdx.x] for (b, 0ll, 2ll) {
    thread_bind[threadIdx.z] for (z, 0ll, Z) {
      thread_bind[threadIdx.y] for (y, 0ll, Y) {
        thread_bind[threadIdx.x] for (x, 0ll, X) {
          int32 v = a[b, z, y, x]
          float32 w = f[b, z, y, x]
          out[b, z, y, x, 0] = float64(cinn_block_reduce_sum_int32_internal(v * 300000000 + int32(x)))
          out[b, z, y, x, 1] = float64(cinn_block_reduce_prod_int64_internal(int64(v) * 2ll + 1ll))
          out[b, z, y, x, 2] = float64(cinn_block_reduce_max_fp16_internal(float16(w - 2.0f)))
          out[b, z, y, x, 3] = float64(cinn_block_reduce_min_bf16_internal(bfloat16(w + 2.0f)))
          out[b, z, y, x, 4] = cinn_block_reduce_sum_fp64_internal(float64(v))
          out[b, z, y, x, 5] = float64(cinn_block_reduce_all_internal(w < 0.9f))
          out[b, z, y, x, 6] = float64(cinn_block_reduce_any_internal(w > 0.9f))
          out[b, z, y, x, 7] = float64(cinn_discrete_reduce_sum_int32_internal_shm(v, _Buffer_<cinn_buffer_t*: 32>(shm32__int32_reduce)))
          out[b, z, y, x, 8] = float64(cinn_discrete_reduce_max_fp32_internal_shm(w, _Buffer_<cinn_buffer_t*: 32>(shm32__fp32_reduce)))
          out[b, z, y, x, 9] = float64(cinn_warp_reduce_sum_int32(flat, b * 7ll, 101))
          out[b, z, y, x, 10] = float64(cinn_block_reduce_sum_int32(flat, b + 1ll, 140))
          out[b, z, y, x, 11] = float64(cinn_warp_reduce_min_int32(flat, b, 3))
          out[b, z, y, x, 12] = float64(cinn_block_reduce_sum_int8_internal(int8(v * 50)))
          out[b, z, y, x, 13] = float64(cinn_block_reduce_sum_int32(v, _Buffer_<cinn_buffer_t*: 32>(shm32__int32_reduce), true))
        }
      }
    }
  }
})",
      shapes, 0);
  expect_agreement();
}

TEST_F(KERNELS, SiblingLoopsOfSymbolicExtents) {
  add(R"(
function siblings (float16 x[3, S0], bfloat16 out[3, S1], int64 S0, int64 S1) {
  assume (S0 >= 1ll and S0 <= 64ll)
  thread_bind[blockIdx.x] for (b, 0, 3) {
    shared float16 tile[64]
    thread_bind[threadIdx.x] for (t, 0ll, S0) {
      tile[t] = x[b, t] * x[b, t] + x[b, 0]
    }
    __syncthreads()
    thread_bind[threadIdx.x] for (t, 0ll, S1) {
      out[b, t] = bfloat16(tile[(t + 3ll) % S0]) * bfloat16(x[b, 0])
    }
  }
})",
      {{"S0=1", "S1=1"}, {"S0=37", "S1=5"}, {"S0=5", "S1=67"}}, 0);
  expect_agreement();
}

TEST_F(KERNELS, CinnDumps) {
  const std::filesystem::path folder = shared_folder() / "corpus/cinn-dumps";
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "there is no corpus";
  add(read_file(folder / "block_reduce_shm.ir"), {{}}, kInexactTolerance, R"(
function sum (float32 B[64], float32 A[64, 128]) {
  for (i, 0, 64) {
    B[i] = 0.0f
    for (j, 0, 128) {
      B[i] = B[i] + A[i, j]
    }
  }
})");
  add(read_file(folder / "reduce_max_after_schedule.ir"), {{}}, 0, R"(
function top (float32 var_0[64, 128], float32 var[64, 1]) {
  for (i, 0, 64) {
    var[i, 0] = var_0[i, 0]
    for (j, 1, 128) {
      var[i, 0] = max(var[i, 0], var_0[i, j])
    }
  }
})");
  add(read_file(folder / "softmax_device_module.ir"), {{}}, kInexactTolerance, R"(
function softmax (float32 var_0[64, 128], float32 var_6[64, 128]) {
  for (i, 0, 64) {
    float32 sum[1]
    sum[0] = 0.0f
    for (j, 0, 128) {
      sum[0] = sum[0] + exp(var_0[i, j])
    }
    for (j, 0, 128) {
      var_6[i, j] = exp(var_0[i, j]) / sum[0]
    }
  }
})");
  expect_agreement();
}

/// Every size as 1, and as small primes.
std::vector<Sizes> odd_sizes(const std::string& text) {
  constexpr std::array kPrimes = {3, 7, 5, 11};
  std::vector<Sizes> both(2);
  for (std::size_t i = 0; i < kPrimes.size() && text.find(fmt::format("int64 S{}", i)) != std::string::npos; ++i) {
    both[0].push_back(fmt::format("S{}=1", i));
    both[1].push_back(fmt::format("S{}={}", i, kPrimes[i]));
  }
  both.resize(both[0].empty() ? 1 : 2);
  return both;
}

TEST_F(KERNELS, ModelKernels) {
  const std::filesystem::path folder = shared_folder() / "kernels/gpu";
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "there is no corpus";
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string text = read_file(file);
    Context context;
    add(text, odd_sizes(text), tolerance_for(kernel_from(context, text)));
  }
  expect_agreement();
  expect_narrow_at_real_sizes();
}

}  // namespace
}  // namespace tc::testing
