#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include <tc/codegen/cuda/cuda.h>
#include <tc/ir/eval/arguments.h>
#include <tc/ir/kernel/narrow.h>

namespace tc::cuda {

/// In the order of kAxisNames, each at least 1.
using LaunchSizes = std::array<std::int64_t, kAxisCount>;

inline constexpr std::size_t kFirstThreadAxis = 3;
inline constexpr std::int64_t kMostThreadsInBlock = 1024;

/// Throws Error, at a loop, if the launch is beyond CUDA's limits for all sizes that the kernel's assumptions allow.
void check_limits(const Kernel& kernel);

/// Whether something is stored outside all the loops on `axis`, which then needs a thread even if they have no trips.
bool stores_outside(const Kernel& kernel, std::size_t axis);

/// Nothing if there is no thread to run. Throws Error if the launch is beyond CUDA's limits for these sizes.
std::optional<LaunchSizes> launch_sizes(const Kernel& kernel, const Valuation& scalars);

/// Whether `scalars` pass the test of `narrowed`.
bool serves(const NarrowKernel& narrowed, const Valuation& scalars);

/// What the launcher does, in the source of one kernel alone and with buffers that CUDA has allocated.
struct LauncherCall {
  std::string entry;
  /// Nothing if there is no thread to run.
  std::optional<LaunchSizes> sizes;
  /// What the entry takes after the kernel's own arguments.
  std::vector<Value> further_arguments = {};
};

/// Throws Error if the launch is beyond CUDA's limits.
LauncherCall call_for(const Kernel& kernel, const Valuation& scalars, const CudaOptions& options);

/// Runs `kernel` on the first GPU, for as long as `again`, given the seconds that a run took, returns true. Every run
/// starts from `arguments`, whose arrays get the results of the last one. The architecture is the GPU's own.
void run_on_gpu(const Kernel& kernel, std::span<Argument> arguments, const CudaOptions& options,
                const std::function<bool(double)>& again);

}  // namespace tc::cuda
