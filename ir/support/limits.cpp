#include <tc/ir/support/limits.h>

#include <sys/resource.h>
#include <unistd.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>

#include <tc/ir/error.h>

namespace tc {
namespace {

/// What a container may use, under either version of control groups.
std::size_t container_memory() {
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    std::ifstream file(path);
    if (std::size_t bytes = 0; file >> bytes) return bytes;
  }
  return SIZE_MAX;
}

std::size_t physical_memory() {
  const long pages = ::sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? static_cast<std::size_t>(pages) * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)) : SIZE_MAX;
}

}  // namespace

void require_printable(std::size_t bytes) {
  if (bytes > kMaxPrintedBytes)
    throw Error("the text would be longer than the limit of " + describe_bytes(kMaxPrintedBytes));
}

std::size_t address_space_limit() {
  std::size_t least = SIZE_MAX;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit = {}; ::getrlimit(resource, &limit) == 0) least = std::min<std::size_t>(least, limit.rlim_cur);
  }
  return least;
}

std::size_t buffer_memory_limit() {
  return std::min({address_space_limit(), container_memory(), physical_memory()}) / 5;
}

std::string beyond_buffer_memory(double bytes, std::size_t limit) {
  return fmt::format("{}, and the limit on a kernel's buffers is {}, a fifth of the memory that this process may use",
                     describe_bytes(bytes), describe_bytes(static_cast<double>(limit)));
}

std::string describe_bytes(double bytes) {
  constexpr auto kUnits = std::to_array({"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, kUnits[unit]);
}

}  // namespace tc
