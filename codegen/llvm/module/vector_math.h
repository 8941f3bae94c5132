#pragma once

#include <llvm/IR/IRBuilder.h>

#include <string>

#include <tc/codegen/llvm/module/target.h>

// Math functions from glibc's libmvec. Its variants for different registers may round differently, and from the scalar
// function too. So every call goes to the one variant for the target's registers, however many lanes it has.
//
// While LLVM optimizes, a call goes to a stand-in, which has a variant for each number of lanes. LLVM knows nothing
// else of it, so it can vectorize the call but neither fold nor replace it.
namespace tc::llvm_module {

/// Calls the stand-in for the C function `name` on scalars or vectors. Null if this machine's library has no variant.
llvm::Value* call_vector_math(llvm::IRBuilder<>& builder, const Target& target, const std::string& name,
                              llvm::ArrayRef<llvm::Value*> arguments);

/// Replaces the stand-ins with calls of the library.
void lower_vector_math(llvm::Module& module, const Target& target);

}  // namespace tc::llvm_module
