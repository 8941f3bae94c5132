#pragma once

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/kernel/kernel.h>

namespace tc {

/// Throws Error if the kernel's buffers together pass `buffer_memory_limit`, before any is made. A local buffer whose
/// size the scalar parameters do not settle is checked when it is reached.
void require_memory(const Kernel& kernel, const Valuation& scalars);

}  // namespace tc
