#include <tc/codegen/run/bind.h>
#include <tc/tests/codegen/edge_kernels.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {

TEST_P(Agreement, ExactOperationsOnEdgeValues) {
  for (int i = 0; is_known(static_cast<Type>(i)); ++i) {
    SCOPED_TRACE(type_name(static_cast<Type>(i)));
    const EdgeKernel edges(static_cast<Type>(i), true);
    expect_agreement(edges.kernel, edges.arguments);
  }
}

TEST_P(Agreement, MathFunctionsOnEdgeValues) {
  for (const Type type : {Type::Float16, Type::BFloat16, Type::Float32, Type::Float64}) {
    SCOPED_TRACE(type_name(type));
    const EdgeKernel edges(type, false);
    expect_agreement(edges.kernel, edges.arguments);
  }
}

TEST_P(Agreement, ScalarParametersOfEveryType) {
  expect_agreement(R"(
function f (bool a, int8 b, int16 c, int32 d, int64 e, uint8 g, uint16 h, uint32 i, uint64 j, float16 k, bfloat16 l, float32 m, float64 n, float64 out[13]) {
  out[0] = float64(a)
  out[1] = float64(b)
  out[2] = float64(c)
  out[3] = float64(d)
  out[4] = float64(e)
  out[5] = float64(g)
  out[6] = float64(h)
  out[7] = float64(i)
  out[8] = float64(j)
  out[9] = float64(k)
  out[10] = float64(l)
  out[11] = float64(m)
  out[12] = n
})",
                   {"a=true", "b=-128", "c=-300", "d=-70000", "e=-5000000000", "g=255", "h=65535", "i=4294967295",
                    "j=18446744073709551615", "k=0.1", "l=-0.1", "m=0.1", "n=0.1"});
}

TEST_P(Agreement, Float16OverflowsEvenWithFewSignificantBits) {
  expect_agreement(R"(
function f (int32 x, float32 out[3]) {
  out[0] = float32(float16(x << 31))
  out[1] = float32(float16(float32(x & 65536)))
  out[2] = float32(float16(x & 256) * float16(x & 512))
})",
                   {"x=-1"});
}

TEST_P(Agreement, BFloat16ParameterIsFirstUsedInABranch) {
  expect_agreement(R"(
function f (int32 x, bfloat16 b, float32 out[1]) {
  if (x > 0) {
    out[0] = float32(b)
  }
})",
                   {"x=1", "b=-0.1"});
}

TEST_P(Agreement, GuardsAreLazy) {
  expect_agreement(R"(
function pad (float32 x[S0], float32 out[(S0 + 2ll)], int32 q[3, 5], int64 S0) {
  for (i, 0ll, S0 + 2ll) {
    out[i] = select(i >= 1ll and i <= S0, x[i - 1ll], -1.0f)
  }
  for (d, 0, 5) {
    q[0, d] = select(d != 0, 100 / d, -1)
    q[1, d] = int32(d != 0 and 100 / d > 30)
    q[2, d] = int32(d == 0 or 100 % d > 0)
  }
})");
}

TEST_P(Agreement, LoopsAndScopes) {
  expect_agreement(R"(
function scopes (int32 n[1], int64 out[6, S0], int64 S0) {
  n[0] = 3
  for (i, 0, n[0]) {
    n[0] = n[0] + 1
  }
  for (i, 5, 2) {
    n[0] = -1
  }
  int64 last = S0 - 1ll
  int64 S0 = 2ll
  poly_for (i, 1, i <= last, 2) {
    int32 i = i * 10
    out[1, i / 10] = i + S0
  }
  unroll for (i, 0, 2) {
    for (j, 2, 4) {
      ScheduleBlock(swap) {
        i, j = axis.bind(j, i)
        if (j == 0) {
          out[i, j] = 7ll
        } else {
          out[i, j] = i - j
        }
      }
    }
  }
  out[5, last] = 9ll
})");
}

TEST_P(Agreement, ThreadNestWithLocalBuffers) {
  for (const char* size : {"S0=1", "S0=13"}) {
    expect_agreement(R"(
function softmax (float32 x[S0, 37], float32 out[S0, 37], int64 S0) {
  assume (S0 >= 1ll)
  thread_bind[blockIdx.x] for (blockIdx.x, 0ll, (S0 + 3ll) / 4ll) {
    thread_bind[threadIdx.x] for (threadIdx.x, 0ll, 4ll) {
      int64 row = blockIdx.x * 4ll + threadIdx.x
      if (row < S0) {
        float32 e[37]
        float32 sum[1]
        sum[0] = 0.0f
        for (k, 0, 37) {
          e[k] = exp(x[row, k])
          sum[0] = sum[0] + e[k]
        }
        for (k, 0, 37) {
          out[row, k] = e[k] / sum[0]
        }
      }
    }
  }
})",
                     {size});
  }
}

TEST_P(Agreement, NamesThatCxxReserves) {
  expect_agreement(R"(
function exp (float32 new[4], float32 a.b[4], float32 a_b[4], float32 NAN, float32 expf, float32 __global__, int32 warpSize) {
  for (class, 0, 4) {
    float32 tc = min(new[class], NAN) + __global__
    a.b[class] = exp(tc) + expf
    a_b[class] = tc * float32(warpSize)
  }
})");
}

TEST_P(Agreement, DeepAndSharedExpressions) {
  Context context;
  Kernel kernel = kernel_from(context, "function f (uint32 out[2], uint32 x) {\nout[0] = x\nout[1] = x\n}");
  const Expr x = context.var("x", Type::UInt32);
  const Expr zero = context.binary(Op::Sub, x, x);
  Expr deep = x;
  for (int i = 0; i < 400; ++i)
    deep = context.binary(i % 2 == 0 ? Op::Add : Op::BitXor, deep, context.integer(Type::UInt32, i));
  Expr shared = x;
  for (int i = 0; i < 8; ++i) shared = context.binary(Op::Add, context.binary(Op::Mul, shared, shared), x);
  kernel.body.stmts.at(0).as<Store>()->value = deep;
  kernel.body.stmts.at(1).as<Store>()->value = context.select(zero, context.binary(Op::Div, shared, zero), shared);
  expect_agreement(kernel, bind_arguments(kernel, {}).arguments);
}

TEST_P(Agreement, SiblingLoopsShareThreadsAcrossABarrier) {
  Context context;
  const Kernel kernel = kernel_from(context, R"(
function reverse (int32 x[3, 8], int32 out[3, 8]) {
  thread_bind[blockIdx.x] for (b, 0, 3) {
    shared int32 tile[8]
    thread_bind[threadIdx.x] for (t, 0, 8) {
      tile[t] = x[b, t]
    }
    __syncthreads()
    thread_bind[threadIdx.x] for (t, 1, 5) {
      out[b, t] = tile[7 - t]
    }
  }
})");
  std::vector<Argument> arguments = bind_arguments(kernel, {}).arguments;
  if (!GetParam().has_threads) {
    EXPECT_THAT([&] { GetParam().run(kernel, arguments); }, throws_error("perfect nest"));
    return;
  }
  GetParam().run(kernel, arguments);
  for (std::size_t i = 0; i < 24; ++i) {
    const std::size_t t = i % 8;
    const Value expected = t >= 1 && t < 5 ? std::get<Array>(arguments[0]).get(i - t + 7 - t) : Value{};
    EXPECT_EQ(std::get<Array>(arguments[1]).get(i).as_int(), expected.as_int()) << i;
  }
}

}  // namespace tc::testing
