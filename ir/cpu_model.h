#pragma once

#include <cstdint>

namespace tc {

/// What a schedule's widths and tile sizes follow from. The defaults are those of a core with AVX2.
struct CpuModel {
  int vector_bytes = 32;
  int vector_registers = 16;
  /// The largest cache that a core has to itself.
  std::int64_t cache_bytes = std::int64_t{512} * 1024;
};

}  // namespace tc
