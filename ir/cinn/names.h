#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <tc/ir/type.h>

// What a name means by CINN's conventions, where nothing declares it.
namespace tc {

/// Whether `name` is `S0`, `S1`, ...: a size, which is an int64 that is at least 0. A tensor may be empty, and may have
/// more than 2^31 elements.
bool is_size_name(std::string_view name);

/// Whether `name` is one of `threadIdx.x` to `blockIdx.z`.
bool is_thread_index_name(std::string_view name);

/// int64 for a size, and int32 for a thread or block index.
std::optional<Type> conventional_type(std::string_view name);

/// The buffer whose memory `name` stands for: `X__reduce_init` is `X`. A buffer that is declared under the longer name
/// is its own, which the caller must see to.
std::string_view memory_named(std::string_view name);

/// The most threads and blocks on one axis of a launch whose sizes are not given. The optimizer relies on these, so no
/// inferred launch may pass them.
inline constexpr std::int64_t kLargestBlock = 1024;
inline constexpr std::int64_t kLargestGrid = 2147483647;

}  // namespace tc
