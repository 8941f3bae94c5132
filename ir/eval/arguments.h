#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include <tc/ir/eval/array.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/kernel/kernel.h>

namespace tc {

/// What is passed for one parameter of a kernel: a Value for a scalar, an Array for a buffer.
using Argument = std::variant<Value, Array>;

/// The extents of a buffer parameter, given the values of the scalar ones. Throws Error.
std::vector<std::int64_t> shape_of(const KernelParameter& buffer, const Valuation& scalars);

/// Throws Error unless each parameter, in order, has an argument of its type and shape. Returns the scalars.
Valuation check_arguments(const Kernel& kernel, std::span<const Argument> arguments);
Valuation check_arguments(const Kernel& kernel, std::span<const Argument* const> arguments);

}  // namespace tc
