#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <tc/ir/eval/arguments.h>

namespace tc::differential {

/// Runs a kernel in place. Two arguments may be one array.
using Runner = std::function<void(std::span<Argument* const>)>;

/// A back end that must agree with the interpreter. It is given only runs that the interpreter found defined.
/// The kernel outlives its runner.
struct Executor {
  std::string name;
  std::function<Runner(const Kernel&)> compile;
  /// A slow one takes only the programs, and the batches of expressions, whose first seed these divide.
  std::uint64_t every_program = 1;
  std::uint64_t every_batch = 1;
  bool runs_barriers = true;
};

/// Those that this build has.
std::vector<Executor> available_executors();

}  // namespace tc::differential
