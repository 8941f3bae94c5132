#pragma once

#include <tc/ir/kernel/kernel.h>

// From CINN's calls to the reductions of reductions.h.
namespace tc {

/// Gives each call of a reduction the operands that `as_reduction` reads. A shape that `Tensor(A, [8,16])` shows goes
/// into `declarations`, unless `A` is there. Throws Error for a call with the wrong arguments.
void read_reductions(Context& context, Block& body, Declarations& declarations);

/// Moves each reduction into a Let of its own. `body` must have its types. Throws Error where that would change when
/// it runs.
void isolate_reductions(Context& context, Block& body);

}  // namespace tc
