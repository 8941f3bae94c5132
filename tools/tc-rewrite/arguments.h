#pragma once

#include <string>
#include <vector>

#include <tc/egraph/options.h>
#include <tc/ir/eval/arguments.h>

// What `run` and `equiv` make of `--arg`.
namespace tc::cli {

/// Throws Error if `scalars` break an `--assume`, where the result of optimizing means nothing.
void check_assumptions(const Options& options, const Valuation& scalars);

/// Those of `assignments` that name a parameter of `kernel`.
std::vector<std::string> assignments_for(const Kernel& kernel, std::vector<std::string> assignments);

/// Throws Error unless each assignment names a parameter of some kernel, fits all that have it, and breaks no
/// assumption. There must be a kernel.
void check_assignments(const std::vector<Kernel>& kernels, const std::vector<std::string>& assignments,
                       const Options& options);

}  // namespace tc::cli
