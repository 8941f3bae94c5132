#pragma once

#include <tc/codegen/cuda/expressions.h>
#include <tc/ir/kernel/reductions.h>

namespace tc::cuda {

/// The call that gives a reduction's result. What must come before it is written first.
Code write_reduction(const Reduction& reduction, Writer& writer, Scalars& scalars, Expressions& expressions);

/// The shared memory that the prelude takes for it.
std::int64_t scratch_bytes(const Reduction& reduction);

}  // namespace tc::cuda
