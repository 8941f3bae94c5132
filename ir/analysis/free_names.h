#pragma once

#include <tc/ir/declaration.h>
#include <tc/ir/stmt.h>

namespace tc {

/// The parameters, free variables and buffers of `program`, with the types they have there. An expression that is read
/// with these declarations speaks of the same variables.
Declarations free_names(const Program& program);

}  // namespace tc
