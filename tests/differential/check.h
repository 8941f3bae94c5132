#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <tc/egraph/optimizer.h>
#include <tc/tests/differential/case.h>
#include <tc/tests/differential/executors.h>

namespace tc::differential {

/// A case, and the seed that picks its options and inputs.
struct Trial {
  Case subject;
  std::uint64_t seed = 0;
};

struct Verdict {
  /// The runs on which the input was defined, which are those that were compared.
  int runs = 0;
  bool is_changed = false;
  /// What was being done when the check failed, such as "the LLVM JIT on the output". Empty if it passed.
  std::string stage;
  /// What went wrong, and on which inputs.
  std::string failure;
  std::string input;
  std::string output;
};

/// Any 72 seeds in a row give every combination of `-O`, target and effort.
Options options_for(std::uint64_t seed);
/// How many seeds a test tries. A debug build checks the graph after every rebuild and takes five times as long, so it
/// tries a quarter of them, but still every combination of options.
constexpr int seeds_to_try(int in_release) {
#ifdef NDEBUG
  return in_release;
#else
  return in_release / 4 < 72 ? 72 : in_release / 4;
#endif
}

/// The options of a trial, as the command line takes them.
std::string command_line(const Trial& trial);

/// The interpreter on the input is the reference. The interpreter on the output, which is printed and read back, and
/// each executor on both, must give the same bits wherever that is defined.
Verdict check_program(Optimizer& optimizer, std::span<const Executor> executors, const Trial& trial);
/// The same for expressions. Each executor compiles them all as one kernel.
std::vector<Verdict> check_expressions(Optimizer& optimizer, std::span<const Executor> executors,
                                       std::span<const Trial> trials);

// What the two checks share.
Declarations declarations_of(Context& context, const std::vector<Name>& names);
/// `options_for` the seed, with what the case adds. `declarations` are those under which the assumption is read.
Options options_for(Context& context, const Trial& trial, const Declarations& declarations);
bool satisfies(const Valuation& scalars, const Options& options);

}  // namespace tc::differential
