#pragma once

#include <llvm/IR/Metadata.h>

#include <tc/ir/stmt.h>

namespace tc::llvm_module {

/// The N of `vectorize[N]`, or 0 if that is no number.
unsigned vector_width(const For& loop);

/// The `llvm.loop` metadata that asks for `vectorize[N]` or `unroll`, or null. It promises nothing: LLVM still has to
/// prove that the results stay the same. A serial loop that `holds_lanes` is a tile already, and is kept from
/// unrolling.
llvm::MDNode* loop_hints(llvm::LLVMContext& context, const For& loop, bool holds_lanes);

}  // namespace tc::llvm_module
