#include <thread>

#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

using Stops = std::array<std::int64_t, 3>;

/// At a constant, saturated, and at the budget.
Stops stops_of(const Statistics& counts) {
  return {counts.stopped_at_constant, counts.stopped_saturated, counts.stopped_at_budget};
}

TEST(Budget, EachGraphHasOneReasonToStop) {
  EXPECT_EQ(stops_of(simplify("min(x, y) <= x").statistics), (Stops{1, 0, 0}));
  EXPECT_EQ(stops_of(simplify("x / y").statistics), (Stops{0, 1, 0}));
}

TEST(Budget, RulesThatUndoEachOtherSaturate) {
  const Simplified result = simplify("x & y", {"rule a(x: int, y: int): x & y => x + y - (x | y)\n"
                                               "rule b(x: int, y: int): x | y => x + y - (x & y)"});
  EXPECT_EQ(result.text, printed("x & y"));
  EXPECT_EQ(stops_of(result.statistics), (Stops{0, 1, 0}));
}

TEST(Budget, RulesThatNeverEndAreStopped) {
  const std::string endless = "rule r(x: int, y: int): floormod(x, y) => floormod(x + y, y)  if y != 0";
  std::int64_t nodes_before = 0;
  for (const Effort effort : {Effort::Fast, Effort::Default, Effort::Max}) {
    const Simplified result = simplify("floormod(i, n)", {endless, "n > 0", {.effort = effort}});
    EXPECT_EQ(result.text, printed("floormod(i, n)"));
    EXPECT_EQ(stops_of(result.statistics), (Stops{0, 0, 1}));
    EXPECT_LE(result.statistics.rounds, Budget::of(effort).rounds);
    EXPECT_LE(result.statistics.nodes, 2 * Budget::of(effort).nodes.base);
    EXPECT_GT(result.statistics.nodes, std::exchange(nodes_before, result.statistics.nodes));
  }
}

TEST(Budget, AnEndlessRuleDoesNotStarveAnother) {
  const Given given{
      "rule r(x: int, y: int): floormod(x, y) => floormod(x + y, y)  if y != 0\n"
      "rule s(x: int, y: int): x & (x | y) => x",
      "n > 0"};
  EXPECT_TRUE(becomes("floormod(i, n) ^ (j & (j | k))", "floormod(i, n) ^ j", given));
}

struct Query {
  const char* text;
  const char* facts = "";
};

/// The same texts come with and without facts, and some need Z3 or have no model.
constexpr Query kQueries[] = {
    {"(j * 8 + i) / 8", "0 <= i and i < 8 and j >= 0"},
    {"(j * 8 + i) / 8"},
    {"int32(u & v) % n", "int32(u) < n"},
    {"int32(u & v) % n"},
    {"min(i, n) + max(i, n)", "i < n and n < i"},
    {"min(i, n) + max(i, n)"},
    {"select(n > 0, i / n * n + i % n, i)"},
    {"l / 4ll / 8ll * 32ll + l % 32ll"},
    {"select(f < g, f, g)"},
};

/// The result, and the work that it took.
std::string answer(Optimizer& optimizer, const Query& query) {
  const Statistics before = optimizer.statistics();
  const Simplified result = simplify(optimizer, query.text, query.facts);
  return result.text + " nodes " + std::to_string(result.statistics.nodes - before.nodes) + " z3 " +
         std::to_string(result.statistics.z3_calls - before.z3_calls);
}

std::vector<std::string> fresh_answers() {
  std::vector<std::string> answers;
  for (const Query& query : kQueries) {
    Optimizer optimizer(builtin_rules());
    answers.push_back(answer(optimizer, query));
  }
  return answers;
}

TEST(Optimizer, NoAnswerDependsOnAnEarlierCall) {
  const std::vector<std::string> expected = fresh_answers();
  ASSERT_TRUE(expected[0].starts_with("j nodes")) << expected[0];
  Optimizer optimizer(builtin_rules());
  for (const Query& earlier : kQueries) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      answer(optimizer, earlier);
      EXPECT_EQ(answer(optimizer, kQueries[i]), expected[i]) << "after " << earlier.text;
    }
  }
}

TEST(Optimizer, TwoThreadsShareTheRules) {
  constexpr std::size_t kRepeats = 5;
  const auto work = [](std::vector<std::string>& answers) {
    Optimizer optimizer(builtin_rules());
    for (std::size_t i = 0; i < kRepeats * std::size(kQueries); ++i) {
      answers.push_back(answer(optimizer, kQueries[i % std::size(kQueries)]));
    }
  };
  std::vector<std::string> first;
  std::vector<std::string> second;
  std::thread other(work, std::ref(second));
  work(first);
  other.join();
  EXPECT_EQ(first, second);
  const std::vector<std::string> expected = fresh_answers();
  for (std::size_t i = 0; i < first.size(); ++i) EXPECT_EQ(first[i], expected[i % expected.size()]);
}

TEST(Optimizer, ThreadsLeaveTheResultInTheCallersContext) {
  std::string text;
  for (const char* name : {"f", "g", "h"}) {
    text += std::string("function ") + name + " (int32 A[n], int32 n) {\n for (i, 0, n) {\n A[i % n] = i + 0\n }\n}\n";
  }
  Context context;
  const Program input = parse_program(context, {"input", text});
  const auto exprs_with = [&](int jobs) {
    std::vector<Expr> exprs;
    const Program output = Optimizer(builtin_rules()).optimize(context, input, {.jobs = jobs});
    EXPECT_EQ(to_string(output).find('%'), std::string::npos);
    for (const Stmt& function : output.stmts) {
      walk(function, [&](const Stmt& stmt) { for_each_expr(stmt, [&](Expr e) { exprs.push_back(e); }); });
    }
    return exprs;
  };
  EXPECT_TRUE(exprs_with(3) == exprs_with(1));
}

TEST(Optimizer, LevelZeroChangesNothing) { EXPECT_TRUE(stays("x + 0", {.options = {.level = 0}})); }

}  // namespace
}  // namespace tc::egraph
