#include <tc/tests/differential/campaign.h>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <tc/tests/differential/isolation.h>

namespace tc::differential {
namespace {

constexpr const char* kCrash = "a crash";

}  // namespace

Campaign::Campaign(Subject subject, RuleSet rules, std::vector<Executor> executors)
    : subject_(subject), optimizer_(std::move(rules)), executors_(std::move(executors)) {}

Case Campaign::generate(Choices& choices) const {
  if (subject_ == Subject::BarrierPrograms) return generate_barrier_program(choices);
  return subject_ == Subject::Programs ? generate_program(choices) : generate_expression(choices);
}

std::vector<Verdict> Campaign::check(std::span<const Trial> trials, std::span<const Executor> executors) {
  if (auto verdicts = in_child_process([&] { return check_here(trials, executors); })) return std::move(*verdicts);
  if (trials.size() == 1) return {{.stage = kCrash, .input = trials[0].subject.text}};
  std::vector<Verdict> verdicts;
  for (const Trial& trial : trials) verdicts.push_back(check({&trial, 1}, executors).front());
  if (std::ranges::count(verdicts, kCrash, &Verdict::stage) == 0) {
    verdicts[0].stage = kCrash;
    verdicts[0].failure = fmt::format("in a batch of {} cases from this one on", trials.size());
  }
  return verdicts;
}

std::vector<Verdict> Campaign::check_here(std::span<const Trial> trials, std::span<const Executor> executors) {
  if (subject_ == Subject::Expressions) return check_expressions(optimizer_, executors, trials);
  std::vector<Verdict> verdicts;
  verdicts.reserve(trials.size());
  for (const Trial& trial : trials) verdicts.push_back(check_program(optimizer_, executors, trial));
  return verdicts;
}

void Campaign::run(std::uint64_t first_seed, std::uint64_t count) {
  constexpr std::uint64_t kBatch = 50;
  for (std::uint64_t done = 0; done < count; done += kBatch) {
    std::vector<Trial> trials;
    for (std::uint64_t i = done; i < std::min(count, done + kBatch); ++i) {
      Choices choices(first_seed + i);
      trials.push_back({generate(choices), first_seed + i});
    }
    const bool compiles = batches_++ % compile_every_ == 0;
    const std::vector<Verdict> verdicts = check(trials, compiles ? executors_ : std::span<const Executor>());
    tally_.compiled += compiles ? trials.size() : 0;
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Verdict& verdict = verdicts[i];
      ++tally_.cases;
      tally_.runs += verdict.runs;
      tally_.defined += verdict.runs > 0 ? 1 : 0;
      tally_.changed += verdict.runs > 0 && verdict.is_changed ? 1 : 0;
      if (!verdict.stage.empty()) tally_.failures.push_back(shrunk(trials[i].seed, verdict));
    }
  }
}

Failure Campaign::shrunk(std::uint64_t seed, const Verdict& found) {
  Choices original(seed);
  const Trial whole{generate(original), seed};
  Failure smallest{seed, command_line(whole), found};
  // Compiling is slow, so the executors take part only if the failure needs them.
  std::span<const Executor> executors;
  if (check({&whole, 1}, executors).front().stage != found.stage) executors = executors_;
  if (check({&whole, 1}, executors).front().stage != found.stage) return smallest;
  const auto fails = [&](Choices choices) {
    const Trial trial{generate(choices), seed};
    Verdict verdict = std::move(check({&trial, 1}, executors).front());
    if (verdict.stage != found.stage) return false;
    smallest = {seed, command_line(trial), std::move(verdict)};
    return true;
  };
  shrink(std::move(original), [this](Choices& choices) { generate(choices); }, fails);
  return smallest;
}

std::string describe(const Failure& failure) {
  const Verdict& verdict = failure.verdict;
  return fmt::format("seed {} fails: {}\noptions: {}\ninput:\n{}\noutput:\n{}\n{}\n", failure.seed, verdict.stage,
                     failure.options, verdict.input, verdict.output, verdict.failure);
}

std::string describe(const Tally& tally) {
  return fmt::format("{} cases, {} defined, {} defined and changed, {} compiled, {} runs compared, {} failures",
                     tally.cases, tally.defined, tally.changed, tally.compiled, tally.runs, tally.failures.size());
}

}  // namespace tc::differential
