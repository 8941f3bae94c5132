#pragma once

#include <vector>

#include <tc/ir/stmt.h>

namespace tc::egraph {

/// Replaces each `if` among `stmts` whose condition is a literal by the branch that runs.
bool drop_dead_branches(std::vector<Stmt>& stmts);

/// Whether `stmt` holds a thread-bound loop.
bool binds_threads(const Stmt& stmt);

}  // namespace tc::egraph
