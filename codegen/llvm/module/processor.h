#pragma once

#include <llvm-c/TargetMachine.h>

#include <string>

#include <tc/codegen/llvm/module/target.h>

// What is asked of LLVM about a target that its C interface cannot answer. The native target must be registered.
namespace tc::llvm_module {

/// Throws Error unless `cpu` is a 64-bit processor of the architecture `triple`.
void require_known_cpu(const std::string& triple, const std::string& cpu);

/// Throws Error if code for `cpu` may use an instruction that this machine lacks.
void require_runnable_cpu(const std::string& triple, const std::string& cpu);

/// `is_host` says that `machine` is the one that this runs on, whose cache the system knows.
Target describe_target(LLVMTargetMachineRef machine, bool is_host);

}  // namespace tc::llvm_module
