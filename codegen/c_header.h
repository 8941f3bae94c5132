#pragma once

#include <string>
#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// A header for C and C++ that declares the functions that `emit_cpu` defines. Needs no LLVM. Throws Error.
TC_EXPORT std::string emit_c_header(const std::vector<Kernel>& kernels);

}  // namespace tc
