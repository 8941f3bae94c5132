#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/codegen/cuda/cuda.h>
#include <tc/ir/kernel/narrow.h>
#include <tc/ir/kernel/vector_accesses.h>

namespace tc::cuda {

/// The entry that relies on the launcher's work.
struct FastEntry {
  Kernel kernel;
  /// A bool over the scalar parameters, defined for all their values. Null if it serves for all.
  Expr condition;
  /// What the launcher computes, in order. The kernel's further parameters are among them.
  std::vector<Binding> lets;
};

/// The forms of one kernel. They have the same launch, and the launcher takes the last that serves.
struct Entries {
  Kernel general;
  /// It has a condition: a form that needs none is the general one.
  std::optional<NarrowKernel> narrow;
  std::optional<FastEntry> fast;
  VectorNeeds vectors;
  /// Why there is only one thread or one block, or empty.
  std::string note;
};

/// The result refers to `context`, which need not be the kernel's. Throws Error for a launch beyond CUDA's limits.
Entries plan_entries(Context& context, const Kernel& kernel, const CudaOptions& options);

}  // namespace tc::cuda
