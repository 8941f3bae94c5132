#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <tc/ir/cpu_model.h>
#include <tc/ir/kernel/kernel.h>

// The CPU back end. A kernel becomes a C function with the parameters in order and a pointer
// for each buffer. Everything here throws Error if LLVM is not available or the kernel cannot run on a CPU.
namespace tc {

enum class CpuFormat : std::uint8_t { LlvmIr, Assembly, Object };

struct CpuOptions {
  /// Allows a product and a sum to fuse, a float reduction to be reordered, and a division to use a reciprocal.
  bool fast_math = false;
  /// Undeclared buffers do not overlap either.
  bool no_alias = false;
  /// LLVM's name for a CPU of this machine's architecture. Empty or `native` is this machine's own.
  std::string cpu = {};
};

/// Whether the LLVM back end was built and loads.
TC_EXPORT bool has_llvm();

/// The registers and cache of `cpu`, which is named as in CpuOptions.
TC_EXPORT CpuModel cpu_model(const std::string& cpu = {});

/// One module that defines all of `kernels`, after LLVM's O3 pipeline. An object is position-independent, and
/// is linked with `-fopenmp` if it has a parallel loop.
TC_EXPORT std::string emit_cpu(const std::vector<Kernel>& kernels, CpuFormat format, const CpuOptions& options = {});

struct LoadedCode;

/// A kernel compiled into this process.
class TC_EXPORT CpuKernel {
 public:
  enum class Checks : std::uint8_t {
    /// The code of `emit_cpu`.
    None,
    /// Slower code that stops at a bad index, division, shift, cast, overflow or assumption. It runs on one thread.
    Undefined,
  };

  explicit CpuKernel(const Kernel& kernel, const CpuOptions& options = {}, Checks checks = Checks::None);

  /// `addresses` has, for each parameter, the address of the scalar or of the buffer's first element.
  /// Throws UndefinedBehavior if a check fails.
  void operator()(void* const* addresses) const;

 private:
  std::shared_ptr<const LoadedCode> code_;
};

}  // namespace tc
