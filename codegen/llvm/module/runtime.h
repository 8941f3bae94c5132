#pragma once

#include <llvm-c/Orc.h>

#include <tc/codegen/llvm/module/target.h>

namespace tc::llvm_module {

/// Lets the code in `code` call the C library, the compiler's support library and, if asked for, an OpenMP runtime.
/// Each name is sought in those libraries themselves, and none of them is made visible to the rest of the process,
/// which may have other functions of the same names. Throws Error.
void link_runtime(LLVMOrcJITDylibRef code, const Target& target, bool needs_openmp);

}  // namespace tc::llvm_module
