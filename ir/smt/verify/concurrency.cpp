#include <tc/ir/smt/verify/concurrency.h>

#include <algorithm>
#include <set>

#include <tc/ir/conventions.h>
#include <tc/ir/kernel/kernel.h>
#include <tc/ir/transform/edit.h>

namespace tc::smt {
namespace {

std::set<std::string_view> axes_of(const std::vector<Stmt>& stmts) {
  std::set<std::string_view> axes;
  std::vector<Expr> roots;
  for (const Stmt& outer : stmts) {
    if (outer.as<FunctionDef>() != nullptr) continue;
    walk(outer, [&](const Stmt& stmt) {
      const auto* loop = stmt.as<For>();
      if (loop != nullptr && loop->kind == LoopKind::ThreadBind) axes.insert(loop->argument);
      for_each_expr(stmt, [&](Expr e) { roots.push_back(e); });
    });
  }
  for (const Expr part : parts_of(roots)) {
    if (part.op() == Op::Var && is_thread_index_name(part.text())) axes.insert(part.text());
  }
  return axes;
}

}  // namespace

bool has_threads(const std::vector<Stmt>& stmts) { return !axes_of(stmts).empty(); }

bool adds_threads(const std::vector<Stmt>& before, const std::vector<Stmt>& after) {
  return !std::ranges::includes(axes_of(before), axes_of(after));
}

void apply_thread_effects(const std::vector<Stmt>& stmts, const Lowering& lowering, Memory& rivals) {
  if (!has_threads(stmts)) return;
  // A barrier shows a thread what others wrote, and writes nothing itself.
  std::vector<Stmt> writers = stmts;
  edit_all(writers, [](Stmt& stmt) {
    if (is_barrier(stmt)) stmt.node = Block();
  });
  lowering.apply_effects(writers, rivals);
}

}  // namespace tc::smt
