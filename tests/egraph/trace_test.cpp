#include <gmock/gmock.h>

#include <tc/egraph/trace.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

namespace tc::egraph {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using Outcome = Trace::Attempt::Outcome;

constexpr const char* kRules = R"(
  rule swap(a: int, b: int): floordiv(a, b) => floordiv(-a, -b)
  rule split(x: int, y: int, c: int): (x * c + y) / c => x  if x >= 0 and 0 <= y and y < c
  rule small(x: int, c: const int): x % c => x  if c > 4 and 0 <= x and x < c
  rule scale(x: int, y: int, c: const int): floordiv(x, c) < y => x < y * c  if c > 0
)";

Trace traced(const std::string& text, const std::string& facts, Trace::Wanted wanted) {
  Trace trace{.wanted = std::move(wanted)};
  simplify(text, {kRules, facts, {.trace = &trace}});
  return trace;
}

Trace::Attempt only_attempt(const std::string& rule, const std::string& text, const std::string& facts = "") {
  const Trace trace = traced(text, facts, {.attempts_of = rule});
  EXPECT_EQ(trace.attempts.size(), 1);
  return trace.attempts.empty() ? Trace::Attempt() : trace.attempts[0];
}

TEST(Trace, AnExplanationHasOnlyTheStepsAndFactsThatAreNeeded) {
  const Trace trace = traced("(i * 8 + j) / 8 % 16 + floordiv(x, 3)",
                             "i >= 0 and i < 16 and j >= 0 and j < 8 and x > 7", {.explanations = true});
  ASSERT_EQ(trace.explanations.size(), 1);
  const Trace::Explanation& explanation = trace.explanations[0];
  EXPECT_EQ(explanation.output, printed("i + floordiv(x, 3)"));
  ASSERT_THAT(explanation.steps, ElementsAre(Field(&Trace::Step::rule, "split"), Field(&Trace::Step::rule, "small")));
  EXPECT_EQ(explanation.steps[0].line, 3);
  EXPECT_EQ(explanation.steps[1].before, printed("i % 16"));
  EXPECT_THAT(explanation.steps[1].facts, ElementsAre("(i >= 0)", "(i < 16)"));
  EXPECT_THAT(explanation.facts, testing::Not(testing::Contains("(x > 7)")));
}

TEST(Trace, AStepNamesTheRungThatSettledIt) {
  const Trace trace = traced("(i * n + j) / n", "i >= 0 and j >= 0 and j < k and k <= n", {.explanations = true});
  ASSERT_EQ(trace.explanations.size(), 1);
  EXPECT_THAT(trace.explanations[0].steps, ElementsAre(Field(&Trace::Step::settled_by, "bounds procedure")));
}

TEST(Trace, APartOfAResultThatFoldsAwayIsShownAsACondition) {
  Trace trace{.wanted = {.explanations = true}};
  const Given given{"rule r(x: int, y: int, d: int): floordiv(x * d + y, d) => x + floordiv(y, d)  if d != 0",
                    "j >= 0 and j < 8",
                    {.trace = &trace}};
  EXPECT_EQ(simplify("floordiv(i * 8 + j, 8)", given).text, "i");
  ASSERT_EQ(trace.explanations.size(), 1);
  EXPECT_THAT(trace.explanations[0].steps, ElementsAre(Field(&Trace::Step::condition, "(floordiv(j, 8) == 0)")));
}

TEST(Trace, NothingIsExplainedWhereNothingChanges) {
  EXPECT_THAT(traced("floordiv(x, 3)", "", {.explanations = true}).explanations, IsEmpty());
}

TEST(Trace, AnAttemptSaysWhichConditionFailed) {
  const Trace::Attempt on_constants = only_attempt("small", "x % 3");
  EXPECT_EQ(on_constants.outcome, Outcome::ConditionFalse);
  EXPECT_EQ(on_constants.condition, "(3 > 4)");

  const Trace::Attempt on_values = only_attempt("small", "x % 8", "x >= 0 and x <= 8");
  EXPECT_EQ(on_values.condition, "(x < 8)");
  EXPECT_THAT(on_values.counterexample, ElementsAre("x = 8"));
}

TEST(Trace, AnAttemptSaysWhatBecameOfItsResult) {
  EXPECT_EQ(only_attempt("small", "x % 8", "x >= 0 and x < 8").outcome, Outcome::Used);
  EXPECT_EQ(traced("floordiv(x, y)", "", {.attempts_of = "swap"}).attempts.at(0).outcome, Outcome::LostOnCost);
  EXPECT_EQ(traced("floordiv(x, 4) < y", "", {.attempts_of = "scale"}).attempts.at(0).outcome, Outcome::Unsafe);
}

TEST(Trace, TracingChangesNeitherResultsNorCounts) {
  Optimizer plain(builtin_rules());
  Optimizer watched(builtin_rules());
  Trace trace{.wanted = {true, true, true, "dominated_operand"}};
  for (const char* text : {"min(i, i + j * j) / 4 * 4 + i % 4", "select(i < j, min(i, j), i - j * 0)", "i * n / n"}) {
    EXPECT_EQ(simplify(watched, text, "i >= 0", {.trace = &trace}).text, simplify(plain, text, "i >= 0").text);
  }
  EXPECT_EQ(watched.statistics().nodes, plain.statistics().nodes);
  EXPECT_EQ(watched.statistics().matches, plain.statistics().matches);
  EXPECT_EQ(trace.explanations.size(), 3);
}

TEST(Trace, AUsersRuleSeesWhatAFinalRuleReplaces) {
  const Source file{"mine.rules", "rule mine(x: int, a: const int, b: const int): x / a % b => x % (a * b) / a"};
  Optimizer optimizer(load_rules({file}, BuiltinRules::Include));
  Trace trace{.wanted = {.work = true}};
  simplify(optimizer, "i / 4 % 8", "i >= 0", {.trace = &trace});
  EXPECT_GT(trace.rules["mine"].firings, 0);
}

}  // namespace
}  // namespace tc::egraph
