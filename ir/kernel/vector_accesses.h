#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/kernel/kernel.h>

// Makes a `vectorize[N]` loop move neighbouring cells at once. The trips keep their order, and work on local copies:
//
//   vectorize[4] for (k, 0, 4)               float32 x_lanes[4]
//     sum[0] = sum[0] + x[t, u * 4 + k]      load_vector(x_lanes[0], x[t, u * 4], 4)
//                                            unroll for (k, 0, 4) sum[0] = sum[0] + x_lanes[k]
//
// A vector's address must be a multiple of its size. Here that holds if `x` is aligned to 16 bytes and the length of
// its rows is a multiple of 4. What the text does not show of that is left for a launcher to test.
namespace tc {

/// Callees of statements whose operands are the first cell to write, the first cell to read, and a count.
inline constexpr std::string_view kLoadVector = "load_vector";
inline constexpr std::string_view kStoreVector = "store_vector";

inline constexpr std::int64_t kWidestVectorBytes = 16;

/// What a kernel's vector accesses rely on.
struct VectorNeeds {
  /// For buffers, the bytes that their addresses must be multiples of.
  std::map<std::string, std::int64_t> alignments;
  /// For scalar parameters, what they must be multiples of.
  std::map<std::string, std::int64_t> factors;
  /// The `vectorize` loops that got no vector access.
  std::vector<Location> scalar_loops;
};

/// `kernel` must be in the plain form, and belong to `context`.
VectorNeeds make_vector_accesses(Context& context, Kernel& kernel, bool no_alias);

}  // namespace tc
