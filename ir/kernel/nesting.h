#pragma once

#include <cstddef>
#include <vector>

#include <tc/ir/stmt.h>

namespace tc {

/// How deep statements and their expressions nest, found without recursion: the argument for `with_stack_for`.
std::size_t nesting_depth(const std::vector<Stmt>& stmts);

/// Whether `test` holds for a statement at any depth in `block`. It does not recurse either.
bool any_statement(const Block& block, const std::function<bool(const Stmt&)>& test);

bool is_parallel_loop(const Stmt& stmt);

}  // namespace tc
