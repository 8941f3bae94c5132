// The quick differential run, and evidence that it can fail. `tc-differential` makes the long run.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <set>
#include <tuple>

#include <tc/ir/eval/interpreter.h>
#include <tc/rules/builtin.h>
#include <tc/tests/differential/campaign.h>

namespace tc::differential {
namespace {

using testing::HasSubstr;

/// A run in which few cases are defined, or few are changed, would show nothing.
void expect_agreement(Subject subject, int seeds, int least_percent_changed) {
  const int count = seeds_to_try(seeds);
  const std::vector<Executor> executors = available_executors();
  Campaign campaign(subject, builtin_rules(), executors);
  campaign.run(0, count);
  const Tally& tally = campaign.tally();
  std::cout << describe(tally) << "\n";
  for (const Failure& failure : tally.failures) ADD_FAILURE() << describe(failure);
  EXPECT_GE(tally.defined * 100, count * 80);
  EXPECT_GE(tally.changed * 100, count * least_percent_changed);
  EXPECT_GE(tally.runs, count * 8);
}

TEST(Differential, ExpressionsKeepTheirValues) { expect_agreement(Subject::Expressions, 1440, 30); }
TEST(Differential, ProgramsKeepTheirEffects) { expect_agreement(Subject::Programs, 144, 55); }
TEST(Differential, ProgramsWithBarriersKeepTheirEffects) { expect_agreement(Subject::BarrierPrograms, 72, 55); }

TEST(Differential, SeedsCoverEveryLevelTargetAndEffort) {
  std::set<std::tuple<int, std::optional<Target>, Effort>> seen;
  for (std::uint64_t seed = 1000; seed < 1072; ++seed) {
    const Options options = options_for(seed);
    seen.emplace(options.level, options.target, options.effort);
  }
  EXPECT_EQ(seen.size(), 27);
}

TEST(Differential, ProgramsHoldEveryConstruct) {
  std::string all;
  for (std::uint64_t seed = 0; seed < 144; ++seed) {
    Choices choices(seed);
    const Trial trial{generate_program(choices), seed};
    all += trial.subject.text + command_line(trial);
  }
  for (const char* construct :
       {"parallel for", "vectorize[4] for", "unroll for", "poly_for", "thread_bind[threadIdx.x]", "axis.bind", "assume",
        "} else {", "int32 t[", "int32 B[2]", "unknown_int32(", "A__reduce_init[", "(S0, _", "--no-alias", "--grid",
        "--assume", "for (x, ", " % S1)", "for (k, 0, int64(S0 * S1))"}) {
    EXPECT_NE(all.find(construct), std::string::npos) << construct;
  }
  for (const Name& scalar : scalar_inputs()) EXPECT_TRUE(mentions(all, type_name(scalar.type))) << scalar.name;
}

TEST(Differential, ProgramsWithBarriersComeWithAndWithoutSiblingLoops) {
  constexpr int kCount = 72;
  int with_siblings = 0;
  for (std::uint64_t seed = 0; seed < kCount; ++seed) {
    Choices choices(seed);
    const std::string text = generate_barrier_program(choices).text;
    EXPECT_THAT(text, testing::AllOf(HasSubstr("shared int32 U[4]"), HasSubstr("__syncthreads()")));
    with_siblings += text.find("thread_bind[threadIdx.x]") != text.rfind("thread_bind[threadIdx.x]") ? 1 : 0;
  }
  EXPECT_GE(with_siblings * 3, kCount);
  EXPECT_LE(with_siblings * 3, kCount * 2);
}

Failure first_failure(Campaign campaign) {
  for (std::uint64_t seed = 0; seed < 2000 && campaign.tally().failures.empty(); ++seed) campaign.run(seed, 1);
  return campaign.tally().failures.empty() ? Failure() : campaign.tally().failures.front();
}

/// The rule is wrong only where `x` is negative.
Failure failure_of_bad_rule(Subject subject) {
  const Source bad = {"bad.rules", "rule bad(x: int): max(x, 0) => x\n"};
  return first_failure({subject, load_rules({bad}, BuiltinRules::Include), {}});
}

TEST(Differential, FindsAndShrinksABadRuleInAnExpression) {
  const Failure failure = failure_of_bad_rule(Subject::Expressions);
  EXPECT_EQ(failure.verdict.stage, "the interpreter on the output");
  EXPECT_THAT(failure.verdict.input, HasSubstr("cinn_max("));
  EXPECT_LE(failure.verdict.input.size(), 80) << describe(failure);
}

TEST(Differential, FindsAndShrinksABadRuleInAProgram) {
  const Failure failure = failure_of_bad_rule(Subject::Programs);
  const std::string report = describe(failure);
  std::cout << report;
  EXPECT_EQ(failure.verdict.stage, "the interpreter on the output");
  EXPECT_THAT(failure.verdict.input, HasSubstr("cinn_max("));
  EXPECT_LE(std::ranges::count(failure.verdict.input, '\n'), 8);
  Choices choices(failure.seed);
  EXPECT_LT(failure.verdict.input.size() * 2, generate_program(choices).text.size());
  EXPECT_THAT(report, HasSubstr("seed " + std::to_string(failure.seed)));
  EXPECT_THAT(report, HasSubstr("--effort="));
  EXPECT_THAT(report, HasSubstr("inputs:\n  "));
}

TEST(Differential, FindsAnExecutorThatDisagrees) {
  const Executor idle = {"an idle executor", [](const Kernel&) { return [](std::span<Argument* const>) {}; }};
  for (const Subject subject : {Subject::Expressions, Subject::Programs, Subject::BarrierPrograms}) {
    EXPECT_THAT(first_failure({subject, builtin_rules(), {idle}}).verdict.stage, HasSubstr(idle.name));
  }
}

TEST(Differential, ShrinksACrash) {
  const Executor fatal = {"a fatal executor", [](const Kernel&) -> Runner { std::_Exit(1); }};
  const Failure failure = first_failure({Subject::Programs, builtin_rules(), {fatal}});
  EXPECT_EQ(failure.verdict.stage, "a crash");
  EXPECT_LE(std::ranges::count(failure.verdict.input, '\n'), 5) << describe(failure);
}

}  // namespace
}  // namespace tc::differential
