#pragma once

#include <tc/ir/kernel/kernel.h>

// The thread structures that no launch can run. Each function throws Error with the reason.
namespace tc {

/// A loop may not lie inside another on its axis.
void check_bound_loops(const Block& body);

/// Barriers and reductions need their threads, all of them. `kernel` has its launch.
void check_collectives(Context& context, const Kernel& kernel);

/// The threads of a dump may not plainly race, as they do before CINN has finished scheduling it.
void check_scheduled(const Kernel& kernel);

}  // namespace tc
