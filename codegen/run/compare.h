#pragma once

#include <optional>
#include <span>
#include <string>

#include <tc/ir/eval/arguments.h>

namespace tc {

inline constexpr double kInexactTolerance = 1e-5;

/// 0, which asks for the same bits, unless `kernel` calls an inexact math function or reduces floats across threads, or
/// `fast_math` is set.
double tolerance_for(const Kernel& kernel, bool fast_math = false);

/// Describes the first buffer in which two results of `kernel` differ, or gives nothing if they agree.
///
/// Any NaN equals any other. With a tolerance, finite floats may differ by `tolerance * max(1, |expected|)`, and for a
/// 16-bit float the tolerance is at least one unit in the last place.
std::optional<std::string> compare_results(const Kernel& kernel, std::span<const Argument> expected,
                                           std::span<const Argument> actual, double tolerance);

}  // namespace tc
