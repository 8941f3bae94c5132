#pragma once

#include <llvm-c/TargetMachine.h>

#include <string>

// What is asked of LLVM about a target that its C interface cannot answer. The native target must be registered.
namespace tc::llvm_module {

/// Throws Error unless `cpu` is a 64-bit processor of the architecture `triple`.
void require_known_cpu(const std::string& triple, const std::string& cpu);

/// Throws Error if code for `cpu` may use an instruction that this machine lacks.
void require_runnable_cpu(const std::string& triple, const std::string& cpu);

/// Whether `machine` has instructions that convert float16. For one without, LLVM calls the compiler's runtime.
bool converts_float16(LLVMTargetMachineRef machine);

}  // namespace tc::llvm_module
