#pragma once

// Runs a launch on the host, with a block's threads as fibers. Generated code includes this, so it includes nothing.
// As on a GPU, the indices are globals: there is one launch at a time.
#pragma GCC visibility push(default)

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) noexcept : x(x), y(y), z(z) {}
  unsigned x, y, z;
};

extern dim3 gridDim, blockDim, blockIdx, threadIdx;
// NOLINTEND(readability-identifier-naming)

namespace cuda_host {

struct Launch {
  const void* entry = nullptr;
  dim3 grid;
  dim3 block;
  /// Why it failed, or null.
  const char* fault = nullptr;
};

extern Launch last_launch;
/// A launch is only noted, so its buffers need not exist.
extern bool is_dry_run;

/// Calls `thread(state)` for every thread; as plain calls unless they `cooperate`. Returns whether all went well.
bool launch(const Launch& wanted, bool cooperate, void (*thread)(void*), void* state);

void barrier();
unsigned shuffle(unsigned mask, unsigned value, int source);

}  // namespace cuda_host

#pragma GCC visibility pop
