#pragma once

#include <string>

#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/cuda/target.h>

namespace tc {

/// Compiles CUDA C++ to PTX for `options.architecture`. Throws Error, with NVRTC's log if it rejects the source.
std::string compile_to_ptx(const std::string& source, const CudaOptions& options);

/// Compiles it to what `card` can load, with the installed NVRTC that serves it best. Throws Error.
std::string compile_for(const cuda::Card& card, const std::string& source, bool fast_math);

}  // namespace tc
