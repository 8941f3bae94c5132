#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

// The loads and stores of a lane loop, on values as they lie in memory.
namespace tc::llvm_module {

/// The lanes of a loop that one register holds.
struct Chunk {
  unsigned first = 0;
  unsigned width = 0;
  /// The loop's number of trips as an int64, which is at least 1. Null if all lanes are trips.
  llvm::Value* trips = nullptr;
  /// The active lanes, or null for all.
  llvm::Value* mask = nullptr;
  /// Whether a condition has a part in the mask. If not, the loop's first `trips` lanes are active.
  bool is_conditional = false;
};

/// The cell of each lane.
struct Cells {
  llvm::Type* element = nullptr;
  llvm::Value* base = nullptr;
  /// With a `stride`, that of the loop's first lane. Without, a vector with those of the chunk.
  llvm::Value* offset = nullptr;
  llvm::Value* stride = nullptr;
  /// The stride is 1, and the cells of inactive lanes are in bounds too.
  bool is_whole_row = false;
};

/// `first`, `first + 1` and so on.
llvm::Constant* lane_numbers(llvm::Type* type, const Chunk& chunk);

/// An inactive lane gets any value. It is one that the program has computed, or 0, unless the cells are a whole row.
llvm::Value* load_lanes(llvm::IRBuilder<>& builder, const Cells& cells, const Chunk& chunk);

/// Where lanes share a cell, the last one's value stays. In a whole row, inactive lanes are written with what they
/// held.
void store_lanes(llvm::IRBuilder<>& builder, const Cells& cells, const Chunk& chunk, llvm::Value* value);

/// Call it once LLVM has optimized `module`. Until then a strided store is a call, since LLVM would spend long on
/// comparing the stores of all its lanes.
void expand_strided_stores(llvm::Module& module);

/// What `load_lanes` gives at `cells`, and at each of the `count - 1` offsets after them. `count` is a power of two,
/// the cells have a stride, and the chunk is not conditional.
std::vector<llvm::Value*> load_transposed(llvm::IRBuilder<>& builder, const Cells& cells, const Chunk& chunk,
                                          unsigned count);

}  // namespace tc::llvm_module
