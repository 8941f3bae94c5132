#pragma once

#include <llvm-c/TargetMachine.h>

namespace tc::llvm_module {

/// Runs a pipeline such as `default<O3>`, in which no hint to vectorize can reorder float arithmetic. Throws Error.
void run_pipeline(LLVMModuleRef module, const char* pipeline, LLVMTargetMachineRef machine);

}  // namespace tc::llvm_module
