#pragma once

#include <string_view>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

// What the parser guarantees, asked of IR that a caller has built.
namespace tc {

/// Why the outermost operation of `e` has no meaning, or nothing if it has one.
std::string_view fault_of(Expr e);

/// Throws Error if `e` is a call that has such a fault. Code that reads a call's arguments by position needs this.
void check_call(Expr e);

/// Throws Error unless `e` belongs to `context` and all its operations have a meaning. It takes constant time if so.
void check(const Context& context, Expr e);

/// The same for each expression, and that each statement has the parts it needs.
void check(const Context& context, const Program& program);

}  // namespace tc
