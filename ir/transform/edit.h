#pragma once

#include <functional>
#include <vector>

#include <tc/ir/stmt.h>

// The walks of stmt.h, for changing what they meet.
namespace tc {

void edit_blocks(Stmt& stmt, const std::function<void(Block&)>& edit);
void edit_exprs(Stmt& stmt, const std::function<void(Expr&)>& edit);
/// The variables that `stmt` declares, as a let, a loop or a schedule block.
void edit_declared(Stmt& stmt, const std::function<void(Expr&)>& edit);
/// The extents of the parameters, if `stmt` is a function.
void edit_header(Stmt& stmt, const std::function<void(Expr&)>& edit);

inline void for_each_declared(const Stmt& stmt, const auto& visit) { edit_declared(const_cast<Stmt&>(stmt), visit); }
inline void for_each_in_header(const Stmt& stmt, const auto& visit) { edit_header(const_cast<Stmt&>(stmt), visit); }

/// Meets each statement before those under it.
void edit_all(std::vector<Stmt>& stmts, const std::function<void(Stmt&)>& edit);

}  // namespace tc
