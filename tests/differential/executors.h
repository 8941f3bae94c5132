#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <tc/ir/eval/arguments.h>

namespace tc::differential {

/// Runs a kernel in place. Two arguments may be one array.
using Runner = std::function<void(std::span<Argument* const>)>;

/// A back end that must agree with the interpreter. It is given only runs that the interpreter found defined.
struct Executor {
  std::string name;
  std::function<Runner(const Kernel&)> compile;
};

/// Those that this build has.
std::vector<Executor> available_executors();

}  // namespace tc::differential
