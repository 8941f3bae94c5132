#include <tc/ir/kernel/nesting.h>

#include <algorithm>
#include <utility>

namespace tc {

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
      if (const auto* function = stmt.as<FunctionDef>()) {
        for (const Parameter& parameter : function->parameters) {
          if (parameter.shape) std::ranges::for_each(*parameter.shape, count);
        }
      }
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

}  // namespace tc
