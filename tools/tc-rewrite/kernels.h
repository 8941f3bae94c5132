#pragma once

#include <vector>

#include <tc/tools/common/kernel_pairs.h>
#include <tc/tools/tc-rewrite/inputs.h>

namespace tc::cli {

/// Says on standard error what had to be inferred. Throws Error.
std::vector<KernelPair> kernels_of(Context& context, const OptimizedFile& file, const Request& request);

}  // namespace tc::cli
