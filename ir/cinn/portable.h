#pragma once

#include <functional>

#include <tc/ir/context.h>

// Where CINN and its back ends differ from this project. docs/portable.md has the list.
namespace tc {

/// Whether the outermost operation of `e`, at its type, is missing from CINN's IR or from its GPU runtime.
bool is_foreign_to_cinn(Expr e);

/// Whether `e` may be an 8- or 16-bit value that has wrapped. CINN's C computes it in `int`, and wraps it only once it
/// is cast, named or stored.
bool may_skip_wrapping(Expr e);

/// Whether a back end of CINN may give the outermost operation of `e` another value than this project does. It leaves
/// out `%` by a power of two, where that depends on the facts.
bool depends_on_back_end(Expr e);

/// Whether `e` holds a load or a division that could fault if it ran although its guard is false.
bool may_need_guard(Expr e);

/// `e` without `floordiv`, `floormod`, calls of defined functions, uint32 literals, and the remainders that
/// `is_misread` accepts. Throws Error if that would repeat an unknown call, or make the text too long. It recurses to
/// the depth of `e`.
Expr in_cinn_forms(Context& context, Expr e, const std::function<bool(Expr)>& is_misread = {});

}  // namespace tc
