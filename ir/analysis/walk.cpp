#include <tc/ir/analysis/walk.h>
#include <tc/ir/transform/edit.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <unordered_map>
#include <utility>

namespace tc {

std::vector<Expr> parts_of(Operands roots) {
  boost::unordered_flat_set<Expr> seen;
  std::vector<Expr> parts;
  // Each part that is being visited, and its next operand.
  boost::container::small_vector<std::pair<Expr, std::size_t>, 16> path;
  for (const Expr root : roots) {
    if (seen.insert(root).second) path.emplace_back(root, 0);
    while (!path.empty()) {
      auto& [e, next] = path.back();
      if (next == e.operands().size()) {
        parts.push_back(e);
        path.pop_back();
      } else if (const Expr operand = e[next++]; seen.insert(operand).second) {
        path.emplace_back(operand, 0);
      }
    }
  }
  return parts;
}

double tree_size(Expr root) {
  std::unordered_map<Expr, double> sizes;
  for (const Expr e : parts_of(root)) {
    double size = 1;
    for (const Expr operand : e.operands()) size += sizes[operand];
    sizes[e] = size;
  }
  return sizes[root];
}

std::vector<Expr> exprs_in(const std::vector<Stmt>& stmts) {
  std::vector<Expr> exprs;
  walk(stmts, [&](const Stmt& stmt) { for_each_expr(stmt, [&](Expr e) { exprs.push_back(e); }); });
  return exprs;
}

std::size_t nesting_depth(const std::vector<Stmt>& stmts) {
  std::size_t deepest = 0;
  std::vector<std::pair<const std::vector<Stmt>*, std::size_t>> pending = {{&stmts, 1}};
  while (!pending.empty()) {
    const std::vector<Stmt>* level = pending.back().first;
    const std::size_t depth = pending.back().second;
    pending.pop_back();
    deepest = std::max(deepest, depth);
    for (const Stmt& stmt : *level) {
      const auto count = [&](Expr expr) { deepest = std::max(deepest, depth + expr.depth()); };
      for_each_expr(stmt, count);
      for_each_in_header(stmt, count);
      for_each_block(stmt, [&](const Block& block) { pending.emplace_back(&block.stmts, depth + 1); });
    }
  }
  return deepest;
}

bool any_statement(const Block& block, const std::function<bool(const Stmt&)>& test) {
  for (std::vector<const Block*> pending = {&block}; !pending.empty();) {
    const Block* next = pending.back();
    pending.pop_back();
    for (const Stmt& stmt : next->stmts) {
      if (test(stmt)) return true;
      for_each_block(stmt, [&](const Block& inner) { pending.push_back(&inner); });
    }
  }
  return false;
}

bool is_parallel_loop(const Stmt& stmt) {
  if (const auto* loop = stmt.as<For>()) return loop->kind == LoopKind::Parallel;
  const auto* loop = stmt.as<PolyFor>();
  return loop != nullptr && loop->parallel;
}

const For* as_bound_loop(const Stmt& stmt) {
  const auto* loop = stmt.as<For>();
  return loop != nullptr && loop->kind == LoopKind::ThreadBind ? loop : nullptr;
}

bool is_shared_buffer(const Stmt& stmt) { return stmt.as<Allocate>() != nullptr && stmt.as<Allocate>()->shared; }

bool binds_threads(const Stmt& stmt) {
  bool found = false;
  walk(stmt, [&](const Stmt& inner) { found |= as_bound_loop(inner) != nullptr; });
  return found;
}

}  // namespace tc
