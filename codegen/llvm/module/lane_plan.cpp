#include <tc/codegen/llvm/module/lane_plan.h>

#include <algorithm>

#include <tc/codegen/llvm/module/loop_hints.h>
#include <tc/codegen/llvm/module/machine.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/eval/array.h>

namespace tc::llvm_module {
namespace {

/// Eight registers of AVX-512, filled with bytes.
constexpr std::int64_t kMostLanes = 512;
/// How many loops `deciding_lanes` looks into.
constexpr int kDeepestTile = 6;

bool has_form_of_lanes(const For& loop) {
  if (loop.kind != LoopKind::Vectorize || !is_index(loop.var.type()) || constant_in(loop.begin) != 0) return false;
  return std::ranges::all_of(loop.body.stmts, [](const Stmt& stmt) {
    if (const auto* let = stmt.as<Let>()) return let->value && !has_events(let->value);
    const auto* store = stmt.as<Store>();
    return store != nullptr && !has_events(store->target) && !has_events(store->value);
  });
}

std::vector<Expr> loads_among(std::vector<Expr> parts) {
  std::erase_if(parts, [](Expr e) { return e.op() != Op::Load; });
  return parts;
}

/// The accesses that each trip of a straight-line `body` makes, whatever its conditions are.
std::vector<Expr> certain_accesses(const Block& body) {
  std::vector<Expr> found = exprs_in(body.stmts);
  std::unordered_set<Expr> seen;
  for (std::size_t next = 0; next < found.size(); ++next) {
    const Expr e = found[next];
    for (std::size_t i = 0; i < e.operands().size(); ++i) {
      if (!is_guarded(e, i) && seen.insert(e[i]).second) found.push_back(e[i]);
    }
  }
  return loads_among(std::move(found));
}

NameSet written_in(const Block& body) {
  NameSet written;
  walk(body.stmts, [&](const Stmt& stmt) {
    if (const auto* store = stmt.as<Store>()) written.insert(store->target.text());
  });
  return written;
}

/// Whether a buffer among `written` may be that of `access` under another name.
bool may_overlap_another(Expr access, const NameSet& written, const Expressions& scope) {
  const auto may_overlap = [&](std::string_view name) {
    const Memory* memory = scope.buffers.find(name);
    return memory == nullptr || !memory->is_unaliased();
  };
  return may_overlap(access.text()) && std::ranges::any_of(written, [&](std::string_view name) {
           return name != access.text() && may_overlap(name);
         });
}

/// A loop with more trips would index out of bounds.
std::int64_t most_trips(const For& loop, const Expressions& scope) {
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  if (loop.end.op() == Op::Min && loop.end.type() == loop.var.type()) {
    for (const Expr side : loop.end.operands()) most = std::min(most, constant_in(side).value_or(most));
  }
  for (const Expr access : certain_accesses(loop.body)) {
    const Memory* memory = scope.buffers.find(access.text());
    for (std::size_t axis = 0; memory != nullptr && axis < access.operands().size(); ++axis) {
      if (without_widening(access[axis]) != loop.var) continue;
      most = std::min(most, memory->constant_extent(access, axis).value_or(most));
    }
  }
  return most;
}

/// Either each lane has a cell of its own in each written buffer, or the buffer has one store and no load, and then its
/// lanes are stored in order.
bool lanes_are_independent(const For& loop, LanePlan& plan, const Expressions& scope) {
  std::vector<Expr> accesses;
  std::vector<Expr> evaluated;
  for (const Stmt& stmt : loop.body.stmts) {
    const auto* store = stmt.as<Store>();
    evaluated.push_back(store != nullptr ? store->value : stmt.as<Let>()->value);
    if (store == nullptr) continue;
    accesses.push_back(store->target);
    evaluated.insert(evaluated.end(), store->target.operands().begin(), store->target.operands().end());
  }
  std::ranges::copy(loads_among(parts_of(evaluated)), std::back_inserter(accesses));

  const auto differs_by_lane = [&](Expr index) {
    const Stride stride = plan.strides.of(index);
    return stride.kind == Stride::Kind::Constant && stride.step != 0;
  };
  std::unordered_map<std::string_view, Expr> cells;
  return std::ranges::all_of(accesses, [&](Expr access) {
    if (may_overlap_another(access, plan.written, scope)) return false;
    if (!plan.written.contains(access.text())) return true;
    const auto [cell, is_first] = cells.try_emplace(access.text(), access);
    return is_first || (cell->second == access && std::ranges::any_of(access.operands(), differs_by_lane));
  });
}

/// In a register a 16-bit float is a float32. What only serves as an index does not count.
unsigned widest_element(const Block& body, Strides& strides) {
  const std::vector<Expr> accesses = loads_among(parts_of(exprs_in(body.stmts)));
  std::size_t widest = 1;
  for (const Expr access : accesses) {
    if (strides.of(access).is_uniform()) continue;
    widest = std::max<std::size_t>(widest, byte_width(is_half(access.type()) ? Type::Float32 : access.type()));
  }
  return widest;
}

bool declares_lets(Strides& strides, const Block& body) {
  return std::ranges::all_of(body.stmts, [&](const Stmt& stmt) {
    if (const auto* let = stmt.as<Let>()) return strides.declare(let->var, let->value);
    for_each_expr(stmt, [&](Expr e) { strides.of(e); });
    return true;
  });
}

const For* as_vectorize_loop(const Stmt& stmt) {
  const auto* loop = stmt.as<For>();
  return loop != nullptr && loop->kind == LoopKind::Vectorize ? loop : nullptr;
}

/// Null unless `stmt` has the form of a lane loop.
const For* as_straight_lanes(const Stmt& stmt) {
  const For* loop = as_vectorize_loop(stmt);
  return loop != nullptr && has_form_of_lanes(*loop) ? loop : nullptr;
}

/// Whether all stores of `body` are in lane loops with the end of `first`, which is set to the first of them.
bool stores_only_in_lanes(const Block& body, const For*& first, int depth) {
  return depth > 0 && std::ranges::all_of(body.stmts, [&](const Stmt& stmt) {
           if (const For* lanes = as_straight_lanes(stmt)) {
             if (first == nullptr) first = lanes;
             return lanes->end == first->end && lanes->var.type() == first->var.type();
           }
           if (const auto* loop = stmt.as<For>()) return stores_only_in_lanes(loop->body, first, depth - 1);
           return stmt.as<Let>() != nullptr || stmt.as<Allocate>() != nullptr;
         });
}

}  // namespace

std::optional<LanePlan> plan_lanes(const For& loop, llvm::Value* end, const Expressions& scope, const CpuModel& model) {
  if (!has_form_of_lanes(loop)) return {};
  const auto* count = llvm::dyn_cast<llvm::ConstantInt>(end);
  const std::int64_t lanes = count != nullptr ? count->getSExtValue() : most_trips(loop, scope);
  if (lanes < 1 || lanes > std::min<std::int64_t>(vector_width(loop), kMostLanes)) return {};

  const NameSet written = written_in(loop.body);
  LanePlan plan{static_cast<unsigned>(lanes), count == nullptr, 0, written, Strides(loop.var, written)};
  if (!declares_lets(plan.strides, loop.body) || !lanes_are_independent(loop, plan, scope)) return {};
  plan.lanes_in_register = model.vector_bytes / widest_element(loop.body, plan.strides);
  const std::size_t size = printed_size(loop.body.stmts, kLongestOptimized);
  if (size * llvm::divideCeil(plan.lanes, plan.lanes_in_register) >= kLongestOptimized) return {};
  return plan;
}

std::size_t size_in_lanes(const std::vector<Stmt>& stmts, const CpuModel& model, std::size_t limit) {
  std::size_t lanes = 0;
  walk(stmts, [&](const Stmt& stmt) {
    if (const For* loop = as_vectorize_loop(stmt)) lanes = std::max<std::size_t>(lanes, vector_width(*loop));
  });
  if (lanes == 0) return 0;
  return std::min(limit, printed_size(stmts, limit) * llvm::divideCeil(lanes * sizeof(float), model.vector_bytes));
}

const For* deciding_lanes(const For& nest) {
  const For* lanes = nullptr;
  if (!stores_only_in_lanes(nest.body, lanes, kDeepestTile) || lanes == nullptr) return nullptr;
  NameSet declared = names_declared_in(nest.body.stmts);
  declared.insert(nest.var.text());
  return needs_guard(lanes->end) || has_events(lanes->end) || mentions_any(lanes->end, declared) ? nullptr : lanes;
}

ConsecutiveLoads consecutive_loads(const For& unrolled, const Expressions& scope) {
  const NameSet written = written_in(unrolled.body);
  // Every load might change if another name reaches its buffer.
  const auto is_overwritten = [&](Expr access) { return may_overlap_another(access, written, scope); };
  if (std::ranges::any_of(loads_among(parts_of(exprs_in(unrolled.body.stmts))), is_overwritten)) return {};

  Strides outer(unrolled.var, written);
  ConsecutiveLoads found;
  for (const Stmt& stmt : unrolled.body.stmts) {
    if (const auto* let = stmt.as<Let>(); let != nullptr && let->value && outer.declare(let->var, let->value)) continue;
    const For* loop = as_straight_lanes(stmt);
    if (loop == nullptr || !outer.of(loop->end).is_uniform()) return {};
    Strides inner = outer;
    if (!inner.declare(loop->var, loop->begin) || !declares_lets(inner, loop->body)) return {};
    const auto is_uniform = [&](Expr index) { return inner.of(index).is_uniform(); };
    for (const Expr load : certain_accesses(loop->body)) {
      const Operands indices = load.operands();
      if (indices.empty() || written.contains(load.text()) || !inner.of(*(indices.end() - 1)).is_unit()) continue;
      if (std::all_of(indices.begin(), indices.end() - 1, is_uniform)) found[loop].insert(load);
    }
  }
  return found;
}

}  // namespace tc::llvm_module
