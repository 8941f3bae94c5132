#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Chooses what to compile for a GPU. An architecture is a number such as 90, for `sm_90`, and a version is one such as
// 12040, for CUDA 12.4.
namespace tc::cuda {

struct Card {
  int architecture = 0;
  int driver_version = 0;
};

/// One installed NVRTC.
struct Compiler {
  int version = 0;
  std::vector<int> architectures;
};

struct Target {
  /// Its place among the compilers.
  std::size_t compiler = 0;
  int architecture = 0;
  /// PTX, which the driver compiles, in place of machine code.
  bool is_ptx = false;
};

/// The best that `card` can load. Among equals, the earlier compiler wins. Throws Error if none serves.
Target choose_target(const Card& card, std::span<const Compiler> compilers);

}  // namespace tc::cuda
