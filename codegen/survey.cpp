#include <tc/codegen/survey.h>

#include <algorithm>
#include <unordered_set>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>

namespace tc {
namespace {

/// Visits every statement with its depth, without recursing.
void for_each_stmt(const Block& body, const std::function<void(const Stmt&, std::size_t)>& visit) {
  std::vector<std::pair<const Block*, std::size_t>> pending = {{&body, 1}};
  while (!pending.empty()) {
    const Block* block = pending.back().first;
    const std::size_t depth = pending.back().second;
    pending.pop_back();
    for (const Stmt& stmt : block->stmts) {
      visit(stmt, depth);
      for_each_block(stmt, [&](const Block& inner) { pending.emplace_back(&inner, depth + 1); });
    }
  }
}

}  // namespace

std::size_t nesting_depth(const Kernel& kernel) {
  std::size_t deepest = 0;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (!parameter.shape) continue;
    for (const Expr extent : *parameter.shape) deepest = std::max<std::size_t>(deepest, extent.depth());
  }
  for_each_stmt(kernel.body, [&](const Stmt& stmt, std::size_t depth) {
    deepest = std::max(deepest, depth);
    for_each_expr(stmt, [&](Expr expr) { deepest = std::max(deepest, depth + expr.depth()); });
  });
  return deepest;
}

void for_each_subexpression(std::vector<Expr> roots, const std::function<void(Expr)>& visit) {
  std::unordered_set<Expr> seen;
  while (!roots.empty()) {
    const Expr expr = roots.back();
    roots.pop_back();
    if (!seen.insert(expr).second) continue;
    visit(expr);
    roots.insert(roots.end(), expr.operands().begin(), expr.operands().end());
  }
}

void for_each_subexpression(const Kernel& kernel, const std::function<void(Expr)>& visit) {
  std::vector<Expr> roots;
  for_each_stmt(kernel.body, [&](const Stmt& stmt, std::size_t /*depth*/) {
    for_each_expr(stmt, [&](Expr expr) { roots.push_back(expr); });
  });
  for_each_subexpression(std::move(roots), visit);
}

std::optional<std::int64_t> constant_integer(Expr expr) {
  std::optional<Value> value = evaluate(expr).value;
  if (value) value = convert(*value, Type::Int64);
  return value ? std::optional(value->as_int()) : std::nullopt;
}

std::optional<std::int64_t> constant_size(const Buffer& buffer, Location location) {
  std::int64_t size = 1;
  for (const Expr extent : buffer.shape) {
    const std::optional<std::int64_t> count = constant_integer(extent);
    if (!count) return std::nullopt;
    if (*count < 0) throw Error("'" + buffer.name + "' has a negative extent", location);
    if (__builtin_mul_overflow(size, *count, &size) || size > kMostElements) {
      throw Error("'" + buffer.name + "' is too large for any memory", location);
    }
  }
  return size;
}

void require_plain_loops(const Kernel& kernel) {
  if (kernel.launch.perfect_nest) return;
  throw Error("'" + kernel.name +
                  "' cannot be compiled for the CPU, which runs only a single perfect nest of thread-bound loops, "
                  "without barriers, reductions or shared buffers; `run` interprets it, and --emit=cuda compiles it",
              kernel.location);
}

}  // namespace tc
