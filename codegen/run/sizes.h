#pragma once

#include <optional>
#include <vector>

#include <tc/ir/eval/arguments.h>

// Finds the scalar parameters that the user left out.
namespace tc {

/// For each parameter, the shape of the array that is given for it, or null.
using GivenShapes = std::vector<const std::vector<std::int64_t>*>;

/// `given` as an argument of `type`. A float rounds; anything else must keep its value.
std::optional<Value> as_scalar(Value given, Type type);

/// Whether `parameter` is an integer that `scalars` has no value for.
inline bool is_open_size(const KernelParameter& parameter, const Valuation& scalars) {
  return !parameter.shape && is_integer(parameter.type) && !scalars.contains(parameter.name);
}

/// Adds to `scalars` the sizes that follow from the shapes.
void infer_sizes(const Kernel& kernel, const GivenShapes& given, Valuation& scalars);

/// Gives all integer parameters that `scalars` lacks one value, small if the kernel's assumptions allow.
void choose_sizes(const Kernel& kernel, Valuation& scalars);

/// Whether `condition` has a value here, and is false.
bool is_broken(Expr condition, const Valuation& scalars, const ReadCell& read = {});

/// The first `assume` at the top of the kernel that is false for `scalars`, or null.
const Stmt* broken_assumption(const Kernel& kernel, const Valuation& scalars);

}  // namespace tc
