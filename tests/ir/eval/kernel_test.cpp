#include <tc/ir/kernel/kernel.h>

#include <gtest/gtest.h>

#include <tc/ir/eval/interpreter.h>

namespace tc {
namespace {

class KernelTest : public testing::Test {
 protected:
  Kernel make(const std::string& text, const KernelOptions& options = {}) {
    return make_kernels(context_, parse_program(context_, {"test", text}), options).kernels.at(0);
  }

  /// Zeroed buffers, and 5 for every scalar.
  static std::vector<Argument> arguments_for(const Kernel& kernel) {
    Valuation scalars;
    for (const KernelParameter& parameter : kernel.parameters) scalars[parameter.name] = Value::integer(Type::Int64, 5);
    std::vector<Argument> arguments;
    arguments.reserve(kernel.parameters.size());
    for (const KernelParameter& parameter : kernel.parameters) {
      arguments.push_back(parameter.shape ? Argument(Array(parameter.type, shape_of(parameter, scalars)))
                                          : Argument(Value::integer(parameter.type, 5)));
    }
    return arguments;
  }

  /// Runs the kernel, and lists its parameters with their shapes.
  std::string signature(const std::string& text, const KernelOptions& options = {}) {
    const Kernel kernel = make(text, options);
    std::vector<Argument> arguments = arguments_for(kernel);
    interpret(kernel, arguments);
    std::string all = kernel.name;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      all += " " + kernel.parameters[i].name;
      if (const auto* array = std::get_if<Array>(&arguments[i])) {
        for (const std::int64_t extent : array->shape()) all += ":" + std::to_string(extent);
      }
    }
    return all;
  }

  void expect_failure(const std::string& text, int line, const std::string& cause) {
    try {
      signature(text);
      ADD_FAILURE() << "ran: " << text;
    } catch (const Error& error) {
      EXPECT_EQ(error.location().line, line) << error.what();
      EXPECT_NE(error.cause().find(cause), std::string::npos) << error.what();
    }
  }

 private:
  Context context_;
};

TEST_F(KernelTest, InfersShapes) {
  EXPECT_EQ(signature("for (i, 0, S0 * 8) {\n B[i / 8, i % 8] = A[2 * i + 1]\n}"), "kernel B:5:8 A:80 S0");
  EXPECT_EQ(signature("for (i, 0, S0 * S1) {\n B[i / S1, i % S1] = 0.0f\n}"), "kernel B:5:5 S0 S1");
  EXPECT_EQ(signature("for (i, 0, 18) {\n B[i] = select(i >= 1 and i < 17, A[i - 1], 0.0f)\n}"), "kernel B:18 A:16");
  EXPECT_EQ(signature("function f (_A, _C) {\n for (i, 0, 4) {\n T[i] = A[i]\n C__reduce_init[i] = T[i]\n}\n}"),
            "f A:4 C:4");
}

TEST_F(KernelTest, BoundsAnIndexThatPassesThroughFloats) {
  EXPECT_EQ(signature("for (i, 0, 8) {\n B[i] = A[int32(floor(float32(i) / 2))]\n}"), "kernel B:8 A:4");
  EXPECT_EQ(signature("for (i, 0, 8) {\n B[i] = A[int32(round(7.0f - float32(i) * 0.3f))]\n}"), "kernel B:8 A:8");
  expect_failure("for (i, 0, 8) {\n B[i] = A[int32(1.0f / float32(i))]\n}", 2, "no bound");
}

TEST_F(KernelTest, DividesByTheVariableOfAnEmptyLoop) {
  EXPECT_EQ(signature("B[3] = 0.0f\nfor (i, 1, 0) {\n B[3 / i] = 1.0f\n}"), "kernel B:4");
}

TEST_F(KernelTest, SizesFreeThreadIndices) {
  EXPECT_EQ(signature("if (threadIdx.x < 12) {\n B[threadIdx.x] = 1.0f\n}"), "kernel B:12");
  EXPECT_EQ(signature("B[blockIdx.y] = 1.0f", {.grid = {{1, 7, 1}}}), "kernel B:7");
  expect_failure("\nB[blockIdx.y] = 1.0f", 2, "--grid");
}

TEST_F(KernelTest, RefusesWhatCannotRun) {
  expect_failure("\nB[0] = A[int32(C[0])]", 2, "no bound");
  expect_failure("\nlaunch(1)", 2, "not a known function");
  expect_failure("\nB[Ramp(0,1,n)] = Broadcast(1.0f,n)", 2, "cannot run");
}

TEST_F(KernelTest, LocatesUndefinedBehavior) {
  const std::string header = "function f (int32 A[2, 3], int32 n) {\n";
  expect_failure(header + "A[0, n - 2] = 1\n}", 2, "index 2 of `A` is 3");
  expect_failure(header + "A[0, 0] = n / A[1, 1]\n}", 2, "division by zero");
  expect_failure(header + "assume (n < 5)\n}", 2, "is false");
  expect_failure(header + "for (i, 0, 2) {\nint32 t[2]\nt[i] = 1\nA[0, 0] = t[0]\n}\n}", 5, "before it is written");
}

TEST_F(KernelTest, AStepThatUsesItsVariableStillBoundsIt) {
  EXPECT_EQ(signature("poly_for (j, 9, j > 0, 0 - (C[j] & 1) - 1) {\nD[j] = 1.0f\n}"), "kernel C:10 D:10");
}

TEST_F(KernelTest, RunsLoopsBindingsAndStores) {
  const Kernel kernel = make(R"(function f (int32 A[1], int32 n) {
    for (i, 2, n) {
      ScheduleBlock(A) {
        i, n = axis.bind(n, i)
        A[0] = A[0] * 100 + i * 10 + n
      }
    }
    poly_for (k, 1, k < n, 2) {
      A[0] = A[0] * 10 + k
    }
  })");
  std::vector<Argument> arguments = arguments_for(kernel);
  interpret(kernel, arguments);
  EXPECT_EQ(std::get<Array>(arguments[0]).get(0).as_int(), 52535413);
  arguments[0] = Array(Type::Int32, {2});
  EXPECT_THROW(interpret(kernel, arguments), Error);
}

}  // namespace
}  // namespace tc
