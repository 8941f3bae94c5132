#pragma once

#include <vector>

#include <tc/ir/smt/verify/lowering.h>

// What runs beside a statement. Two programs with the same stores can differ in their races only by their loads and
// their threads.
namespace tc::smt {

/// Whether `stmts` bind a loop to a thread axis or read a thread index. The functions among them do not count.
bool has_threads(const std::vector<Stmt>& stmts);

/// Whether `after` has threads on an axis on which `before` has none.
bool adds_threads(const std::vector<Stmt>& before, const std::vector<Stmt>& after);

/// Applies to `rivals` what the threads that run `stmts` may write, if they have threads.
void apply_thread_effects(const std::vector<Stmt>& stmts, const Lowering& lowering, Memory& rivals);

}  // namespace tc::smt
