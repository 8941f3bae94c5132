#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

std::vector<Let> probes_of(const Program& program) {
  std::vector<Let> probes;
  for (const Stmt& outer : program.stmts) {
    walk(outer, [&](const Stmt& stmt) {
      if (const auto* let = stmt.as<Let>(); let != nullptr && let->var.type() == Type::Bool) probes.push_back(*let);
    });
  }
  return probes;
}

/// Optimizes without rules. Each bool named `known...` must become true, and any other must stay open.
void expect_probes(const std::string& text, Options options = {}) {
  options.level = 1;
  Context context;
  const Declarations types = {{"A", {Type::Int32}}, {"B", {Type::Int32}}, {"A__reduce_init", {Type::Int32}}};
  const Program input = parse_program(context, {"test", text}, types);
  const Program output = Optimizer(RuleSet()).optimize(context, input, options);
  const std::vector<Let> probes = probes_of(output);
  ASSERT_FALSE(probes.empty());
  ASSERT_EQ(probes.size(), probes_of(input).size()) << to_string(output);
  for (const Let& probe : probes) {
    const std::string found = probe.value.op() == Op::Literal ? to_string(probe.value) : "open";
    EXPECT_EQ(found, probe.var.text().starts_with("known") ? printed("true") : "open") << probe.var.text();
  }
}

TEST(Scope, ALoopBoundsItsVariableOnlyInside) {
  expect_probes(R"(function f (int32 n) {
    bool before = n >= 1
    for (i, 0, n) {
      bool known_bounds = i >= 0 and i < n
      bool known_to_run = n >= 1
      bool beyond = i + 1 < n
    }
    bool after = n >= 1
  })");
}

TEST(Scope, ACallInAConditionOrBoundEndsWhatTheRestOfItRead) {
  expect_probes(R"(
    if (A[0] > 0 and g(1) > 0) {
      bool after_condition = A[0] > 0
    }
    for (i, A[1], g(2)) {
      bool after_bound = i >= A[1]
    }
    if (A[2] > 0) {
      bool known_without_call = A[2] > 0
    })");
}

TEST(Scope, ASizeThatTheCallerDeclaresHasNoRangeOfItsOwn) {
  expect_probes("bool known_natural = S0 >= 0");
  expect_probes("bool natural = S0 >= 0", {.declared = {"S0"}});
}

TEST(Scope, EachBranchHasItsOwnSideOfTheCondition) {
  expect_probes(R"(function f (int32 x, int32 y) {
    if (x > 0 and y > 0) {
      bool known_then = x + y >= 2
    } else {
      bool known_else = min(x, y) <= 0
      bool one_side = x <= 0
    }
    bool after = x > 0
  })");
}

TEST(Scope, AnAssumptionHoldsToTheEndOfItsBlock) {
  expect_probes(R"(function f (int32 x, int32 y) {
    if (y > 0) {
      assume (x > 5)
      bool known = x > 0
    }
    bool after = x > 0
  }
  function g (int32 x) {
    assume (x > 5)
    bool known = x > 0
  }
  function h (int32 x) {
    bool elsewhere = x > 0
  })");
}

TEST(Scope, AnInnerNameHidesTheFactsAboutTheOuter) {
  expect_probes(R"(function f (int32 n) {
    for (i, 0, 4) {
      int32 outer = i
      for (i, 0, n) {
        bool inner = i < 4
        bool same = outer == i
      }
      for (i, i, 9) {
        bool hidden = i < 4
        bool known_end = i < 9
      }
      bool known_again = i < 4 and outer == i
    }
  })");
}

TEST(Scope, TheGuardOfALazyOperandHoldsOnlyThere) {
  EXPECT_TRUE(becomes("select(0 <= i and i < 8, i / 8, i / 9)", "select(0 <= i and i < 8, 0, i / 9)"));
  EXPECT_TRUE(becomes("select(i < 0 or i >= 8, j, i / 8) ^ (i / 9)", "select(i < 0 or i >= 8, j, 0) ^ (i / 9)"));
}

TEST(Scope, StoresAndUnknownCallsEndFactsAboutLoads) {
  expect_probes(R"(function f (int32 a[4], int32 b[4], int32 x) {
    assume (a[0] > 0 and b[0] > 0 and x > 0)
    bool known_at_first = a[0] > 0
    a[x] = -1
    bool stored = a[0] > 0
    bool known_apart = b[0] > 0
    touch()
    bool called = b[0] > 0
    bool known_scalar = x > 0
  })");
}

TEST(Scope, AStoreInABranchOutlastsTheBranch) {
  expect_probes(R"(function f (int32 a[4], int32 x) {
    int32 old = a[0]
    bool known = old == a[0]
    if (x > 0) {
      a[0] = 7
    }
    bool after = old == a[0]
  })");
}

TEST(Scope, ALaterTripSeesTheEffectsOfAnEarlierOne) {
  expect_probes(R"(function f (int32 a[4], int32 b[4]) {
    assume (a[0] > 0 and b[0] > 0)
    for (i, 0, 4) {
      bool before_store = a[0] > 0
      bool known_apart = b[0] > 0
      for (j, 0, 2) {
        a[j] = -1
      }
    }
    for (i, 0, 4) {
      bool before_barrier = b[0] > 0
      __syncthreads()
    }
  })");
}

TEST(Scope, UndeclaredBuffersAliasUnlessToldOtherwise) {
  const auto after_store_to = [](const std::string& buffer, const std::string& probe) {
    return "if (A[0] > 0) {\n" + buffer + "[0] = -1\n bool " + probe + " = A[0] > 0\n}\n";
  };
  expect_probes(after_store_to("B", "open"));
  expect_probes(after_store_to("B", "known"), {.no_alias = true});
  expect_probes(after_store_to("A", "open"), {.no_alias = true});
  expect_probes(after_store_to("A__reduce_init", "open"), {.no_alias = true});
}

TEST(Scope, ContradictoryFactsMergeNothing) {
  EXPECT_TRUE(stays("x + y", {.facts = "x < 0 and x > 0"}));
  EXPECT_TRUE(stays("x < z", {.facts = "x < y and y < z and z < x"}));
  expect_probes(R"(function f (int32 x, int32 y, int32 out[1]) {
    if (x < y) {
      assume (y < x)
      out[0] = x / y
    }
    bool after = x < y
  })");
}

TEST(Scope, FloatEqualityLicensesNoSubstitution) {
  EXPECT_TRUE(stays("1.0f / f", {.facts = "f == 0.0f"}));
  EXPECT_TRUE(stays("select(f == g, f, g)"));
  EXPECT_TRUE(becomes("i * 3", "6", {.facts = "i == 2"}));
}

TEST(Scope, UndeclaredSizesAndThreadIndicesHaveRanges) {
  expect_probes(R"(
    bool known_size = S0 >= 0ll and S12 >= 0ll
    bool empty_size = S0 >= 1ll
    bool huge_size = S0 <= 2147483647ll
    bool known_thread = threadIdx.x >= 0 and threadIdx.y < 1024
    bool last_thread = threadIdx.x < 1023
    bool known_block = blockIdx.x >= 0 and blockIdx.x < 2147483647
    bool last_block = blockIdx.x < 2147483646
  )");
  expect_probes("function f (int64 S0) {\n bool declared = S0 >= 0ll\n}");
  EXPECT_TRUE(stays("S0 >= 0"));
}

TEST(Scope, TheLaunchBoundsEachAxis) {
  expect_probes(R"(
    bool known_threads = threadIdx.x < 64 and threadIdx.y < 2 and threadIdx.z == 0
    bool last_thread = threadIdx.x < 63
    bool known_blocks = blockIdx.x < 4 and blockIdx.y < 8
    bool last_block = blockIdx.y < 7
  )",
                {.grid = {{4, 8, 1}}, .block = {{64, 2, 1}}});
}

}  // namespace
}  // namespace tc::egraph
