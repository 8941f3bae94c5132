#pragma once

namespace llvm {
class Loop;
}  // namespace llvm

// Floats that a loop carries from trip to trip. Only just before LLVM's vectorizer is it known which those are: earlier
// passes turn loads and stores into recurrences.
namespace tc::llvm_module {

bool accumulates_floats(const llvm::Loop& loop);

/// Lets LLVM take the float sums, products, minimums and maximums of `loop` in any order.
void allow_reordering(llvm::Loop& loop);

}  // namespace tc::llvm_module
