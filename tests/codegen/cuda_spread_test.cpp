// Kernels without threads, bound and spread over launches of any shape, on the host and against the interpreter.

#include <fmt/core.h>

#include <algorithm>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/cuda/nvrtc.h>
#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/kernel/spread.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/rules/builtin.h>
#include <tc/tests/codegen/cuda_host/module.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

CudaOptions narrowing() { return {.narrow = true}; }

struct Case {
  std::string body;
  /// The launcher's, for S0 = 300 and S1 = 40.
  unsigned blocks;
  unsigned threads;
  /// Part of the only note, or empty for none.
  std::string note = {};
};

class CudaSpread : public ::testing::Test {
 protected:
  struct Bound {
    Kernel before;
    Kernel after;
  };

  Bound bind(const std::string& text, Options options = {}, bool verifies = true) {
    const Program program = parse_program(context_, {"test.ir", text});
    const Kernel before = make_kernels(context_, program).kernels.at(0);
    std::vector<Revision> revisions;
    options.target = Target::Cuda;
    options.flattens_accesses = options.binds_threads = true;
    options.revisions = &revisions;
    Kernel after = make_kernel_like(context_, optimizer_.optimize(context_, program, options), before);
    EXPECT_TRUE(!verifies || verify(revisions, givens_of(options)).verdict() == Verdict::Proved) << text;
    return {before, std::move(after)};
  }

  Bound bind_body(const std::string& body) {
    return bind(fmt::format(
        "function f{}x (float32 x[S0, S1], float32 y[S0, S1], float32 z[S1, S0], int64 S0, int64 S1) {{\n{}\n}}",
        count_++, body));
  }

  void check(const std::vector<Case>& cases) {
    std::vector<Kernel> inputs;
    std::vector<Kernel> kernels;
    for (const Case& each : cases) {
      const Bound bound = bind_body(each.body);
      inputs.push_back(bound.before);
      kernels.push_back(bound.after);
    }
    const HostModule module(kernels, narrowing());
    if (has_nvrtc()) {
      EXPECT_NO_THROW(emit_ptx(kernels, narrowing()));
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      SCOPED_TRACE(cases[i].body);
      const std::vector<std::string> notes = cuda_notes(kernels[i], narrowing());
      if (cases[i].note.empty()) {
        EXPECT_THAT(notes, IsEmpty());
      } else {
        EXPECT_THAT(notes, ElementsAre(HasSubstr(cases[i].note)));
      }
      std::vector<Argument> large = bind_arguments(inputs[i], {"S0=300", "S1=40"}).arguments;
      EXPECT_THAT(module.dry_run(i, large).sizes, ElementsAre(cases[i].blocks, 1, 1, cases[i].threads, 1, 1));
      EXPECT_THAT(*cuda::call_for(kernels[i], check_arguments(kernels[i], large), narrowing()).sizes,
                  ElementsAre(cases[i].blocks, 1, 1, cases[i].threads, 1, 1));
      expect_agreement(module, i, inputs[i], {"S0=5", "S1=36"});
      expect_agreement(module, i, inputs[i], {"S0=3", "S1=7"});
    }
  }

  /// In the launcher's launch, and in others.
  static void expect_agreement(const HostModule& module, std::size_t number, const Kernel& input,
                               const std::vector<std::string>& sizes) {
    const std::vector<Argument> start = bind_arguments(input, sizes).arguments;
    std::vector<Argument> expected = start;
    interpret(input, expected);
    std::vector<Argument> results = start;
    module.run(number, results);
    EXPECT_EQ(compare_results(input, expected, results, tolerance_for(input)), std::nullopt);
    for (const HostSizes& shape : {HostSizes{1, 1, 1, 1, 1, 1}, {3, 1, 1, 5, 1, 1}, {2, 3, 2, 3, 2, 2}}) {
      results = start;
      module.run_entry(number, results, shape);
      EXPECT_EQ(compare_results(input, expected, results, tolerance_for(input)), std::nullopt) << shape[0];
    }
  }

  Context context_;
  Optimizer optimizer_{builtin_rules()};
  int count_ = 0;
};

TEST_F(CudaSpread, ANestTakesAThreadForEachTrip) {
  check({
      {"for (i, 0ll, S0 * S1) { y[i / S1, i % S1] = y[i / S1, i % S1] + z[i % S1, i / S1] }", 47, 256},
      {"for (i, 0ll, S0) { float32 a = x[i, 0]\nfor (j, 0ll, S1) { y[i, j] = y[i, j] + a } }", 47, 256},
      {"for (i, 1ll, S0) { for (j, -2ll, S1 - 10ll) { y[i, j + 2] = y[i, j + 2] + x[i - 1, j + 2] } }", 38, 256},
      {"for (i, 0ll, S0) { for (j, 0ll, S1) { y[i, 0] = y[i, 0] * 0.5f + x[i, j] } }", 2, 256},
      {"for (i, 0ll, S0) { vectorize[4] for (j, 0ll, S1) { y[i, j] = y[i, j] + x[i, j] } }", 12, 256},
      {"for (i, 0ll, S0) { for (j, 0ll, S1) { y[0, j] = y[0, j] * 0.5f + x[i, j] } }", 1, 256},
      // Steps that need no order, and the arms of a branch.
      {"for (i, 0ll, S0) { y[i, 0] = y[i, 0] + x[i, 1] }\nz[0, 0] = z[0, 0] + x[0, 0]", 2, 256},
      {"if (S1 > 9ll) {\nfor (i, 0ll, S0) { y[i, 9] = y[i, 9] + 1.0f }\n} else {\nfor (j, 0ll, S1) { y[0, j] = 2.0f "
       "}\n}",
       2, 256},
  });
}

TEST_F(CudaSpread, ARowWithSeveralStepsTakesABlock) {
  check({
      {R"(for (i, 0ll, S0) {
            float32 sum[1]
            sum[0] = 0.0f
            for (j, 0ll, S1) { sum[0] = sum[0] + y[i, j] }
            float32 total = sum[0]
            sum[0] = 1.0f
            for (j, 0ll, S1) { y[i, j] = y[i, j] * total + sum[0] }
          })",
       300, 128},
      {R"(for (i, 0ll, S0) {
            float32 row[64]
            for (j, 0ll, S1) { row[j] = y[i, j] }
            for (j, 0ll, S1) { y[i, j] = row[S1 - 1ll - j] }
          })",
       300, 128},
      {"for (i, 0ll, S0) { float32 a = y[i, 0]\nfor (j, 0ll, S1) { y[i, j] = y[i, j] + a } }", 300, 128},
      {"for (i, 0ll, S0) { for (j, 0ll, min(i, S1)) { y[i, j] = y[i, j] + 1.0f } }", 300, 128},
      // Its buffer is too large to share.
      {"for (i, 0ll, S0) { float32 a[20000]\na[i] = y[i, 0]\nfor (j, 0ll, S1) { y[i, j] = a[i] } }", 2, 256},
  });
}

TEST_F(CudaSpread, OnlyTheSumOfARowIsSerial) {
  const Bound bound = bind_body(R"(for (i, 0ll, S0) {
    float32 sum[1]
    sum[0] = 0.0f
    for (j, 0ll, S1) {
      y[i, j] = exp(x[i, j])
      sum[0] = sum[0] + y[i, j]
    }
    z[0, i] = sum[0]
  })");
  EXPECT_THAT(emit_cuda({bound.after}), ::testing::ContainsRegex("threads_in_block::size\\(\\)\\) \\{[^}]*expf"));
  expect_agreement(HostModule({bound.after}, narrowing()), 0, bound.before, {"S0=3", "S1=150"});
}

TEST_F(CudaSpread, ALongVectorizeLoopKeepsItsVectors) {
  const Kernel kernel = bind("function f (float32 y[4096]) {\nvectorize[4] for (i, 0, 4096) { y[i] = 1.0f }\n}").after;
  EXPECT_THAT(emit_cuda({kernel}), HasSubstr("tc::store_vector<4>"));
  EXPECT_THAT(*cuda::call_for(kernel, {}, {}).sizes, ElementsAre(4, 1, 1, 256, 1, 1));
}

TEST_F(CudaSpread, ModelKernels) {
  const char* shared = std::getenv("TC_SHARED");
  const std::filesystem::path folder =
      std::filesystem::path(shared != nullptr ? shared : TC_SOURCE_DIR "/../shared") / "kernels";
  if (!std::filesystem::is_directory(folder / "llm")) GTEST_SKIP() << "there is no corpus";
  std::vector<Kernel> inputs;
  std::vector<Kernel> kernels;
  for (const char* kind : {"cpu", "llm"}) {
    for (const auto& file : std::filesystem::directory_iterator(folder / kind)) {
      const Bound bound = bind(read_file(file), {}, false);
      EXPECT_THAT(cuda_notes(bound.after, narrowing()), IsEmpty());
      // Those of constant shape take the interpreter long.
      if (bound.before.parameters.back().shape) continue;
      inputs.push_back(bound.before);
      kernels.push_back(bound.after);
    }
  }
  const HostModule module(kernels, narrowing());
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    SCOPED_TRACE(kernels[i].name);
    std::vector<std::string> sizes;
    for (const KernelParameter& parameter : inputs[i].parameters) {
      if (!parameter.shape) sizes.push_back(fmt::format("{}={}", parameter.name, 2 + sizes.size()));
    }
    expect_agreement(module, i, inputs[i], sizes);
  }
}

TEST_F(CudaSpread, StepsThatNeedAnOrderTakeOneBlock) {
  check({
      {"for (j, 0ll, S1) { y[0, j] = x[0, j] }\nfor (j, 0ll, S1) { z[j, 0] = y[0, S1 - 1ll - j] }", 1, 1024,
       "runs on one block, as nothing orders two: line 3 uses `y` after an earlier statement"},
      {"float32 a = y[0, 3]\nfor (j, 0ll, S1) { y[0, j] = y[0, j] + a }", 1, 1024, "line 3 uses `y`"},
      {"for (j, 0ll, S1) { y[0, j] = y[0, j] + 1.0f }\ny[0, 0] = y[0, 0] + y[0, 6]", 1, 1024, "line 3 uses `y`"},
      {"float32 a[1]\na[0] = y[0, 1]\nfor (j, 0ll, S1) { y[0, j] = a[0] }", 1, 1024, "`a` is declared outside"},
      {"for (i, 1ll, S0) { for (j, 0ll, S1) { y[i, j] = y[i - 1, S1 - 1ll - j] } }", 1, 1024, "the loop on line 2"},
  });
}

TEST_F(CudaSpread, AKernelWithoutSuchALoopSaysWhy) {
  check({
      {"for (j, 1ll, S1) { y[0, j] = y[0, j] + y[0, j - 1ll] }", 1, 1,
       "runs on one thread: in the loop on line 2, y[0, j] in one trip may be y[0, (j - 1ll)] in a later one"},
      {"y[0, 0] = y[0, 0] + 1.0f", 1, 1, "it has no `for` loop"},
  });
}

TEST_F(CudaSpread, UndeclaredBuffersMayOverlap) {
  const std::string copy = "function f (_A, _B) {\nfor (i, 0, 64) { B[i] = A[i + 1] }\n}";
  EXPECT_THAT(cuda_notes(bind(copy).after, {}), ElementsAre(HasSubstr("say --no-alias")));
  EXPECT_THAT(cuda_notes(bind(copy, {.no_alias = true}).after, {.no_alias = true}), IsEmpty());
  const Kernel two =
      bind("function f (_A, _B) {\nfor (i, 0, 64) { A[i] = 1.0f }\nfor (i, 0, 64) { B[i] = 2.0f }\n}").after;
  EXPECT_THAT(cuda_notes(two, {}), ElementsAre(HasSubstr("`B`, which may overlap `A`")));
  EXPECT_THAT(cuda_notes(two, {.no_alias = true}), IsEmpty());
}

TEST_F(CudaSpread, NeighbouringThreadsStoreToNeighbouringCells) {
  for (const std::string loops : {"for (i, 0ll, S0) { for (j, 0ll, S1) {", "for (j, 0ll, S1) { for (i, 0ll, S0) {"}) {
    // With one thread, the trips run in the order of the ranks that they would have.
    Kernel kernel = spread(context_, bind_body(loops + " y[i, j] = z[j, i] } }").after, false).kernel;
    kernel.launch = {};
    For& whole = *kernel.body.stmts.back().as<For>();
    whole.end = context_.integer(Type::Int64, 3);
    const std::vector<Argument> start = bind_arguments(kernel, {"S0=4", "S1=4"}).arguments;
    std::vector<Argument> results = start;
    interpret(kernel, results);
    for (std::size_t cell = 0; cell < 16; ++cell) {
      EXPECT_EQ(std::get<Array>(results[1]).get(cell) != std::get<Array>(start[1]).get(cell), cell < 3) << loops;
    }
  }
}

TEST_F(CudaSpread, TheLaunchStaysWithinTheLimits) {
  const HostModule module({bind_body("for (i, 0ll, S0) { for (j, 0ll, S1) { y[i, j] = 1.0f } }").after}, narrowing());
  const auto blocks = [&](std::int64_t rows, std::int64_t columns) {
    std::vector<Argument> arguments(3, Value{});
    for (const std::int64_t size : {rows, columns}) arguments.emplace_back(Value::integer(Type::Int64, size));
    const HostLaunch launch = module.dry_run(0, arguments);
    EXPECT_EQ(launch.status, 0);
    return launch.sizes[0];
  };
  EXPECT_EQ(blocks(0, 5), 1U);
  EXPECT_EQ(blocks(-1000, -1000), 1U);
  EXPECT_EQ(blocks(1, 257), 2U);
  EXPECT_EQ(blocks(std::int64_t{1} << 30, std::int64_t{1} << 30), 2147483647U);
}

}  // namespace
}  // namespace tc::testing
