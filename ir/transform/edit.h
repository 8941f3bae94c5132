#pragma once

#include <functional>
#include <vector>

#include <tc/ir/stmt.h>

// The walks of stmt.h, for changing what they meet.
namespace tc {

void edit_blocks(Stmt& stmt, const std::function<void(Block&)>& edit);
void edit_exprs(Stmt& stmt, const std::function<void(Expr&)>& edit);

/// Meets each statement before those under it.
void edit_all(std::vector<Stmt>& stmts, const std::function<void(Stmt&)>& edit);

}  // namespace tc
