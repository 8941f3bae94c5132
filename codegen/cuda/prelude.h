#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace tc::cuda {

/// Definitions that generated code may need.
enum class Helper : std::uint8_t {
  MinMax,
  OpaqueOrder,
  FloorDivision,
  FloatFloorMod,
  IntegerAbs,
  IntegerPow,
  TrailingZeros,
  BitCast,
  Halves,
  Reductions,
  Vectors,
  Multipliers,
  Teams,
  Launch,
  HostIntrinsics,
  HostHalves,
};

/// Opens what only a host compiler should see. NVRTC has no runtime API.
inline constexpr const char* kIfHost = "#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)";

/// The source of `helpers`, in namespace `tc`; empty if there are none.
std::string prelude(const std::set<Helper>& helpers);

}  // namespace tc::cuda
