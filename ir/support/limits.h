#pragma once

#include <cstddef>
#include <string>

// The sizes past which input is refused. docs/limits.md lists all limits, with their reasons.
namespace tc {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

/// The longest file of IR, rules or costs, and the longest line of a batch.
inline constexpr std::size_t kMaxSourceBytes = 16 * kMebibyte;

/// The longest log. Little of one is IR.
inline constexpr std::size_t kMaxLogBytes = 256 * kMebibyte;

/// The longest text that is printed. An expression that shares its parts can be exponentially longer than its source.
inline constexpr std::size_t kMaxPrintedBytes = 128 * kMebibyte;

/// The most tokens in one text. Memory follows these, and not bytes.
inline constexpr std::size_t kMaxTokens = 4'000'000;

/// Throws Error past kMaxPrintedBytes.
void require_printable(std::size_t bytes);

/// The address space that `ulimit -v` or `ulimit -d` leaves this process, or SIZE_MAX.
std::size_t address_space_limit();

/// The most bytes that the buffers of a kernel may take together when it is run: a fifth of the memory that this
/// process may use, because `run --compare` holds up to four copies of them.
std::size_t buffer_memory_limit();

/// Completes a message such as "x needs ".
std::string beyond_buffer_memory(double bytes, std::size_t limit);

/// Such as `16 MiB` or `1.5 GiB`.
std::string describe_bytes(double bytes);

}  // namespace tc
