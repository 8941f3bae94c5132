#pragma once

#include <llvm-c/TargetMachine.h>

#include <tc/codegen/llvm/module/target.h>

namespace tc::llvm_module {

/// Runs a pipeline such as `default<O3>`, and lowers the vector math. Only with `fast_math` can it reorder float
/// arithmetic. Throws Error.
void run_pipeline(LLVMModuleRef module, const char* pipeline, LLVMTargetMachineRef machine, const Target& target,
                  bool fast_math);

}  // namespace tc::llvm_module
