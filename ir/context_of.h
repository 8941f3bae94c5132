#pragma once

#include <tc/ir/context.h>

namespace tc {

/// The context that owns `e`, wherever it has been moved to. Throws Error for a null one.
TC_EXPORT Context& context_of(Expr e);

}  // namespace tc
