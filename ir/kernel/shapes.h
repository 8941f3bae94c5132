#pragma once

#include <string>
#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// Shapes over the scalar parameters that hold every access to the undeclared `buffers` of `kernel`, in their order.
/// Throws Error where an index has no bound.
std::vector<std::vector<Expr>> infer_shapes(Context& context, const Kernel& kernel,
                                            const std::vector<std::string>& buffers);

}  // namespace tc
