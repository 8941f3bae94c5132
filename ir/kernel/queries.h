#pragma once

#include <string_view>

#include <tc/ir/kernel/kernel.h>

// Small questions that the transformations of a kernel share.
namespace tc {

/// Whether two buffers may have a cell in common. A local buffer overlaps no other.
bool may_overlap(const Kernel& kernel, std::string_view a, std::string_view b, bool no_alias);

/// Never negative, and a literal if both bounds are. The loop must hold its bounds.
Expr trip_count(Context& context, const For& loop);

/// For a launcher, which computes what the kernel may never reach: an integer over the scalar parameters that is
/// defined for all their values, and equals `e` wherever that is defined. Null if none is found, or if `e` is null.
Expr total_form(Context& context, const Kernel& kernel, Expr e);

}  // namespace tc
