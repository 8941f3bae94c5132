#include <gmock/gmock.h>

#include <limits>

#include <tc/ir/eval/interpreter.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/kernel/reductions.h>

namespace tc {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<double>;

std::string bound(const std::string& axis, const std::string& var, int size, const std::string& body) {
  return "thread_bind[" + axis + "] for (" + var + ", 0, " + std::to_string(size) + ") {\n" + body + "\n}\n";
}

std::string threads(int size, const std::string& body) { return bound("threadIdx.x", "t", size, body); }
std::string blocks(int size, const std::string& body) { return bound("blockIdx.x", "b", size, body); }

/// The body starts on line 2.
std::string typed(const std::string& body, int outputs = 4) {
  return "function f (int32 x[64], int32 out[" + std::to_string(outputs) + "]) {\n" + body + "}";
}

class Threads : public testing::Test {
 protected:
  Kernels make_all(const std::string& text) { return make_kernels(context_, parse_program(context_, {"test", text})); }
  Kernel make(const std::string& text) { return make_all(text).kernels.at(0); }

  Kernel make_like(const Kernel& input, const std::string& text) {
    return make_kernel_like(context_, parse_program(context_, {"test", text}), input);
  }

  /// Each buffer starts as 1, 2, 3, ... Gives the elements of `out`.
  static Numbers run(const Kernel& kernel) {
    std::vector<Argument> arguments;
    std::size_t out = 0;
    for (const KernelParameter& parameter : kernel.parameters) {
      Array array(parameter.type, shape_of(parameter, {}));
      for (std::size_t i = 0; i < array.size(); ++i) {
        array.set(i, convert({Type::UInt64, i + 1}, parameter.type).value_or(Value()));
      }
      if (parameter.name == "out") out = arguments.size();
      arguments.emplace_back(std::move(array));
    }
    interpret(kernel, arguments);
    const Array& array = std::get<Array>(arguments[out]);
    Numbers numbers;
    for (std::size_t i = 0; i < array.size(); ++i) {
      numbers.push_back(convert(array.get(i), Type::Float64).value_or(Value()).as_double());
    }
    return numbers;
  }

  Numbers run(const std::string& text) { return run(make(text)); }

  /// As `line: cause`.
  std::string failure(const std::string& text) {
    try {
      run(text);
    } catch (const Error& error) {
      return std::to_string(error.location().line) + ": " + error.cause();
    }
    return "it ran";
  }

  /// What thread 0 of 4 gets from `call`.
  double reduced(const std::string& call) {
    return run("function f (int32 x[64], float64 out[4]) {\n" + threads(4, "out[t] = float64(" + call + ")") + "}")[0];
  }

 private:
  Context context_;
};

TEST_F(Threads, ShareABufferAcrossABarrier) {
  const std::string body = "shared int32 tile[4]\n" + threads(4, "tile[t] = x[4 * b + t]") + "__syncthreads()\n" +
                           threads(3, "out[4 * b + t] = tile[3 - t]");
  EXPECT_THAT(run(typed(blocks(2, body), 8)), ElementsAre(4, 3, 2, 4, 8, 7, 6, 8));
}

TEST_F(Threads, KeepTheirOwnLocalsFromOneSiblingLoopToTheNext) {
  EXPECT_THAT(run(typed("int32 own[1]\n" + threads(4, "own[0] = 10 * t") + threads(2, "out[t] = own[0]"))),
              ElementsAre(0, 10, 3, 4));
  EXPECT_THAT(failure(typed("int32 own[1]\n" + threads(1, "own[0] = 1") + threads(2, "out[t] = own[0]"))),
              AllOf(HasSubstr("7: "), HasSubstr("before it is written, in thread 1 of block 0")));
}

TEST_F(Threads, RunLoopsOfTheirOwnLengthsBetweenBarriers) {
  const std::string body = R"(shared int32 sums[8]
    sums[t] = 0
    for (k, 0, t + 1) {
      sums[t] = sums[t] + x[k]
    }
    poly_for (half, 4, half > 0, -((half + 1) / 2)) {
      __syncthreads()
      if (t < half) {
        sums[t] = sums[t] + sums[t + half]
      }
    }
    if (t == 0) {
      out[0] = sums[0]
    })";
  EXPECT_THAT(run(typed(threads(8, body), 1)), ElementsAre(120));
}

TEST_F(Threads, ReduceUnderEverySpelling) {
  const std::string scratch = "_Buffer_<cinn_buffer_t*: 32>(shm32__fp32_reduce)";
  EXPECT_EQ(reduced("cinn_block_reduce_sum_fp32_internal(x[t])"), 10);
  EXPECT_EQ(reduced("cinn_block_reduce_prod_int64_internal_shm(x[t], " + scratch + ")"), 24);
  EXPECT_EQ(reduced("cinn_partial_block_reduce_max_fp16_internal_shm(-x[t], " + scratch + ", true)"), -1);
  EXPECT_EQ(reduced("cinn_block_reduce_min_uint8(x[t] + 253, " + scratch + ", false)"), 0);
  EXPECT_EQ(reduced("cinn_block_reduce_sum_int32(t, " + scratch + ", false)"), 6);
  EXPECT_EQ(reduced("cinn_block_reduce_all_internal(t < 3)"), 0);
  EXPECT_EQ(reduced("cinn_block_reduce_any_internal(t == 3)"), 1);
  EXPECT_EQ(reduced("cinn_block_reduce_sum_int32(x, 2, 3)"), 12);
  EXPECT_EQ(reduced("cinn_warp_reduce_max_fp64(Tensor(x, [64]), 0, 50)"), 50);
  EXPECT_EQ(reduced("cinn_warp_reduce_prod_bf16(x, 0, 0)"), 1);
  EXPECT_EQ(reduced("cinn_block_reduce_sum_int32_internal(2147483647)"), -4);
  EXPECT_EQ(reduced("cinn_block_reduce_max_int32_internal(t * cinn_block_reduce_sum_int32_internal(t))"), 18);
}

TEST_F(Threads, ReduceWithinEachWarpUnderTheFlag) {
  const auto sum = [](const std::string& flag) {
    return "cinn_block_reduce_sum_int32(x[t], _Buffer_<cinn_buffer_t*: 32>(shm32__int32_reduce), " + flag + ")";
  };
  EXPECT_THAT(run(typed(threads(64, "out[t / 32] = " + sum("false")), 2)), ElementsAre(2080, 2080));
  EXPECT_THAT(run(typed(threads(64, "out[t / 32] = " + sum("true")), 2)), ElementsAre(528, 1552));
  EXPECT_THAT(run(typed(threads(34, "out[t / 32] = " + sum("1")), 2)), ElementsAre(528, 67));
  EXPECT_THAT(run(typed(bound("threadIdx.y", "y", 2, threads(4, "out[y] = " + sum("true"))), 2)), ElementsAre(10, 10));
  // It is no barrier, so a whole warp may stay away, and it orders no accesses.
  EXPECT_THAT(run(typed(threads(64, "if (t < 32) {\nout[0] = " + sum("true") + "\n}"), 1)), ElementsAre(528));
  EXPECT_THAT(failure(typed(threads(64, "if (t < 31) {\nout[0] = " + sum("true") + "\n}"))), HasSubstr("divergent"));
  EXPECT_THAT(failure(typed(threads(64, "out[t] = t\nint32 s = " + sum("true") + "\nx[t] = out[63 - t]"), 64)),
              HasSubstr("data race"));
  EXPECT_THAT(failure(typed(threads(4, "out[t] = " + sum("t < 2")))),
              AllOf(HasSubstr("3: "), HasSubstr("`warp` flag")));
}

TEST_F(Threads, KeepAWarpsResultInAnUndeclaredCellOfTheirOwn) {
  const std::string body =
      "part[0] = cinn_block_reduce_sum_int32(t, _Buffer_<cinn_buffer_t*: 32>(shm32__int32_reduce), true)\nout[t / 32] "
      "= part[0]";
  EXPECT_THAT(run(threads(64, body)), ElementsAre(496, 1520));
}

TEST_F(Threads, ReduceAlongOneAxisOrInOneWarp) {
  const auto grid = [](const std::string& callee) {
    return typed(bound("threadIdx.y", "y", 2, threads(3, "out[3 * y + t] = " + callee + "(x[3 * y + t])")), 6);
  };
  EXPECT_THAT(run(grid("cinn_block_reduce_sum_int32_internal")), ElementsAre(6, 6, 6, 15, 15, 15));
  EXPECT_THAT(run(grid("cinn_discrete_reduce_sum_int32_internal_shm")), ElementsAre(5, 7, 9, 5, 7, 9));
  EXPECT_THAT(run(typed(threads(40, "out[t / 32] = cinn_warp_reduce_sum_int32(x, t / 32 * 10, 2)"), 2)),
              ElementsAre(3, 23));
  EXPECT_THAT(failure(typed(threads(4, "out[t] = cinn_warp_reduce_sum_int32(x, t, 2)"))), HasSubstr("disagree"));
  EXPECT_THAT(failure(typed(threads(4, "out[t] = cinn_warp_reduce_sum_int32(x, 63, 2)"))), HasSubstr("out of bounds"));
}

TEST(Reductions, HaveIdentities) {
  EXPECT_EQ(identity_of(Combiner::Sum, Type::Float32), Value::real(Type::Float32, -0.0));
  EXPECT_EQ(identity_of(Combiner::Max, Type::Int8), Value::integer(Type::Int8, -128));
  EXPECT_EQ(identity_of(Combiner::Min, Type::Int64).as_int(), std::numeric_limits<std::int64_t>::max());
  EXPECT_EQ(identity_of(Combiner::Min, Type::UInt16), Value::integer(Type::UInt16, 65535));
  EXPECT_EQ(identity_of(Combiner::All, Type::Bool), Value::boolean(true));
  EXPECT_EQ(identity_of(Combiner::Any, Type::Bool), Value::boolean(false));
}

TEST_F(Threads, RacesNameBothAccesses) {
  EXPECT_EQ(failure(typed(threads(4, "shared int32 tile[4]\ntile[t] = t\nout[t] = tile[3 - t]"))),
            "5: undefined behavior: a data race on `tile[3]`: thread 0 of block 0 reads it here, and thread 3 of "
            "block 0 writes it on line 4, with no barrier between");
  EXPECT_EQ(failure(typed(blocks(2, "out[b] = x[b]\n__syncthreads()\nx[1 - b] = 0"))),
            "3: undefined behavior: a data race on `x[1]`: thread 0 of block 1 reads it here, and thread 0 of "
            "block 0 writes it on line 5; nothing orders two blocks");
  EXPECT_EQ(failure(typed("parallel for (i, 1, 4) {\nout[i - 1] = out[i]\n}\n")),
            "3: undefined behavior: a data race on `out[1]`: the trip i = 2 writes it here, and the trip i = 1 reads "
            "it on line 3, in a parallel loop");
}

TEST_F(Threads, FindsEveryKindOfRace) {
  const std::string reused_tile =
      "for (k, 0, 2) {\nshared int32 tile[4]\ntile[t] = k\n__syncthreads()\n"
      "out[t] = tile[3 - t]\n}";
  for (const std::string& body : {
           threads(4, "out[0] = t"),
           threads(4, "out[0] = out[0] + 1"),
           threads(4, "out[0] = 7\nout[0] = 8"),
           threads(2, "if (t == 0) {\nout[0] = 7\n}\nout[0] = 8"),
           threads(4, "int32 seen = out[0]\nif (t == 3) {\nout[0] = 9\n}"),
           threads(4, "int32 seen = out[0]\nif (t == 0) {\nout[0] = 9\n}\n__syncthreads()"),
           "int32 seen = out[0]\n" + threads(4, "out[t] = seen + 1"),
           threads(4, reused_tile),
           threads(4, "x[t] = 0\nout[t] = cinn_warp_reduce_sum_int32(x, 0, 1)"),
           std::string("parallel for (i, 0, 2) {\nout[0] = 1\n}\n"),
           std::string("int32 s[1]\nparallel for (i, 0, 2) {\ns[0] = i\nout[i] = s[0]\n}\n"),
           std::string("parallel for (i, 0, 2) {\nparallel for (j, 0, 2) {\nout[j] = i\n}\n}\n"),
           std::string("parallel poly_for (i, 0, i < 4, 2) {\nout[0] = i\n}\n"),
           threads(2, "parallel for (i, 0, 2) {\nout[t] = i\n}\n__syncthreads()"),
       }) {
    EXPECT_THAT(failure(typed(body)), HasSubstr("a data race")) << body;
  }
}

TEST_F(Threads, FindsNoRaceWhereThereIsAnOrder) {
  for (const std::string& body : {
           blocks(2, threads(4, "out[0] = 7\nx[4 * b + t] = out[0]")),
           blocks(2, threads(4, "out[0] = 7\nx[4 * b + t] = out[0]\n__syncthreads()")),
           threads(4, "out[t] = t\n__syncthreads()\nx[t] = out[3 - t]\n__syncthreads()\nout[t] = 0"),
           threads(4, "out[0] = 0\nout[0] = cinn_block_reduce_sum_int32_internal(t)"),
           std::string("for (k, 0, 2) {\nparallel for (i, 0, 4) {\nout[(i + k) % 4] = x[k] + i\n}\n}\n"),
           std::string("parallel for (i, 0, 4) {\nint32 s[1]\ns[0] = x[0]\nout[i] = out[i] + s[0]\n}\n"),
           std::string("vectorize[4] for (i, 0, 4) {\nout[0] = out[0] + i\n}\n"),
       }) {
    EXPECT_EQ(failure(typed(body)), "it ran") << body;
  }
}

TEST_F(Threads, ReportsADivergentBarrier) {
  EXPECT_EQ(
      failure(typed(threads(4, "if (t % 2 == 0) {\n__syncthreads()\n}"))),
      "4: undefined behavior: a divergent barrier: thread 0 of block 0 reaches it, but thread 1 of block 0 does not");
  EXPECT_THAT(failure(typed(threads(4, "for (k, 0, t + 1) {\n__syncthreads()\n}"))), HasSubstr("divergent barrier"));
  EXPECT_THAT(failure(typed(threads(4, "if (t < 2) {\nout[t] = cinn_warp_reduce_sum_int32(x, 0, 2)\n}"))),
              HasSubstr("divergent warp reduction"));
  EXPECT_EQ(failure(typed(blocks(2, threads(4, "if (b == 1) {\n__syncthreads()\n}")))), "it ran");
}

TEST_F(Threads, RefusesStructuresThatNoLaunchRuns) {
  const std::string sum = "cinn_block_reduce_sum_int32_internal(x[0])";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {typed(threads(4, threads(4, "out[t] = 0"))), "3: cannot run a loop bound to `threadIdx.x` inside another"},
      {typed("out[0] = " + sum + "\n"), "2: cannot run a block reduction outside any thread"},
      {typed(threads(4, "out[t] = cinn_discrete_reduce_sum_int32_internal_shm(t)")), "bound to `threadIdx.y`"},
      {typed(threads(4, "out[t] = 0") + threads(2, "__syncthreads()")), "6: a divergent barrier: only some"},
      {typed(threads(4, "if (t > 0) {\nout[t] = " + sum + "\n}")), "4: a divergent reduction: only some"},
      {typed(threads(4, "out[t] = select(t > 1, " + sum + ", 0)")), "3: cannot run a reduction that `select`"},
      {typed(threads(4, "parallel for (i, 0, 2) {\n__syncthreads()\n}")), "inside a parallel loop"},
      {typed(threads(4, "int32 own[2]\nout[t] = cinn_warp_reduce_sum_int32(own, 0, 2)")), "each has its own"},
      {typed(threads(4, "out[t] = cinn_warp_reduce_sum_int32(t)")), "takes a tensor, an offset and a count"},
      {threads(4, "out[0] = out[0] + A[t]"), "2: cannot run a data race: threads update one cell"},
      {"out[0] = 0.0f\n" + threads(4, "out[0] = out[0] + A[t]"), "3: cannot run a data race: threads update one"},
      {blocks(4, "B[b] = A[b]") + "out[0] = B[1]", "4: cannot run a data race: blocks write `B`"},
      {threads(4, "out[t] = cinn_grid_reduce_sum_fp32(Tensor(A, [4]), 4, t)"), "across blocks"},
  };
  for (const auto& [text, reason] : cases) {
    EXPECT_THROW(make(text), Error) << text;
    EXPECT_THAT(failure(text), HasSubstr(reason));
  }
}

TEST_F(Threads, TellsADumpsTemporariesFromItsParameters) {
  const Kernel kernel = make(blocks(2, threads(4, "top[0] = cinn_block_reduce_max_fp32_internal(A[b, t])")) +
                             blocks(2, threads(1, "out[b] = top[0]")));
  EXPECT_EQ(kernel.parameters.size(), 2);
  EXPECT_THAT(run(kernel), ElementsAre(4, 8));
  EXPECT_THAT(run(blocks(2, threads(2, "A_shared[t] = A[b, t]\n__syncthreads()\nout[b, t] = A_shared[1 - t]"))),
              ElementsAre(2, 1, 4, 3));
  EXPECT_THAT(run(threads(4, "if (t < 1) {\nout[0] = A[t]\nout[0] = out[0] + 1.0f\n}")), ElementsAre(2));
  EXPECT_THAT(
      failure("function f (_A, _out) {\n" + threads(2, "T[t] = A[t]\n__syncthreads()\nout[t] = T[1 - t]") + "}"),
      HasSubstr("cannot tell whether threads share `T`"));
}

TEST_F(Threads, AFreeIndexCoversTheLoopsOnItsAxis) {
  EXPECT_THAT(run("if (threadIdx.x < 1) {\nB[threadIdx.x] = 0.0f\n}\n" + threads(3, "out[t] = 9.0f")),
              ElementsAre(9, 9, 9));
}

TEST_F(Threads, AnOptimizedDumpKeepsWhatWasInferred) {
  const Kernel input = make(R"(function f (_A, _out) {
    if (threadIdx.x < 4) {
      T[threadIdx.x % 2] = A[threadIdx.x * 0]
      out[0] = cinn_block_reduce_sum_fp32_internal(T[threadIdx.x % 2])
    }
  })");
  const Kernel output = make_like(input, R"(function f (_A, _out) {
    int32 i = int32(A[0])
    T[i] = A[0]
    out[0] = cinn_block_reduce_sum_fp32_internal(T[i])
  })");
  EXPECT_THAT(run(input), ElementsAre(4));
  EXPECT_THAT(run(output), ElementsAre(4));

  const std::string nest = threads(2, "out[i, t] = 0.0f");
  const Kernel whole = make("for (i, 0, 2) {\n" + nest + "}");
  EXPECT_TRUE(make_like(whole, "for (i, 0, 1) {\n" + nest + "}\nfor (i, 1, 2) {\n" + nest + "}").launch.perfect_nest);
  EXPECT_EQ(make_like(whole, "").parameters.size(), 1);
}

TEST_F(Threads, AModulesHostFunctionIsLeftOut) {
  const Kernels made = make_all(
      "Module m {\nfunction launch (args) {\ncinn_call_cuda_kernel(k, args)\n}\nfunction k (_A) {\nA[0] = 1.0f\n}\n}");
  ASSERT_EQ(made.kernels.size(), 1);
  EXPECT_EQ(made.kernels[0].name, "k");
  EXPECT_THAT(made.notes[0], HasSubstr("`launch` is a host function"));
}

}  // namespace
}  // namespace tc
