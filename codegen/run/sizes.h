#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/ir/eval/arguments.h>

// Finds the scalar parameters that the user left out.
namespace tc {

/// Adds to `scalars` the sizes that follow from the shapes of the arrays in `given`, which has a place for each
/// parameter.
void infer_sizes(const Kernel& kernel, const std::vector<std::optional<Array>>& given, Valuation& scalars);

/// Gives all integer parameters that `scalars` lacks one value, small if the kernel's assumptions allow.
void choose_sizes(const Kernel& kernel, Valuation& scalars);

/// The first `assume` at the top of the kernel that is false for `scalars`, or null.
const Stmt* broken_assumption(const Kernel& kernel, const Valuation& scalars);

}  // namespace tc
