#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/shared_library.h>
#include <tc/ir/eval/arguments.h>

namespace tc::testing {

/// In the order of kAxisNames.
using HostSizes = std::array<unsigned, kAxisCount>;

/// What a launcher did.
struct HostLaunch {
  /// Its `cudaError_t`.
  int status = 0;
  /// Empty if it launched nothing.
  std::string entry;
  HostSizes sizes{};
};

/// The CUDA source of some kernels, compiled for the host with signed overflow and a misaligned access as traps.
class HostModule {
 public:
  /// Throws Error if the source does not compile.
  HostModule(const std::vector<Kernel>& kernels, const CudaOptions& options);

  /// Runs kernel `number` through its launcher. Two arguments may be one array. Throws Error if the launch fails.
  HostLaunch run(std::size_t number, std::span<Argument* const> arguments) const;
  HostLaunch run(std::size_t number, std::span<Argument> arguments) const;

  /// The same, with each buffer `offset` bytes past an address that is aligned for any vector.
  HostLaunch run_misaligned(std::size_t number, std::span<Argument> arguments, std::size_t offset) const;

  /// Launches the entry for all sizes, without the launcher.
  void run_entry(std::size_t number, std::span<Argument> arguments, const HostSizes& sizes) const;

  /// Calls the launcher, but runs no thread. Any Value may stand for a buffer.
  HostLaunch dry_run(std::size_t number, std::span<Argument> arguments) const;

 private:
  HostLaunch call(std::size_t number, std::span<Argument* const> arguments, bool is_dry, std::size_t offset = 0,
                  const HostSizes* sizes = nullptr) const;

  SharedLibrary library_;
};

}  // namespace tc::testing
