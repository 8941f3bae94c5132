#pragma once

#include <functional>

#include <tc/ir/context.h>

// Where CINN and its back ends differ from this project. docs/portable.md has the list.
namespace tc {

/// Whether the outermost operation of `e` has no counterpart in CINN's IR.
bool is_foreign_to_cinn(Expr e);

/// Whether `e` is a minimum or maximum whose result may differ between `a < b ? b : a`, `a > b ? a : b` and `fmax`.
bool depends_on_nan_convention(Expr e);

/// Whether `e` holds a load or a division that could fault if it ran although its guard is false.
bool may_need_guard(Expr e);

/// `e` without floor division, calls of defined functions, uint32 literals, and the remainders that `is_misread`
/// accepts. Throws Error if that would repeat an unknown call, or make the text too long. It recurses to the depth of
/// `e`.
Expr in_cinn_forms(Context& context, Expr e, const std::function<bool(Expr)>& is_misread = {});

}  // namespace tc
