#pragma once

#include <string>
#include <vector>

#include <tc/ir/kernel/kernel.h>

// The CUDA back end. Source needs no toolkit; NVRTC and the driver are loaded when first needed.
namespace tc {

struct CudaOptions {
  /// Allows a product and a sum to fuse.
  bool fast_math = false;
  /// What NVRTC compiles for.
  std::string architecture = "sm_90";
};

/// Self-contained CUDA C++ with an `extern "C" __global__` function for each kernel. Throws Error.
std::string emit_cuda(const std::vector<Kernel>& kernels, const CudaOptions& options = {});

/// That source, compiled by NVRTC. Throws Error, also if NVRTC is not available.
std::string emit_ptx(const std::vector<Kernel>& kernels, const CudaOptions& options = {});

bool has_nvrtc();

/// Whether there is a GPU, and NVRTC to compile for it.
bool has_gpu();

}  // namespace tc
