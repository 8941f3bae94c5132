#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <tc/ir/eval/arguments.h>

namespace tc::cuda {

/// In the order of kAxisNames, each at least 1.
using LaunchSizes = std::array<std::int64_t, kAxisCount>;

/// Throws Error if CUDA cannot launch that many threads.
void check_limits(const Kernel& kernel, const LaunchSizes& sizes);

/// Throws as `check_limits` does.
LaunchSizes launch_sizes(const Kernel& kernel, const Valuation& scalars);

/// Runs `kernel` on the first GPU, for as long as `again`, given the seconds that a run took, returns true. Every run
/// starts from `arguments`, whose arrays get the results of the last one.
void run_on_gpu(const Kernel& kernel, std::span<Argument> arguments, bool fast_math,
                const std::function<bool(double)>& again);

}  // namespace tc::cuda
