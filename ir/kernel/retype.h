#pragma once

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// Gives every expression in `body` the type that follows from `names`, which must hold all the free ones.
/// Throws Error where those types do not suit an operation.
void apply_types(Context& context, Block& body, const Declarations& names);

}  // namespace tc
