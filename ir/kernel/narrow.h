#pragma once

#include <optional>
#include <vector>

#include <tc/ir/kernel/kernel.h>

// Narrows a kernel under a condition on its sizes. Where a value fits in int32 only for some sizes, its range gives a
// polynomial in the sizes that bounds it, and the condition gains the test that this is at most 2^31 - 1:
//
//   for (i, 0ll, S0 * 96ll) y[i / 96ll] = 0                           the kernel
//   for (i, 0, S0#32 * 96) y[int32(uint32(i) / 96)] = 0               the result, after `int32 S0#32 = int32(S0)`
//   S0 >= 1ll and S0 <= 2147483647ll and S0 * 96ll <= 2147483647ll    the condition
//
// Each range holds wherever the tests so far do, so the result refines the kernel wherever the condition holds.
namespace tc {

struct NarrowKernel {
  /// It has the same parameters and launch.
  Kernel kernel;
  /// A bool over the scalar parameters, defined for all their values. Null if the kernel serves for all.
  Expr condition;
};

/// Nothing if there is nothing to narrow. The result belongs to `context`, which need not be the kernel's.
std::optional<NarrowKernel> narrow(Context& context, const Kernel& kernel);

/// What `narrow` claims, for `verify`: that the condition is defined, and that under it the result refines `kernel`.
std::vector<Revision> narrowing_steps(Context& context, Kernel kernel);

/// For each of `integers`, which are over the scalar parameters, a value that the kernel's first assumptions keep it
/// from being below. That is at least 1 if they make it positive, and else 0.
std::vector<std::int64_t> least_values(const Kernel& kernel, std::vector<Expr> integers);

/// A copy in the plain form, whose body and shapes belong to `context`.
Kernel plain_copy(Context& context, Kernel kernel);

/// A program that holds the kernel as its one function.
Program as_program(const Kernel& kernel);

}  // namespace tc
