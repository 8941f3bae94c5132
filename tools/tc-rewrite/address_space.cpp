#include <tc/tools/tc-rewrite/address_space.h>

#include <malloc.h>

#include <algorithm>
#include <cstdint>

#include <tc/ir/support/limits.h>

namespace tc::cli {

Request fit_address_space(Request request) {
  // A worker's stack and heap, and the stack that it needs for an expression of 10,000 terms.
  constexpr std::size_t kBytesPerJob = 384 * kMebibyte;
  constexpr std::size_t kManyJobs = 1024;
  const std::size_t room = address_space_limit() / kBytesPerJob;
  if (room >= kManyJobs) return request;
  const int jobs = std::max(1, static_cast<int>(room));
  request.options.jobs = std::min(request.options.jobs, jobs);
#ifdef M_ARENA_MAX
  ::mallopt(M_ARENA_MAX, request.options.jobs);  // Otherwise each thread reserves a heap of 64 MiB.
#endif
  return request;
}

}  // namespace tc::cli
