#pragma once

#include <memory>
#include <string>

#include <tc/codegen/llvm/backend.h>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace tc::llvm_module {

/// One LLVM module on its way to the host CPU.
class Compilation {
 public:
  explicit Compilation(const std::string& name);
  ~Compilation();

  llvm::Module& module();

  /// Verifies the module and runs a pipeline such as `default<O3>` on it.
  void optimize(const char* pipeline);

  std::string emit(CpuFormat format);

  /// Links the module's machine code into this process with ORC.
  LoadedCode load(const char* entry);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tc::llvm_module
