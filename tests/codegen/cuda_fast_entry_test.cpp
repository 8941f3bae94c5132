// The entry that relies on the launcher's work, on the host and against the interpreter.

#include <fmt/core.h>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/rules/builtin.h>
#include <tc/tests/codegen/cuda_host/module.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

int count_of(const std::string& part, const std::string& text) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

struct VectorCase {
  const char* loop;
  /// How many vector loads and stores the source has.
  int loads;
  int stores;
};

constexpr auto kVectorCases = std::to_array<VectorCase>({
    {"vectorize[4] for (k, 0, 4) { y[t, k] = x[t, k + 4] + y[t, k] }", 2, 1},
    {"vectorize[8] for (k, 0, 8) { y[t, 0] = y[t, 0] * 0.5f + x[t, k] }", 2, 0},
    {"vectorize[8] for (k, 0, 8) { y[t, k] = float32(h[t * 8 + k]) }", 1, 2},
    {"vectorize[4] for (k, 0, 4) { int32 at = t * 4 + k\nh[at] = float16(at) }", 0, 1},
    // Groups and a tail, also of a loop that may be empty.
    {"vectorize[4] for (k, 4, 15) { y[t, k] = x[t, k] + float32(k) }", 1, 1},
    {"vectorize[4] for (k, 0ll, S0 - int64(t) * 3ll) { y[t, k] = x[t, k] }", 1, 1},
    {"vectorize[4] for (k, -4, t) { y[t, k + 4] = float32(k) }", 0, 1},
    // Half aligned, not aligned, and not neighbours.
    {"vectorize[4] for (k, 0, 4) { y[t, k + 2] = x[t, k + 1] + x[t, 2 * k] + x[t, 3 - k] + x[k, k] }", 0, 2},
    {"vectorize[4] for (k, 0, 4) { y[t, k + t] = x[t, k] }", 1, 0},
    // A row that is looked up, and cells that are.
    {"vectorize[4] for (k, 0, 4) { y[t, k] = x[ids[t] & 3, k] + x[t, ids[k] & 3] }", 2, 1},
    {"vectorize[4] for (k, 0, 4) { ids[t + 4] = k\ny[t, k] = x[ids[t + 4], k] }", 0, 1},
    // One trip reads what another wrote.
    {"vectorize[4] for (k, 0, 4) { y[t, k + 4] = y[t, k + 3] + 1.0f }", 0, 0},
    {"vectorize[4] for (k, 0, 4) { y[t, 2] = float32(k)\nh[t * 4 + k] = float16(y[t, k]) }", 0, 1},
    // Only some trips make the access.
    {"vectorize[4] for (k, 0, 4) { y[t, k] = select(k < ids[0], x[t, k], 0.0f) }", 0, 1},
    {"vectorize[4] for (k, 0, 4) { if (x[t, k] > 0.0f) { y[t, k] = 1.0f } }", 1, 0},
    {"shared float32 tile[4, 8]\nvectorize[4] for (k, 0, 4) { tile[t, k] = x[t, k] }\n__syncthreads()\n"
     "y[t, 0] = tile[3 - t, 1]",
     1, 1},
});

TEST(CudaVectors, AgreeWithTheInterpreterForAnyPointersAndSizes) {
  Context context;
  Optimizer optimizer(builtin_rules());
  std::vector<Kernel> inputs;
  std::vector<Kernel> optimized;
  for (const VectorCase& each : kVectorCases) {
    const Program program = parse_program(
        context, {"test.ir", fmt::format("function f{}x (float32 x[4, S0], float32 y[4, S0], float16 h[32], int32 "
                                         "ids[8], int64 S0) {{\nthread_bind[threadIdx.x] for (t, 0, 4) {{\n{}\n}}\n}}",
                                         inputs.size(), each.loop)});
    inputs.push_back(make_kernels(context, program).kernels.at(0));
    optimized.push_back(make_kernel_like(context, optimizer.optimize(context, program, {}), inputs.back()));
  }
  for (const bool narrow : {false, true}) {
    const std::vector<Kernel>& kernels = narrow ? optimized : inputs;
    const CudaOptions options{.narrow = narrow};
    const HostModule module(kernels, options);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      SCOPED_TRACE(fmt::format("{}, narrow: {}", kVectorCases[i].loop, narrow));
      const std::string source = emit_cuda({kernels[i]}, options);
      EXPECT_EQ(count_of("tc::load_vector", source), kVectorCases[i].loads);
      EXPECT_EQ(count_of("tc::store_vector", source), kVectorCases[i].stores);
      for (const std::string size : {"S0=16", "S0=17", "S0=18"}) {
        const std::vector<Argument> start = bind_arguments(inputs[i], {size}).arguments;
        std::vector<Argument> expected = start;
        interpret(inputs[i], expected);
        for (const std::size_t offset : {0, 4, 8}) {
          std::vector<Argument> results = start;
          const std::string entry = module.run_misaligned(i, results, offset).entry;
          EXPECT_EQ(compare_results(inputs[i], expected, results, 0), std::nullopt) << size << " at " << offset;
          if (offset != 0) continue;
          EXPECT_EQ(entry, cuda::call_for(kernels[i], check_arguments(inputs[i], start), options).entry);
          EXPECT_TRUE(size != "S0=16" || entry.ends_with("_fast") == (source.find("_vector") != std::string::npos));
        }
      }
    }
  }
}

TEST(CudaVectors, UndeclaredBuffersMayOverlap) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function f (_A, _B) {
  thread_bind[threadIdx.x] for (t, 0, 1) {
    vectorize[4] for (k, 0, 4) { B[k + 4] = A[k] }
  }
})");
  EXPECT_THAT(emit_cuda({kernel}), Not(HasSubstr("f_fast")));
  EXPECT_THAT(emit_cuda({kernel}, {.no_alias = true}), HasSubstr("tc::store_vector<4>"));
}

}  // namespace
}  // namespace tc::testing
