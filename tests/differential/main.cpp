// The long differential run: `tc-differential EXPRESSIONS PROGRAMS FIRST_SEED [COMPILE_EVERY]`. It also checks half as
// many programs with barriers, which the LLVM JIT does not take. Compiling takes most of the time, so COMPILE_EVERY
// gives only one batch in that many to the back ends. To compare another back end, add it to executors.cpp.
//
// What is generated:
//  - expressions of every type and operator, exact math functions, repeated terms, guarded loads and divisions;
//  - loops of every kind: symbolic, empty, fused, padded, at the limits of int32, and perfect thread nests;
//  - stores between loads, lets, bindings, branches, assumptions, local buffers, shadowed names and unknown calls;
//  - dumps, with free thread indices and two undeclared names that are one memory unless `--no-alias` is given;
//  - shared buffers written between barriers, and sibling thread loops of different extents.
// Programs are free of races by construction, so a race in an input is a failure too.
// Left out: reductions across threads, inexact math, `--fast-math` and `--overflow=ignore`.

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>
#include <optional>
#include <string_view>

#include <tc/rules/builtin.h>
#include <tc/tests/differential/campaign.h>

namespace tc::differential {
namespace {

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// The checks run in child processes.
std::int64_t cpu_seconds() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return used.ru_utime.tv_sec + used.ru_stime.tv_sec;
}

/// Returns whether all passed.
bool run(Subject subject, std::uint64_t count, std::uint64_t seed, std::uint64_t compile_every) {
  constexpr std::array kTitles = {"expressions: ", "programs: ", "programs with barriers: "};
  const std::uint64_t stride = subject == Subject::Expressions ? 5000 : 100;
  Campaign campaign(subject, builtin_rules(), available_executors());
  campaign.compile_every(compile_every);
  const Tally& tally = campaign.tally();
  std::size_t shown = 0;
  for (std::uint64_t done = 0; done < count; done += stride) {
    campaign.run(seed + done, std::min(stride, count - done));
    for (; shown < tally.failures.size(); ++shown) std::cout << describe(tally.failures[shown]);
    std::cout << kTitles.at(static_cast<std::size_t>(subject)) << describe(tally) << "; " << cpu_seconds()
              << " s of CPU\n"
              << std::flush;
  }
  return tally.failures.empty();
}

}  // namespace
}  // namespace tc::differential

int main(int argc, char** argv) {
  using namespace tc::differential;
  const auto argument = [&](int position) {
    return position < argc && argc <= 5 ? number_in(argv[position]) : std::nullopt;
  };
  const auto expressions = argument(1);
  const auto programs = argument(2);
  const auto seed = argument(3);
  const std::uint64_t every = argc == 5 ? argument(4).value_or(0) : 1;
  if (!expressions || !programs || !seed || every == 0) {
    std::cerr << "usage: tc-differential EXPRESSIONS PROGRAMS FIRST_SEED [COMPILE_EVERY]\n";
    return 2;
  }
  std::cout << "executors: the interpreter";
  for (const Executor& executor : available_executors()) std::cout << ", " << executor.name;
  std::cout << "\n";
  const bool expressions_pass = run(Subject::Expressions, *expressions, *seed, every);
  const bool programs_pass = run(Subject::Programs, *programs, *seed, every);
  const bool barriers_pass = run(Subject::BarrierPrograms, (*programs + 1) / 2, *seed, every);
  return expressions_pass && programs_pass && barriers_pass ? 0 : 1;
}
