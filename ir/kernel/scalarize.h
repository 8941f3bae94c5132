#pragma once

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

namespace tc {

/// Writes each vector statement of `body`, a copy of a part of `program`, as one statement for each lane. A vector
/// variable becomes a local buffer. What has no meaning stays. Throws Error for lanes that do not match.
void scalarize(Context& context, Block& body, const Program& program);

}  // namespace tc
