#include <tc/tools/tc-rewrite/verification.h>

#include <iostream>

#include <fmt/core.h>

#include <tc/tools/tc-rewrite/files.h>

namespace tc::cli {

std::string describe(const Counterexample& counterexample) {
  return fmt::format("counterexample: {}: {}", counterexample.values, counterexample.outcome);
}

std::string list_sides(const Counterexample& counterexample) {
  const std::string first = counterexample.before.empty() ? "(nothing yet)" : counterexample.before;
  return fmt::format("  first:  {}\n  second: {}", first, counterexample.after);
}

void require_unrefuted(const Verification& verification, const Source& source) {
  if (const std::optional<Counterexample>& found = verification.counterexample) {
    throw Error(fmt::format("--verify refutes a rewrite; {}\n{}", describe(*found), list_sides(*found)),
                found->location, source);
  }
  const auto note = [&](Location location, std::string_view text) {
    if (location.line != 0)
      std::cerr << fmt::format("{}:{}:{}: note: {}\n", source.name, location.line, location.column, text);
  };
  for (const Location location : verification.undecided) note(location, "a rewrite here is undecided");
  if (verification.divergence) note(*verification.divergence, "--verify cannot follow the changes from here on");
}

void report_counts(const Verification& verification) {
  std::cerr << fmt::format("verify: {} proved, {} undecided\n", verification.proved,
                           verification.undecided.size() + (verification.divergence ? 1 : 0));
}

ExitStatus print_verdict(const Verification& verification) {
  if (verification.counterexample) {
    print(describe(*verification.counterexample) + '\n');
    return ExitStatus::Rejected;
  }
  const bool is_proved = verification.verdict() == Verdict::Proved;
  print(is_proved ? "proved\n" : "undecided\n");
  return is_proved ? ExitStatus::Done : ExitStatus::Undecided;
}

}  // namespace tc::cli
