#pragma once

#include <functional>
#include <span>
#include <vector>

#include <tc/egraph/options.h>
#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

// Splits programs into parts that are optimized independently. The parts are the same for any number of threads, which
// is why the output is too.
namespace tc::egraph {

/// One function, or what is left of a program without its functions.
struct Part {
  Program program;
  const Options* options = nullptr;
  Target target = Target::Cpu;
};

/// Appends the parts of `program`: first the program with a placeholder for each function, then each function.
void split_program(Program program, const Options& options, std::vector<Part>& parts);

/// Puts together the program whose first part is `parts.front()`.
Program join_program(std::span<Part> parts);

/// Calls `work(worker, index)` for each index below `count`. Indices are handed out in order, and none after a failure.
void run_on_threads(std::size_t threads, std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

/// `worker` is below the number of threads, and no two calls at one time share it.
using RewritePart = std::function<void(std::size_t worker, Context&, Program&, const Options&, Target)>;

/// Rewrites each part in place, on `threads` threads of which the caller's is one. With more than one, `rewrite` is
/// given a copy of the part in a context of its own. If any calls throw, the exception of the earliest part is thrown.
void rewrite_parts(Context& context, std::span<Part> parts, std::size_t threads, const RewritePart& rewrite);

}  // namespace tc::egraph
