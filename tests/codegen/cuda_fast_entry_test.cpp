// The entry that relies on the launcher's work, on the host and against the interpreter.

#include <fmt/core.h>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/eval/operations.h>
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
          if (offset == 4) {
            EXPECT_THAT(entry, Not(::testing::EndsWith("_fast")));
          }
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

/// Those at which a quotient by `divisor` steps, near each end of the 32-bit ranges.
Array dividends_for(Type type, std::int64_t divisor) {
  std::vector<std::int64_t> all;
  for (const std::int64_t end : {0LL, 1LL << 16, (1LL << 31) - 1, -(1LL << 31), (1LL << 32) - 1}) {
    for (const std::int64_t near : {end, end / divisor * divisor, (end / divisor - 1) * divisor}) {
      all.insert(all.end(), {near - 1, near, near + 1});
    }
  }
  Array dividends(type, {static_cast<std::int64_t>(all.size())});
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool overflows = divisor == -1 && static_cast<std::int32_t>(all[i]) == INT32_MIN;
    dividends.set(i, *convert(Value::integer(Type::Int64, overflows ? 0 : all[i]), type));
  }
  return dividends;
}

TEST(CudaMultipliers, AreExactAtTheEdgesOfTheirRange) {
  std::vector<std::int64_t> divisors = {7, 641, 3072, 1000003, 715827883};
  for (int bits = 1; bits <= 32; ++bits) {
    for (const int step : {-1, 0, 1}) {
      divisors.insert(divisors.end(), {(1LL << bits) + step, -(1LL << bits) - step});
    }
  }
  for (const Type type : {Type::UInt32, Type::Int32}) {
    Context context;
    const Kernel kernel = kernel_from(context, fmt::format(R"(
function f ({0} x[45], {0} y[45, 5], {0} d) {{
  thread_bind[threadIdx.x] for (t, 0, 45) {{
    y[t, 0] = x[t] / d
    y[t, 1] = x[t] % d
    y[t, 2] = floordiv(x[t], d)
    y[t, 3] = floormod(x[t], d)
    y[t, 4] = mod(x[t], d)
  }}
}})",
                                                           type_name(type)));
    EXPECT_EQ(count_of("multiplier_0, shift_0)", emit_cuda({kernel}, {.narrow = true})), 5);
    const HostModule module({kernel}, {.narrow = true});
    for (const std::int64_t divisor : divisors) {
      const Value d = *convert(Value::integer(Type::Int64, divisor), type);
      if (d.as_int() != divisor) continue;
      std::vector<Argument> expected = {dividends_for(type, divisor), Array(type, {45, 5}), d};
      std::vector<Argument> results = expected;
      interpret(kernel, expected);
      EXPECT_EQ(module.run(0, results).entry, "f_fast");
      EXPECT_TRUE(results == expected) << type_name(type) << " by " << divisor;
    }
  }
}

TEST(CudaMultipliers, ADivisorThatIsNotReachedMayBeZeroOrOverflow) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function f (int32 y[8], int32 a, int32 b) {
  thread_bind[threadIdx.x] for (t, 0, 8) {
    if (a > 0 and a < 100) {
      int32 both = a * b
      y[t] = t * 50 / both + t * 9 / (t + 1)
    }
  }
})");
  const HostModule module({kernel}, {.narrow = true});
  for (const std::int64_t a : {0, 3, INT32_MAX, INT32_MIN}) {
    std::vector<Argument> expected = {Array(Type::Int32, {8}), Value::integer(Type::Int32, a),
                                      Value::integer(Type::Int32, -5)};
    std::vector<Argument> results = expected;
    interpret(kernel, expected);
    EXPECT_EQ(module.run(0, results).entry, "f_fast");
    EXPECT_TRUE(results == expected) << a;
    EXPECT_EQ(cuda::call_for(kernel, check_arguments(kernel, results), {.narrow = true}).further_arguments.size(), 2U);
  }
}

}  // namespace
}  // namespace tc::testing
