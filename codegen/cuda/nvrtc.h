#pragma once

#include <string>

#include <tc/codegen/cuda/cuda.h>

namespace tc {

/// Compiles CUDA C++ to PTX for `options.architecture`. Throws Error, with NVRTC's log if it rejects the source.
std::string compile_to_ptx(const std::string& source, const CudaOptions& options);

/// The same, down to machine code, which a driver older than the toolkit can load too.
std::string compile_to_cubin(const std::string& source, const CudaOptions& options);

}  // namespace tc
