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
  /// Does 64-bit index arithmetic in 32 bits where it fits. If that depends on the sizes, it takes a second entry.
  bool narrow = false;
  /// Undeclared buffers with different names are different memory.
  bool no_alias = false;
};

/// What the source defines for one kernel.
struct CudaSymbols {
  /// The `__global__` function that serves for all sizes.
  std::string entry;
  /// The one with 32-bit arithmetic, if the kernel has two.
  std::string narrow_entry;
  /// The host function. It takes the kernel's parameters and a `cudaStream_t`, and returns a `cudaError_t`.
  std::string launcher;
  /// The entry that relies on the launcher's work, if the kernel has one.
  std::string fast_entry = {};
};

/// For each kernel. No two names are the same. Throws Error if two kernels have the same name.
TC_EXPORT std::vector<CudaSymbols> cuda_symbols(const std::vector<Kernel>& kernels);

/// Self-contained CUDA C++ with `extern "C"` entries and a launcher for each kernel. Throws Error.
TC_EXPORT std::string emit_cuda(const std::vector<Kernel>& kernels, const CudaOptions& options = {});

/// That source, compiled by NVRTC. Throws Error, also if NVRTC is not available.
TC_EXPORT std::string emit_ptx(const std::vector<Kernel>& kernels, const CudaOptions& options = {});

/// Where the source of `kernel` falls short of what a user may expect, one sentence each. Throws Error.
std::vector<std::string> cuda_notes(const Kernel& kernel, const CudaOptions& options);

TC_EXPORT bool has_nvrtc();

/// Whether there is a GPU, and NVRTC to compile for it.
bool has_gpu();

}  // namespace tc
