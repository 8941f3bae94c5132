#include <tc/tools/tc-rewrite/verification.h>

#include <iostream>

#include <fmt/core.h>

#include <tc/tools/tc-rewrite/files.h>

namespace tc::cli {

void require_unrefuted(const Verification& verification, const Source& source) {
  for (const std::string& note : accept_verification(verification, source, "--verify")) std::cerr << note << '\n';
}

void report_counts(const Verification& verification, std::string_view heading) {
  std::cerr << fmt::format("{}: {} proved, {} undecided\n", heading, verification.proved,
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
