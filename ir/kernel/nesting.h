#pragma once

#include <cstddef>
#include <vector>

#include <tc/ir/stmt.h>

namespace tc {

/// How deep statements and their expressions nest, found without recursion: the argument for `with_stack_for`.
std::size_t nesting_depth(const std::vector<Stmt>& stmts);

}  // namespace tc
