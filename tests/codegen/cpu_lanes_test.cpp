// `vectorize` loops that the CPU back end emits as vector instructions, and reductions in plain loops.
#include <fmt/core.h>

#include <cmath>
#include <regex>

#include <tc/codegen/llvm/cpu.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/tests/codegen/edge_kernels.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class CpuLanes : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!has_llvm()) GTEST_SKIP() << "this build has no LLVM back end";
  }

  std::string emit(const std::string& text, CpuFormat format = CpuFormat::LlvmIr, const CpuOptions& options = {}) {
    return emit_cpu({kernel_from(context_, text)}, format, options);
  }

  static void expect_results(const Kernel& kernel, const CpuKernel& code, std::vector<Argument> arguments,
                             double tolerance = 0) {
    std::vector<Argument> expected = arguments;
    interpret(kernel, expected);
    std::vector<void*> addresses;
    for (Argument& argument : arguments) {
      auto* array = std::get_if<Array>(&argument);
      addresses.push_back(array != nullptr ? static_cast<void*>(array->data()) : &std::get<Value>(argument).bits);
    }
    code(addresses.data());
    EXPECT_EQ(compare_results(kernel, expected, arguments, tolerance), std::nullopt);
  }

  /// For each value of the kernel's parameter `n`, or once if there are none.
  void expect_interpreters_results(const std::string& text, const std::vector<int>& sizes = {}) {
    SCOPED_TRACE(text);
    const Kernel kernel = kernel_from(context_, text);
    for (const char* cpu : kRunnableCpus) {
      const CpuKernel code(kernel, {.cpu = cpu});
      if (sizes.empty()) expect_results(kernel, code, bind_arguments(kernel, {}).arguments);
      for (const int n : sizes) {
        SCOPED_TRACE(fmt::format("n={} on {}", n, cpu));
        expect_results(kernel, code, bind_arguments(kernel, {fmt::format("n={}", n)}).arguments);
      }
    }
  }

  Context context_;
};

TEST_F(CpuLanes, EveryOperationOfEveryTypeWorksInLanes) {
  for (int i = 0; is_known(static_cast<Type>(i)); ++i) {
    const auto type = static_cast<Type>(i);
    SCOPED_TRACE(type_name(type));
    for (const bool exact : {true, false}) {
      if (!exact && !is_float(type)) continue;
      const EdgeKernel edges(type, exact, EdgeKernel::Form::Lanes);
      expect_results(edges.kernel, CpuKernel(edges.kernel), edges.arguments, tolerance_for(edges.kernel));
    }
  }
  const EdgeKernel half(Type::Float16, true, EdgeKernel::Form::Lanes);
  expect_results(half.kernel, CpuKernel(half.kernel, {.cpu = kRunnableCpus.back()}), half.arguments);
}

/// A tile of 4 rows by `lanes` columns, over `columns` in all.
std::string product(const std::string& type, int lanes, const std::string& columns, const std::string& trips) {
  return fmt::format(R"(
function product ({0} x[8, 36], {0} w[{2}, 36], {0} out[8, {2}], int32 n) {{
  for (t, 0, ({2} + {1} - 1) / {1}) {{
    {0} panel[36, {1}]
    for (k, 0, 9) {{
      unroll for (u, 0, 4) {{
        vectorize[{1}] for (l, 0, {3}) {{
          panel[k * 4 + u, l] = w[t * {1} + l, k * 4 + u]
        }}
      }}
    }}
    {0} sum[1, 4, {1}]
    for (b, 0, 2) {{
      unroll for (r, 0, 4) {{
        vectorize[{1}] for (l, 0, {3}) {{
          sum[0, r, l] = {0}(0)
        }}
      }}
      for (k, 0, 36) {{
        unroll for (r, 0, 4) {{
          {0} left = x[b * 4 + r, k]
          vectorize[{1}] for (l, 0, {3}) {{
            sum[0, r, l] = sum[0, r, l] + left * panel[k, l]
          }}
        }}
      }}
      unroll for (r, 0, 4) {{
        vectorize[{1}] for (l, 0, {3}) {{
          out[b * 4 + r, t * {1} + l] = max(sum[0, r, l], {0}(0))
        }}
      }}
    }}
  }}
}})",
                     type, lanes, columns, trips);
}

TEST_F(CpuLanes, TilesOfAnyWidthKeepTheBits) {
  for (const int lanes : {1, 5, 12, 24}) {
    expect_interpreters_results(product("float32", lanes, std::to_string(2 * lanes), std::to_string(lanes)));
  }
  for (const char* type : {"float64", "bfloat16", "int8"}) expect_interpreters_results(product(type, 8, "16", "8"));
}

TEST_F(CpuLanes, ALastTileIsMasked) {
  const std::string text = product("float32", 12, "n", "min(n - t * 12, 12)");
  expect_interpreters_results(text, {0, 1, 7, 8, 9, 12, 13, 35});
  EXPECT_THAT(emit(text), HasSubstr("llvm.masked.store"));
  // Only the local buffer says that there are at most 8 trips.
  const std::string short_row = R"(
function f (float32 x[9, 9], int32 at[9], float32 out[9, 9], float32 last[1], float32 picked[9], int32 n) {
  float32 row[8]
  for (i, 0, 8) {
    row[i] = 2.0f
  }
  vectorize[8] for (l, 0, n) {
    row[l] = x[l, at[l]] + x[l, 1] + float32(100 / (n - l))
    out[l, 0] = row[l] + float32(8 / n)
    last[0] = row[l]
    picked[at[l]] = row[l]
  }
  for (i, 0, 8) {
    x[8, i] = row[i]
  }
})";
  expect_interpreters_results(short_row, {-1, 0, 1, 5, 8});
  EXPECT_THAT(emit(short_row), HasSubstr("tc.store_some"));
}

TEST_F(CpuLanes, AMaskedStoreKeepsTheLanesThatAreReadLater) {
  const auto twice = [](const char* first, const char* second) {
    return fmt::format(R"(
function f (float32 x[8], float32 out[8], int32 n) {{
  float32 row[8]
  for (t, 0, 2) {{
    int32 m = n + 3 - t * 3
    vectorize[8] for (l, 0, {}) {{
      row[l] = select(t == 0, x[l], row[l] * 3.0f)
    }}
  }}
  int32 m = n + 3
  vectorize[8] for (l, 0, {}) {{
    out[l] = row[l]
  }}
}})",
                       first, second);
  };
  expect_interpreters_results(twice("m", "m"), {0, 2, 5});
  expect_interpreters_results(twice("n + 3 - t * 3", "n + 3"), {0, 2, 5});
  expect_interpreters_results(twice("n", "n"), {0, 2, 8});
}

std::string in_lanes(const std::string& body) {
  return "function f (float32 x[64], int32 at[64], float32 y[64], int32 q[64], int32 n) {\n"
         "vectorize[16] for (l, 0, 13) {\n" +
         body + "\n}\n}";
}

TEST_F(CpuLanes, IndicesMayHaveAnyStride) {
  for (const char* body : {
           "y[l * 3] = x[l * 2 + 39] + x[40 - l] + x[l * n] + x[l / 2] + x[at[l]] + x[n]",
           "int64 i = int64(l) + 1ll\nint32 j = int32(i * 4294967297ll)\ny[-i + 20ll] = x[(l << 2) + n] + x[j] + "
           "float32(i)",
           "y[at[l]] = x[l]\nq[l * n] = l",
           "uint8 i = uint8(l + 250)\ny[l] = x[i % 64]",
       }) {
    expect_interpreters_results(in_lanes(body), {0, 1, 3});
  }
}

TEST_F(CpuLanes, AnInactiveLaneNeitherLoadsNorTraps) {
  for (const char* body : {
           "y[l] = select(l >= n, x[l - n], 1.0f) + select(l < 1, x[l * 100000000], x[l])",
           "y[l] = select(l > 12 - n, x[(l - 12) * 100000000 * (1 - n)], 2.0f)",
           "y[l] = select(l > 11, x[(l - 12) * 2000000000], 2.0f)",
           "q[l] = select(l != n, 100 / (l - n), -1) + int32(l == 3 or 50 % (l - 3) > 1)",
           "q[l] = select(l < n, 7 / n + at[(1 - n) * 1000000000], select(n == 0, l, l / n))",
           "q[l] = select(n > 0, at[l + (1 - n) * 1000000000], pow(l, l % 4)) + int32(l > 20 and (1 << (l * 9)) > 0)",
       }) {
    expect_interpreters_results(in_lanes(body), {0, 1});
  }
}

TEST_F(CpuLanes, TripsThatDependOnEachOtherStayInOrder) {
  for (const char* body : {
           "y[l + 1] = y[l] + x[l]",
           "y[0] = y[0] + x[l]",
           "y[l * n] = y[l * n] + x[l]",
           "y[l - l] = y[l - l] + x[l]",
           "y[at[l]] = y[at[l]] + x[l]",
           "y[l] = x[l]\ny[l + 1] = 2.0f",
           "at[at[l]] = l",
           "y[l + n] = x[l]\nint32 n = 2\ny[l + n] = y[l + n] + 1.0f",
       }) {
    expect_interpreters_results(in_lanes(body), {0, 1});
  }
}

TEST_F(CpuLanes, UndeclaredBuffersMayOverlap) {
  const CpuKernel code(kernel_from(context_, "vectorize[8] for (l, 0, 8) {\nB[l] = A[l] + 1.0f\n}"));
  std::array<float, 9> cells = {};
  const std::array<void*, 2> addresses = {&cells[1], cells.data()};
  code(addresses.data());
  EXPECT_EQ(cells[8], 8);
}

/// Sums of rows, with `trips` rows in the lanes and the columns unrolled by `unrolled`.
std::string row_sums(const std::string& type, int unrolled, const std::string& trips, const std::string& more = "") {
  return fmt::format(R"(
function rows ({0} x[{1} * 40], {0} out[8], int32 n) {{
  {0} sum[8]
  vectorize[8] for (l, 0, {2}) {{
    sum[l] = out[l]
  }}
  for (k, 0, 5) {{
    unroll for (u, 0, {1}) {{
      int32 column = k * {1} + u
      vectorize[8] for (l, 0, {2}) {{
        sum[l] = sum[l] * {0}(3) / {0}(4) + x[l * ({1} * 5) + column]
      }}
      {3}
    }}
  }}
  vectorize[8] for (l, 0, {2}) {{
    out[l] = sum[l]
  }}
}})",
                     type, unrolled, trips, more);
}

TEST_F(CpuLanes, ShortRowsAreTransposed) {
  for (const int unrolled : {2, 3, 4, 6, 8}) expect_interpreters_results(row_sums("float32", unrolled, "8"));
  expect_interpreters_results(row_sums("float32", 4, "5"));
  expect_interpreters_results(row_sums("float32", 4, "n"), {0, 1, 6, 8});
  expect_interpreters_results(row_sums("float64", 2, "8"));
  expect_interpreters_results(row_sums("float16", 8, "8"));
  expect_interpreters_results(row_sums("uint8", 16, "8"));
  expect_interpreters_results(row_sums("float32", 4, "8", "vectorize[8] for (l, 0, 8) {\nx[l * 20 + 2] = sum[l]\n}"));
}

TEST_F(CpuLanes, LargeBuffersLeaveTheStackToSmallOnes) {
  const std::string text = R"(
function f (float32 x[8], int32 n) {
  float32 first[16384]
  float32 second[32768]
  float32 tile[8]
  first[n] = x[0]
  second[n] = x[1]
  vectorize[8] for (l, 0, 8) {
    tile[l] = x[l] + first[n * n] + second[n * n]
  }
  x[0] = tile[n]
})";
  expect_interpreters_results(text, {1});
  EXPECT_THAT(emit(text), ::testing::AllOf(HasSubstr("%tile = alloca"), HasSubstr("llvm.ptrmask")));
}

std::string reduction(const std::string& type, const std::string& step) {
  return fmt::format(
      "function f ({0} x[n], {0} out[1], int64 n) {{\nfor (i, 0ll, n) {{\n{0} c = out[0]\nout[0] = {1}\n}}\n}}", type,
      step);
}

constexpr std::array kFloatSteps = {"c + x[i] * x[i]", "c - x[i]",     "c * (x[i] / 64.0f + 1.0f)",
                                    "max(c, x[i])",    "min(x[i], c)", "select(c > x[i], c, x[i])"};

TEST_F(CpuLanes, IntegerReductionsVectorize) {
  for (const char* type : {"int32", "uint8"}) {
    for (const char* step : {"c + x[i]", "min(c, x[i])", "max(c, x[i])", "c & x[i]", "c | x[i]"}) {
      EXPECT_THAT(emit(reduction(type, step)), HasSubstr("llvm.vector.reduce")) << type << ' ' << step;
    }
  }
  expect_interpreters_results(reduction("int32", "c + x[i]"), {0, 1, 100});
}

TEST_F(CpuLanes, FloatReductionsAreReorderedOnlyUnderFastMath) {
  for (const char* step : kFloatSteps) {
    SCOPED_TRACE(step);
    const std::string text = reduction("float32", step);
    EXPECT_THAT(emit(text), Not(ContainsRegex("reassoc|nnan|arcp")));
    EXPECT_THAT(emit(text, CpuFormat::LlvmIr, {.fast_math = true}), HasSubstr("llvm.vector.reduce"));
    const Kernel kernel = kernel_from(context_, text);
    expect_results(kernel, CpuKernel(kernel, {.fast_math = true}), bind_arguments(kernel, {"n=203"}).arguments,
                   kInexactTolerance);
  }
  EXPECT_THAT(emit(reduction("float16", "c + x[i]"), CpuFormat::LlvmIr, {.fast_math = true}),
              Not(HasSubstr("reassoc")));
}

TEST_F(CpuLanes, AReorderedMaximumPassesOverNan) {
  const Kernel kernel = kernel_from(context_, reduction("float32", "max(c, x[i])"));
  const CpuKernel code(kernel, {.fast_math = true});
  for (int place = 0; place < 100; ++place) {
    std::vector<Argument> arguments = bind_arguments(kernel, {"n=100"}).arguments;
    std::get<Array>(arguments[0]).set(place, Value::real(Type::Float32, std::nan("")));
    expect_results(kernel, code, arguments);
  }
}

#ifdef __x86_64__
TEST_F(CpuLanes, TheModelFollowsTheCpu) {
  const auto registers = [](const char* cpu) {
    return std::pair(cpu_model(cpu).vector_bytes, cpu_model(cpu).vector_registers);
  };
  EXPECT_EQ(registers("x86-64"), std::pair(16, 16));
  EXPECT_EQ(registers("haswell"), std::pair(32, 16));
  EXPECT_EQ(registers("skylake-avx512"), std::pair(64, 32));
  EXPECT_GT(cpu_model().cache_bytes, 0);
  EXPECT_THAT([] { cpu_model("z80"); }, throws_error("no CPU named 'z80'"));
  EXPECT_THAT(emit(reduction("int32", "c + x[i]"), CpuFormat::Assembly, {.cpu = "skylake-avx512"}), HasSubstr("zmm"));
}

/// The first loop of one block in `assembly` that holds `instruction`.
std::string loop_with(const std::string& assembly, const std::string& instruction) {
  const std::size_t inside = assembly.find(instruction);
  if (inside == std::string::npos) return "";
  const std::size_t start = assembly.rfind("\n.LBB", inside);
  return assembly.substr(start, assembly.find("\tj", inside) - start);
}

std::ptrdiff_t count_of(const std::string& text, const std::string& pattern) {
  const std::regex wanted(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), wanted), {});
}

TEST_F(CpuLanes, AccumulatorsStayInRegisters) {
  for (const auto& [cpu, lanes, name] : {std::tuple("haswell", 16, "ymm"), {"skylake-avx512", 32, "zmm"}}) {
    const std::string text = product("float32", lanes, "64", std::to_string(lanes));
    const std::string loop = loop_with(emit(text, CpuFormat::Assembly, {.cpu = cpu}), "vmulps");
    EXPECT_EQ(count_of(loop, std::string("vaddps.*") + name), 8) << loop;
    // Two registers of the panel, and one element of each row.
    EXPECT_EQ(count_of(loop, "\\("), 6) << loop;
    const std::string fused = loop_with(emit(text, CpuFormat::Assembly, {.fast_math = true, .cpu = cpu}), "vfmadd");
    EXPECT_EQ(count_of(fused, "vfmadd"), 8) << fused;
  }
}

TEST_F(CpuLanes, AMaskedTileCostsNoMoreInItsInnerLoop) {
  const std::string text = product("float32", 16, "n", "n - t * 16");
  const std::string loop = loop_with(emit(text, CpuFormat::Assembly, {.cpu = "haswell"}), "vmulps");
  EXPECT_EQ(count_of(loop, "vaddps"), 8) << loop;
  EXPECT_EQ(count_of(loop, "\\(|blend|mask"), 6) << loop;
}

TEST_F(CpuLanes, ATransposeLoadsEachRowOnce) {
  const std::string loop =
      loop_with(emit(row_sums("float32", 4, "8"), CpuFormat::Assembly, {.cpu = "haswell"}), "vaddps");
  EXPECT_EQ(count_of(loop, "\\("), 8) << loop;
  EXPECT_EQ(count_of(loop, "vaddps"), 4) << loop;
}
#endif

}  // namespace
}  // namespace tc::testing
