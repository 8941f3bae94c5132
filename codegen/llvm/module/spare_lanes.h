#pragma once

#include <unordered_set>

#include <tc/ir/stmt.h>

namespace tc::llvm_module {

using Allocations = std::unordered_set<const Allocate*>;

/// The local buffers that are only ever accessed as `B[..., l]` in loops `for (l, 0, n)`, with one value of
/// `n` while the buffer lives. Nothing reads the rest of each row, so a masked loop may fill it with anything.
Allocations locals_with_spare_lanes(const Block& body);

}  // namespace tc::llvm_module
