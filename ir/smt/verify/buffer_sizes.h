#pragma once

#include <tc/ir/smt/verify/obligations.h>

// What follows from a function's buffers being there, as docs/guarantees.md has it.
namespace tc::smt {

/// Adds the facts that no extent of a parameter is negative.
void assume_natural_extents(Obligations& shared);

/// Adds the facts that each parameter fits in an address space, so that rounding a size up does not overflow an int64.
void assume_addressable(Obligations& shared);

}  // namespace tc::smt
