#pragma once

#include <llvm/IR/Metadata.h>

#include <tc/ir/stmt.h>

namespace tc::llvm_module {

/// The `llvm.loop` metadata that asks for `vectorize[N]` or `unroll`, or null. It promises nothing: LLVM still has to
/// prove that the results stay the same.
llvm::MDNode* loop_hints(llvm::LLVMContext& context, const For& loop);

}  // namespace tc::llvm_module
