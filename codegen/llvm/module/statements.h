#pragma once

#include <vector>

#include <tc/codegen/llvm/backend.h>
#include <tc/codegen/llvm/module/target.h>

namespace llvm {
class Function;
}  // namespace llvm

namespace tc::llvm_module {

/// Fills `function`, which has the kernel's parameters and an empty first block. With a table of `checks` it returns an
/// int as `LoadedCode::Entry` does, and without one nothing.
void emit_body(const Kernel& kernel, llvm::Function& function, const CpuOptions& options, const Target& target,
               std::vector<FailedCheck>* checks);

}  // namespace tc::llvm_module
