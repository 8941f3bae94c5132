#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <tc/ir/eval/arguments.h>

namespace tc {

enum class Device : std::uint8_t { Cpu, Cuda, Interpreter };

struct ExecuteOptions {
  Device device = Device::Cpu;
  /// Allows a product and a sum to fuse.
  bool fast_math = false;
  /// On a GPU, takes the 32-bit entry where the sizes allow.
  bool narrow = false;
  /// As in CpuOptions.
  bool no_alias = false;
  std::string cpu = {};
};

/// Where `kernel` runs when `wanted` is asked for: the CPU leaves to the interpreter threads that are no perfect nest.
Device device_for(const Kernel& kernel, Device wanted);

/// Runs `kernel`, which writes to the arrays among `arguments`. Throws Error if they do not fit or the device is not
/// available. The CPU and the interpreter throw UndefinedBehavior, with the statement's location, and never crash.
void execute(const Kernel& kernel, std::span<Argument> arguments, const ExecuteOptions& options = {});

struct Timing {
  double best_seconds = 0;
  double median_seconds = 0;
  int runs = 0;
};

/// Times repeated runs, each from the same `arguments`, without compiling and copying. Throws as `execute` does.
Timing time_kernel(const Kernel& kernel, std::span<const Argument> arguments, const ExecuteOptions& options = {});

}  // namespace tc
