#include <tc/codegen/c_names.h>
#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/cuda/nvrtc.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/execute.h>
#include <tc/tests/codegen/cuda_host/module.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// Compiles the kernel's CUDA for the host and runs it. NVRTC, if it is there, must accept the same source.
void run_on_host(const Kernel& kernel, std::span<Argument> arguments) {
  const std::string source = emit_cuda({kernel});
  if (has_nvrtc()) {
    EXPECT_THAT(compile_to_ptx(source, {}), HasSubstr(".entry " + function_names({kernel}, Platform::Cuda).front()));
  }
  HostModule({kernel}, {}).run(0, arguments);
}

INSTANTIATE_TEST_SUITE_P(Cuda, Agreement, ::testing::Values(Runner{"on_host", [] { return true; }, run_on_host, true}));

constexpr const char* kScale = R"(
function scale (float32 x[S0, 128], float32 out[S0, 128], int64 S0) {
  thread_bind[blockIdx.x] for (blockIdx.x, 0ll, S0) {
    thread_bind[threadIdx.x] for (t, 0, 128) {
      out[blockIdx.x, t] = x[blockIdx.x, t] * 3.0f + 1.0f
    }
  }
})";

TEST(Cuda, SourceIsReadable) {
  Context context;
  EXPECT_THAT(emit_cuda({kernel_from(context, kScale)}, {.narrow = true}), ::testing::EndsWith(R"(
// Launch with grid (S0, 1, 1) and block (128, 1, 1).
extern "C" __global__ void __launch_bounds__(128) scale(const float* __restrict__ x, float* __restrict__ out, long long S0) {
  if ((long long)blockIdx.x < S0) {
    const long long blockIdx_x = (long long)blockIdx.x;
    {
      const int t = (int)threadIdx.x;
      out[blockIdx_x * 128ll + (long long)t] = __fadd_rn(x[blockIdx_x * 128ll + (long long)t] * 3.0f, 1.0f);
    }
  }
}

// The same in 32-bit arithmetic, only for sizes that pass the test in launch_scale.
extern "C" __global__ void __launch_bounds__(128) scale_32(const float* __restrict__ x, float* __restrict__ out, long long S0) {
  const int S0_32 = (int)S0;
  if ((int)blockIdx.x < S0_32) {
    const int blockIdx_x = (int)blockIdx.x;
    {
      const int t = (int)threadIdx.x;
      out[blockIdx_x * 128 + t] = __fadd_rn(x[blockIdx_x * 128 + t] * 3.0f, 1.0f);
    }
  }
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_scale(const float* x, float* out, long long S0, cudaStream_t stream) {
  void (*entry)(const float*, float*, long long) = ::scale;
  if (S0 >= 1ll && S0 <= 2147483647ll && S0 * 128ll <= 2147483647ll) {
    entry = ::scale_32;
  }
  return tc::launch(entry, {S0, 1, 1}, {128, 1, 1}, stream, x, out, S0);
}
#endif
)"));
}

/// Null pointers for the buffers, and then these int64 values.
std::vector<Argument> sizes_after(std::size_t buffers, const std::vector<std::int64_t>& sizes) {
  std::vector<Argument> arguments(buffers, Value{});
  for (const std::int64_t size : sizes) arguments.emplace_back(Value::integer(Type::Int64, size));
  return arguments;
}

TEST(Cuda, LauncherPicksTheEntryAndChecksTheLaunch) {
  constexpr int kInvalidValue = 1;
  constexpr int kInvalidConfiguration = 9;
  Context context;
  const Kernel scale = kernel_from(context, kScale);
  const Kernel cube = kernel_from(context, R"(
function cube (int32 out[1], int64 stream, int64 entry, int64 cube) {
  thread_bind[blockIdx.y] for (b, 0ll, stream / cube) {
    thread_bind[threadIdx.x] for (t, 0ll, entry) {
      thread_bind[threadIdx.z] for (u, 0ll, cube) {
        out[0] = 1
      }
    }
  }
})");
  const Kernel siblings = kernel_from(context, R"(
function scale_32 (int32 out[2], int64 n) {
  thread_bind[threadIdx.x] for (t, 0ll, n) {
    out[0] = 1
  }
  thread_bind[threadIdx.y] for (t, 0, 1) {
    out[1] = 1
  }
})");
  const HostModule module({scale, cube, siblings}, {.narrow = true});
  const auto launch = [&](std::size_t number, const std::vector<std::int64_t>& sizes) {
    std::vector<Argument> arguments = sizes_after(number == 0 ? 2 : 1, sizes);
    return module.dry_run(number, arguments);
  };
  using ::testing::ElementsAre;
  using ::testing::FieldsAre;
  const auto launches_nothing = [](int status) { return FieldsAre(status, "", ::testing::_); };

  constexpr std::int64_t kLastNarrow = (1 << 24) - 1;
  EXPECT_THAT(launch(0, {kLastNarrow}), FieldsAre(0, "scale_32_1", ElementsAre(kLastNarrow, 1, 1, 128, 1, 1)));
  EXPECT_EQ(launch(0, {kLastNarrow + 1}).entry, "scale");
  for (const std::int64_t size : {kLastNarrow, kLastNarrow + 1}) {
    EXPECT_EQ(cuda::call_for(scale, {{"S0", Value::integer(Type::Int64, size)}}, {.narrow = true}).entry,
              size == kLastNarrow ? "scale_32" : "scale");
  }
  EXPECT_EQ(launch(0, {2147483647}).entry, "scale");
  EXPECT_THAT(launch(0, {2147483648}), launches_nothing(kInvalidConfiguration));
  EXPECT_THAT(launch(0, {(std::int64_t{1} << 62) + 1}), launches_nothing(kInvalidConfiguration));
  EXPECT_THAT(launch(0, {0}), launches_nothing(0));
  EXPECT_THAT(launch(0, {-1}), launches_nothing(0));

  EXPECT_THAT(launch(1, {131070, 512, 2}).sizes, ElementsAre(1, 65535, 1, 512, 1, 2));
  EXPECT_THAT(launch(1, {131072, 512, 2}), launches_nothing(kInvalidConfiguration));
  EXPECT_THAT(launch(1, {2, 513, 2}), launches_nothing(kInvalidConfiguration));
  EXPECT_THAT(launch(1, {65, 1, 65}), launches_nothing(kInvalidConfiguration));
  EXPECT_THAT(launch(1, {1, 1, 0}), launches_nothing(kInvalidValue));
  // The second loop has work to do when the first has none.
  EXPECT_THAT(launch(2, {0}).sizes, ElementsAre(1, 1, 1, 1, 1, 1));
}

TEST(Cuda, TheHostNoticesMissingAndDivergentBarriers) {
  const auto reverse = [](Context& context, const std::string& name, const std::string& between) {
    return kernel_from(context, "function " + name + R"( (int32 out[8]) {
  shared int32 tile[8]
  thread_bind[threadIdx.x] for (t, 0, 8) {
    tile[t] = t + 1
    )" + between + R"(
    out[t] = tile[7 - t]
  }
})");
  };
  Context context;
  const HostModule module({reverse(context, "right", "__syncthreads()"), reverse(context, "missing", ""),
                           reverse(context, "divergent", "if (tile[t] < 4) {\n__syncthreads()\n}")},
                          {});
  const auto first_element = [&](std::size_t number) {
    std::vector<Argument> arguments = {Array(Type::Int32, {8})};
    module.run(number, arguments);
    return std::get<Array>(arguments[0]).get(0).as_int();
  };
  EXPECT_EQ(first_element(0), 8);
  EXPECT_NE(first_element(1), 8);
  EXPECT_THAT([&] { first_element(2); }, throws_error("never reach"));
}

TEST(Cuda, NoWrittenBufferIsRestrictedAcrossABarrier) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function f (int32 x[8], int32 both[8], int32 out[8]) {
  thread_bind[threadIdx.x] for (t, 0, 8) {
    both[t] = x[t]
    __syncthreads()
    out[t] = both[7 - t]
  }
})");
  EXPECT_THAT(emit_cuda({kernel}), HasSubstr("f(const int* __restrict__ x, int* both, int* out)"));
}

TEST(Cuda, VeryDeepExpressionsTakeALineALevel) {
  Context context;
  EXPECT_LT(std::ranges::count(emit_cuda({deep_kernel(context, 50000)}), '\n'), 50100);
}

TEST(Cuda, ContractsOnlyOnRequest) {
  if (!has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed";
  Context context;
  const Kernel kernel = kernel_from(context, kScale);
  EXPECT_THAT(emit_ptx({kernel}), Not(HasSubstr("fma.")));
  EXPECT_THAT(compile_to_ptx(emit_cuda({kernel}), {.fast_math = true}), Not(HasSubstr("fma.")));
  EXPECT_THAT(emit_ptx({kernel}, {.fast_math = true}), HasSubstr("fma."));
  EXPECT_THAT([&] { emit_ptx({kernel}, {.architecture = "sm_1"}); }, throws_error("NVRTC"));
}

TEST(Cuda, RefusesWhatCannotLaunch) {
  const auto emit = [](const std::string& body) {
    return [body] {
      Context context;
      emit_cuda({kernel_from(context, "function f (int32 a[1], int32 n) {\n" + body + "\n}")});
    };
  };
  EXPECT_THAT(emit("thread_bind[threadIdx.x] for (t, 0, 1025) {\n}"), throws_error("CUDA allows 1024"));
  EXPECT_THAT(emit("thread_bind[blockIdx.y] for (b, 0, 65536) {\n}"), throws_error("CUDA allows 65535"));
  EXPECT_THAT(emit("thread_bind[threadIdx.x] for (t, 0, 64) {\nthread_bind[threadIdx.y] for (u, 0, 32) {\n}\n}"),
              throws_error("2048 threads"));
  EXPECT_THAT(emit("assume (n >= 2)\nthread_bind[threadIdx.x] for (t, 0, n * 600) {\n}"),
              throws_error("at least 1200"));
  EXPECT_NO_THROW(emit("assume (n >= 1)\nthread_bind[threadIdx.x] for (t, 0, n * 600) {\n}")());
  EXPECT_THAT(emit("thread_bind[blockIdx.z] for (b, 0, n) {\n}\nthread_bind[blockIdx.z] for (b, 0, 70000) {\n}"),
              throws_error("at least 70000"));
  EXPECT_THAT(
      emit("thread_bind[blockIdx.z] for (b, 0, 5) {\n}\nthread_bind[blockIdx.z] for (b, 0, 70000) {\n}"),
      ::testing::Throws<Error>(::testing::ResultOf([](const Error& error) { return error.location().line; }, 4)));
  EXPECT_THAT(emit("float32 local[n]"), throws_error("constant size"));
  EXPECT_THAT(emit("thread_bind[threadIdx.x] for (t, 0, 8) {\nshared float32 tile[20000]\n}"),
              throws_error("shared memory"));
  EXPECT_THAT(
      emit("thread_bind[threadIdx.x] for (t, 0, 8) {\n}\nthread_bind[threadIdx.x] for (t, 0, 4) {\n__syncthreads()\n}"),
      throws_error("barrier"));
}

TEST(Cuda, SaysSoWithoutAGpu) {
  if (has_gpu()) GTEST_SKIP() << "there is a GPU";
  Context context;
  const Kernel kernel = kernel_from(context, kScale);
  std::vector<Argument> arguments = bind_arguments(kernel, {}).arguments;
  EXPECT_THAT([&] { execute(kernel, arguments, {Device::Cuda}); },
              ::testing::AnyOf(throws_error("no GPU"), throws_error("NVRTC")));
}

}  // namespace
}  // namespace tc::testing
