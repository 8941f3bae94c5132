#pragma once

#include <cstdint>
#include <span>

#include <tc/ir/error.h>
#include <tc/ir/eval/arguments.h>

namespace tc {

/// A run did something that has no meaning. The location is that of the statement.
class UndefinedBehavior : public Error {
 public:
  using Error::Error;
};

class TooManySteps : public Error {
 public:
  using Error::Error;
};

inline constexpr std::uint64_t kUnlimitedSteps = UINT64_MAX;

/// Runs `kernel`, which writes to the arrays among `arguments`. Throws UndefinedBehavior at the first undefined
/// operation, a data race and a divergent barrier included, and Error if the arguments do not fit. Throws TooManySteps
/// once `most_steps` blocks have been entered. Each trip of a loop enters one.
void interpret(const Kernel& kernel, std::span<Argument> arguments, std::uint64_t most_steps = kUnlimitedSteps);

/// The same, but two buffers may be given one array.
void interpret(const Kernel& kernel, std::span<Argument* const> arguments, std::uint64_t most_steps);

}  // namespace tc
