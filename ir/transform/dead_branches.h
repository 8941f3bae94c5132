#pragma once

#include <vector>

#include <tc/ir/stmt.h>

namespace tc {

/// Replaces each `if` among `stmts` whose condition is a literal by the branch that runs.
bool drop_dead_branches(std::vector<Stmt>& stmts);

}  // namespace tc
