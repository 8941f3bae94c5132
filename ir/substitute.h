#pragma once

#include <tc/ir/expr.h>

namespace tc {

/// `expr` with `values[k]` for each `variables[k]`, all at once. A value converts to its variable's type. Nothing is
/// simplified. Throws Error unless there is one value for each variable, and all belong to one context.
TC_EXPORT Expr substitute(Expr expr, Operands variables, Operands values);

}  // namespace tc
