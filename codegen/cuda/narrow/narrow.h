#pragma once

#include <optional>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/kernel/kernel.h>

namespace tc::cuda {

/// A kernel with its 64-bit index arithmetic done in 32 bits.
struct Narrowed {
  /// It has the same parameters and launch. Where `condition` holds it refines the original.
  Kernel kernel;
  /// A bool over the scalar parameters, defined for all their values. Null if the kernel always serves.
  Expr condition;

  bool serves(const Valuation& scalars) const;
};

/// Bounds each integer by a polynomial in the sizes, and narrows those that it can bound. Nothing if there are none.
/// The new body belongs to `context`, which need not be the kernel's.
std::optional<Narrowed> narrow(Context& context, const Kernel& kernel);

/// A value that `extent`, an integer over the scalar parameters, is never below, given the kernel's first assumptions.
std::int64_t least_value(const Kernel& kernel, Expr extent);

}  // namespace tc::cuda
