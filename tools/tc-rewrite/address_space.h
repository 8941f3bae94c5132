#pragma once

#include <tc/tools/tc-rewrite/request.h>

namespace tc::cli {

/// Under `ulimit -v`, keeps threads from reserving all the address space for stacks and heaps that they never fill.
/// It may lower `-j`, on which no result depends. Call it before any thread starts.
Request fit_address_space(Request request);

}  // namespace tc::cli
