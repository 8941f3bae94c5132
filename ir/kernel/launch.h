#pragma once

#include <string>
#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// The limit of a run-time size and of a launch's extent.
inline constexpr std::int64_t kLargestSize = 2147483647;

/// Puts a bound loop around the body for each of `indices`, the variables for the free thread indices. Its extent comes
/// from `options`, or else from the guards, which `notes` then says. Throws Error if neither gives one.
void bind_free_threads(Context& context, Kernel& kernel, std::vector<Expr> indices, const KernelOptions& options,
                       std::vector<std::string>& notes);

/// Throws Error for a bound loop that no launch can run.
Launch find_launch(Context& context, const Kernel& kernel);

/// The innermost block that holds all the work of one thread, and so is the place for a buffer of its own.
Block& thread_body(Block& body);

}  // namespace tc
