#pragma once

#include <vector>

#include <tc/ir/kernel/kernel.h>
#include <tc/tools/tc-rewrite/inputs.h>

namespace tc::cli {

/// One function before and after optimization. Both have the same parameters.
struct KernelPair {
  Kernel before;
  Kernel after;
};

/// Says on standard error what had to be inferred. Throws Error.
std::vector<KernelPair> kernels_of(Context& context, const OptimizedFile& file, const Request& request);

void report_notes(const Source& source, const std::vector<std::string>& notes);

}  // namespace tc::cli
