#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <tc/ir/kernel/kernel.h>

// Spreads a kernel without threads over a launch of any shape. A team strides over the trips of a `parallel` loop: with
// n members, member r runs the trips r, r + n, r + 2n, ... What must run once becomes such a loop of one trip.
//
//   parallel for (t, 0, S0)                  parallel[blocks] for (t, 0, S0)
//     float32 sum[1]                           shared float32 sum[1]
//     for (k, 0, 768) sum[0] += x[t, k]        parallel[block] for (once, 0, 1) for (k, 0, 768) sum[0] += x[t, k]
//                                              __syncthreads()
//     parallel for (k, 0, 768)                 parallel[block] for (k, 0, 768)
//       y[t, k] = x[t, k] / sum[0]               y[t, k] = x[t, k] / sum[0]
//                                              __syncthreads()
//
// Nothing orders two blocks. So the whole grid takes a kernel's steps only if none touches what another writes.
// Otherwise one block takes them all, with barriers between.
namespace tc {

enum class Team : std::uint8_t {
  /// All threads of the launch.
  Grid,
  /// All blocks. Each runs a trip with all its threads.
  Blocks,
  /// The threads of one block.
  Block,
};

/// Who strides over `loop`, in a kernel that `spread` has made.
std::optional<Team> team_of(const For& loop);

/// Whether `kernel` has such a loop, so that any launch of it is right.
bool is_spread(const Kernel& kernel);

struct Spread {
  /// Its launch is a good one within CUDA's limits.
  Kernel kernel;
  /// If it has only one thread or one block, a sentence that says why, to follow the kernel's name.
  std::string note = {};
};

/// A kernel with threads, barriers or shared buffers stays as it is. The result refers to `context`, which need not be
/// the kernel's.
Spread spread(Context& context, const Kernel& kernel, bool no_alias);

}  // namespace tc
