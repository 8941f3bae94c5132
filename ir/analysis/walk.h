#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <tc/ir/stmt.h>

// Walks that only read. Those over an expression meet a shared part once, and do not recurse.
namespace tc {

/// Each distinct part of `roots`, operands before their users.
std::vector<Expr> parts_of(Operands roots);
inline std::vector<Expr> parts_of(Expr root) { return parts_of({&root, 1}); }

/// The operations and leaves of `root` written out as a tree. A real number, since sharing makes it exponential.
double tree_size(Expr root);

/// Whether `e` holds an unknown call or a form without meaning here. Such a part must stay where it is.
inline bool has_events(Expr e) { return e && (e.has_extern() || e.has_verbatim() || e.has_opaque()); }

/// The expressions of `stmts` and of all statements under them.
std::vector<Expr> exprs_in(const std::vector<Stmt>& stmts);

/// How deep statements and their expressions nest, found without recursion: the argument for `with_stack_for`.
std::size_t nesting_depth(const std::vector<Stmt>& stmts);

/// Whether `test` holds for a statement at any depth in `block`. It does not recurse either.
bool any_statement(const Block& block, const std::function<bool(const Stmt&)>& test);

bool is_parallel_loop(const Stmt& stmt);

/// Null unless `stmt` is a thread-bound loop.
const For* as_bound_loop(const Stmt& stmt);

bool is_shared_buffer(const Stmt& stmt);

/// Whether `stmt` is or holds a thread-bound loop.
bool binds_threads(const Stmt& stmt);

}  // namespace tc
