#pragma once

#include <string>

#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/cuda/scalars.h>

namespace tc::cuda {

/// The host function that launches `kernel`. It picks the narrow entry where `is_narrow`, which may be null, holds.
/// `scalars` must spell for the host.
std::string launcher_source(const Kernel& kernel, const CudaSymbols& symbols, Expr is_narrow, Scalars& scalars);

}  // namespace tc::cuda
