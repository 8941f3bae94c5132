#pragma once

#include <memory>
#include <string>

#include <tc/codegen/llvm/backend.h>
#include <tc/codegen/llvm/module/target.h>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace tc::llvm_module {

/// A function with more blocks, or more instructions in a block, is compiled without optimizations.
inline constexpr unsigned kLongestOptimized = 8192;

/// One LLVM module on its way to a CPU of this machine's architecture.
class Compilation {
 public:
  /// `cpu` is as in CpuOptions.
  Compilation(const std::string& name, const std::string& cpu);
  ~Compilation();

  llvm::Module& module();

  const Target& target() const;

  /// Verifies the module and runs a pipeline such as `default<O3>` on its functions of up to `most_blocks` blocks.
  void optimize(const char* pipeline, bool fast_math, unsigned most_blocks = kLongestOptimized);

  std::string emit(CpuFormat format);

  /// Links the module's machine code into this process with ORC.
  LoadedCode load(const char* entry, bool needs_openmp);

  /// Throws Error if this machine lacks instructions of the chosen CPU.
  void require_runnable() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tc::llvm_module
