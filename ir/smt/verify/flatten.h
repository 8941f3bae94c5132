#pragma once

#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

namespace tc::smt {

/// A copy of `stmts` in `context` that needs no scopes to be read. Each declaration has a name of its own, numbered
/// from `next_number`; bindings are lets; plain blocks, schedule blocks and wrappers are spliced into their parents;
/// each branch has an `else`; and defined functions are expanded. Free names and parameters stay as they are.
std::vector<Stmt> flatten(Context& context, const std::vector<Stmt>& stmts, std::size_t& next_number);

/// The same for an expression, which declares nothing.
Expr flatten(Context& context, Expr expr);

}  // namespace tc::smt
