#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tc/codegen/llvm/cpu.h>

// The boundary between the library and the module that links LLVM. Linking LLVM adds tens of milliseconds to the start
// of a process, so the module is loaded on first use.
namespace tc {

struct FailedCheck {
  std::string cause;
  Location location;
};

struct LoadedCode {
  /// Returns 0, or one more than the position in `checks` of the one that failed.
  using Entry = int(void* const* addresses);

  Entry* entry = nullptr;
  std::vector<FailedCheck> checks;
  /// Keeps the machine code in memory.
  std::shared_ptr<void> owner;
};

struct LlvmBackend {
  /// First, so that a module from another release can be told apart.
  const char* version;
  std::string (*emit)(const std::vector<Kernel>&, CpuFormat, const CpuOptions&);
  LoadedCode (*load)(const Kernel&, const CpuOptions&, CpuKernel::Checks);
  CpuModel (*model)(const std::string& cpu);
};

/// The module's only export.
extern "C" [[gnu::visibility("default")]] const LlvmBackend* tc_llvm_backend();

}  // namespace tc
