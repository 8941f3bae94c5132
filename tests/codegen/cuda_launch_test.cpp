#include <fmt/core.h>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/cuda/target.h>
#include <tc/tests/codegen/cuda_host/module.h>
#include <tc/tests/codegen/edge_kernels.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using ::testing::FieldsAre;

constexpr int kInvalidValue = 1;

Kernel with_blocks(Context& context, const std::string& name, const std::string& scalars, const std::string& size) {
  return kernel_from(context, fmt::format("function {} (int32 out[1], {}) {{\nthread_bind[blockIdx.x] for (b, 0ll, {}) "
                                          "{{\nout[0] = 1\n}}\n}}",
                                          name, scalars, size));
}

TEST(CudaLaunch, TheLauncherComputesEveryOperationAsTheInterpreterDoes) {
  Context context;
  std::vector<Kernel> kernels;
  std::vector<Expr> operations;
  for (const Type type : {Type::Int8, Type::UInt32, Type::Int64, Type::Float16, Type::BFloat16, Type::Float32}) {
    for (const Expr operation : operations_on(context, type, true)) {
      Kernel kernel = with_blocks(context, fmt::format("f{}", kernels.size()),
                                  fmt::format("{0} x, {0} y, float64 wanted", type_name(type)), "int64(x)");
      // Two blocks if the result is right, and else one.
      const Expr result = context.cast(Type::Float64, operation);
      const Expr wanted = context.var("wanted", Type::Float64);
      const Expr both_nan =
          context.binary(Op::And, context.binary(Op::Ne, result, result), context.binary(Op::Ne, wanted, wanted));
      const Expr size = context.select(context.binary(Op::Or, context.binary(Op::Eq, result, wanted), both_nan),
                                       context.integer(Type::Int64, 2), context.integer(Type::Int64, 1));
      kernel.launch.extents[0] = kernel.body.stmts.at(0).as<For>()->end = size;
      kernels.push_back(std::move(kernel));
      operations.push_back(operation);
    }
  }
  const HostModule module(kernels, {});
  for (std::size_t number = 0; number < kernels.size(); ++number) {
    const std::vector<Value> values = edge_values(kernels[number].parameters[1].type);
    for (const Value x : values) {
      for (const Value y : values) {
        const std::optional<Value> result = evaluate(operations[number], {{"x", x}, {"y", y}}).value;
        if (!result) continue;
        std::vector<Argument> arguments = {Value{}, x, y, *convert(*result, Type::Float64)};
        ASSERT_EQ(module.dry_run(number, arguments).sizes[0], 2U)
            << to_string(operations[number]) << " at " << to_string(x) << ", " << to_string(y);
      }
    }
  }
}

TEST(CudaLaunch, OnlyADivisionByZeroThatIsReachedIsRefused) {
  Context context;
  const HostModule module({with_blocks(context, "lazy", "int64 a, int64 n", "select(a > 0ll, a / n, 3ll)"),
                           with_blocks(context, "call", "int64 a, int64 n", "mod(a, n)")},
                          {});
  const auto launch = [&](std::size_t number, std::int64_t a, std::int64_t n) {
    std::vector<Argument> arguments = {Value{}, Value::integer(Type::Int64, a), Value::integer(Type::Int64, n)};
    return module.dry_run(number, arguments);
  };
  EXPECT_EQ(launch(0, 8, 2).sizes[0], 4U);
  EXPECT_EQ(launch(0, 0, 0).sizes[0], 3U);
  EXPECT_EQ(launch(0, 8, 0).status, kInvalidValue);
  EXPECT_EQ(launch(1, 8, 3).sizes[0], 2U);
  EXPECT_EQ(launch(1, 8, 0).status, kInvalidValue);
}

TEST(CudaLaunch, AnEmptyAxisHasAThreadOnlyIfThereIsWorkOutsideIt) {
  Context context;
  const Valuation empty = {{"n", Value::integer(Type::Int64, 0)}};
  EXPECT_EQ(cuda::launch_sizes(with_blocks(context, "f", "int64 n", "n"), empty), std::nullopt);
  const Kernel outside = kernel_from(context, R"(function f (int32 out[2], int64 n) {
  thread_bind[blockIdx.x] for (b, 0ll, n) {
    out[0] = 1
  }
  out[1] = 1
})");
  EXPECT_EQ(cuda::launch_sizes(outside, empty), (cuda::LaunchSizes{1, 1, 1, 1, 1, 1}));
}

TEST(CudaLaunch, LocalBuffersShareOneLimit) {
  const auto emit = [](const std::string& body) {
    Context context;
    emit_cuda({kernel_from(context, "function f (int32 y[1]) {\n" + body + "\n}")});
  };
  EXPECT_NO_THROW(emit("float32 a[65536]\nfloat32 b[65536]"));
  EXPECT_THAT([&] { emit("float32 a[65536]\nif (y[0] > 0) {\nfloat32 b[65537]\n}"); }, throws_error("with 'b'"));
  EXPECT_THAT([&] { emit("int8 a[1]\nfloat64 b[65535]\nint8 c[7]"); }, throws_error("local memory"));
}

TEST(CudaTarget, IsTheBestThatTheCardCanLoad) {
  const cuda::Compiler v13{13000, {75, 80, 86, 90, 100, 120}};
  const cuda::Compiler v12{12040, {50, 70, 75, 80, 86, 90}};
  const auto choose = [](cuda::Card card, const std::vector<cuda::Compiler>& compilers) {
    return cuda::choose_target(card, compilers);
  };
  EXPECT_THAT(choose({90, 13000}, {v13, v12}), FieldsAre(0, 90, false));
  // A V100, which CUDA 13 has dropped.
  EXPECT_THAT(choose({70, 13000}, {v13, v12}), FieldsAre(1, 70, false));
  EXPECT_THAT([&] { choose({70, 13000}, {v13}); }, throws_error("NVRTC 13.0 compiles for sm_75 to sm_120"));
  // A card that is newer than some or all of them.
  EXPECT_THAT(choose({120, 13000}, {v12, v13}), FieldsAre(1, 120, false));
  EXPECT_THAT(choose({130, 14000}, {v12, v13}), FieldsAre(1, 120, true));
  // A driver that is older than some or all of them.
  EXPECT_THAT(choose({90, 12000}, {v13, v12}), FieldsAre(1, 90, false));
  EXPECT_THAT(choose({100, 12080}, {v13, v12}), FieldsAre(1, 90, true));
  EXPECT_THAT(choose({89, 12000}, {v12}), FieldsAre(0, 86, false));
}

}  // namespace
}  // namespace tc::testing
