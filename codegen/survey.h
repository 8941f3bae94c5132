#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/kernel/kernel.h>

// Questions that both back ends ask about a kernel.
namespace tc {

/// Keeps a size in bytes far inside int64.
inline constexpr std::int64_t kMostElements = std::int64_t{1} << 56;

/// How deep a walk over the kernel's statements and expressions recurses.
std::size_t nesting_depth(const Kernel& kernel);

/// The value of an integer expression that has no variable or load.
std::optional<std::int64_t> constant_integer(Expr expr);

/// The number of elements, if every extent is constant. Throws Error if one is negative or the buffer is absurdly
/// large.
std::optional<std::int64_t> constant_size(const Buffer& buffer, Location location);

/// Throws Error if the kernel needs real threads, and so cannot be compiled for the CPU.
void require_plain_loops(const Kernel& kernel);

}  // namespace tc
