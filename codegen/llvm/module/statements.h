#pragma once

#include <vector>

#include <tc/codegen/llvm/backend.h>

namespace llvm {
class Function;
}  // namespace llvm

namespace tc::llvm_module {

/// Fills `function`, which has the kernel's parameters and an empty first block. With a table of `checks` it returns an
/// int as `LoadedCode::Entry` does, and without one nothing. `converts_float16` is that of the Compilation.
void emit_body(const Kernel& kernel, llvm::Function& function, const CpuOptions& options, bool converts_float16,
               std::vector<FailedCheck>* checks);

}  // namespace tc::llvm_module
