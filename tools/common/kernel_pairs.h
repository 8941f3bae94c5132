#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// One function before and after optimization. Both have the same parameters.
struct KernelPair {
  Kernel before;
  Kernel after;
};

/// At least one pair. `report` is told what had to be inferred. Throws Error, without a source.
std::vector<KernelPair> make_kernel_pairs(Context& context, const Program& before, const Program& after,
                                          const KernelOptions& options,
                                          const std::function<void(const std::vector<std::string>&)>& report);

/// Throws Error if there are several. `option` is how a user chooses one.
const KernelPair& only_kernel(const std::vector<KernelPair>& kernels, std::string_view option);

}  // namespace tc
