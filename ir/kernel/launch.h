#pragma once

#include <string>
#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// The size of each of `indices`, the variables for the free thread indices. It comes from `options`, or else from the
/// guards and bound loops, which `notes` then says. Throws Error if neither gives one.
std::vector<Binding> size_free_threads(Context& context, const Kernel& kernel, std::vector<Expr> indices,
                                       const KernelOptions& options, std::vector<std::string>& notes);

/// What the arguments must meet for the inferred sizes to be ones that the optimizer allows for.
std::vector<Expr> thread_size_limits(Context& context, const Kernel& kernel);

/// Puts a bound loop around the body for each of `kernel.inferred.thread_sizes`.
void bind_free_threads(Context& context, Kernel& kernel);

/// Whether threads do nothing together, and every store and local buffer lies under a loop on each axis of the launch.
bool works_only_in_whole_nests(const Kernel& kernel);

/// Throws Error for a bound loop that no launch can run.
Launch find_launch(Context& context, const Kernel& kernel);

/// The innermost block that holds all the work of one thread, and so is the place for a buffer of its own.
Block& thread_body(Block& body);

}  // namespace tc
