#pragma once

#include <bitset>
#include <string_view>
#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// A set of a launch's axes.
using Axes = std::bitset<kAxisCount>;
inline constexpr Axes kGridAxes{0b000111};
inline constexpr Axes kBlockAxes{0b111000};

/// A load or store of a buffer that the body does not declare, and how it differs from thread to thread. It is judged
/// by which indices the text mentions, so it is for reading a dump and never a proof.
struct ThreadAccess {
  std::string_view buffer;
  Location location;
  bool is_store = false;
  /// A store whose value reads the cell that it writes.
  bool accumulates = false;
  bool is_in_bound_loop = false;
  /// The axes of the bound loops around it, but for those that leave a single thread.
  Axes threads;
  /// The axes that the indices, the stored value and the guards around it depend on.
  Axes indices;
  Axes value;
  Axes guards;
};

/// In the order in which a thread meets them.
std::vector<ThreadAccess> find_thread_accesses(const Kernel& kernel);

}  // namespace tc
