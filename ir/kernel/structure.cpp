#include <tc/ir/kernel/structure.h>

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/kernel/accesses.h>
#include <tc/ir/kernel/range_walk.h>
#include <tc/ir/kernel/reductions.h>

namespace tc {
namespace {

constexpr std::string_view kMidSchedule = "as in a dump taken in mid-schedule";

void check_bound_loops(const Block& block, Axes outer) {
  for (const Stmt& stmt : block.stmts) {
    Axes inner = outer;
    const auto* loop = stmt.as<For>();
    if (const auto axis = loop != nullptr ? bound_axis(*loop) : std::nullopt) {
      if (outer[*axis]) {
        throw Error(fmt::format("cannot run a loop bound to `{}` inside another on that axis, {}", loop->argument,
                                kMidSchedule),
                    stmt.location);
      }
      inner.set(*axis);
    }
    for_each_block(stmt, [&](const Block& body) { check_bound_loops(body, inner); });
  }
}

std::optional<Reduction> reduction_in(const Stmt& stmt) {
  const auto* let = stmt.as<Let>();
  return let != nullptr ? as_reduction(let->value) : std::nullopt;
}

void check_has_threads(const Reduction& reduction, const Launch& launch, Location location) {
  const auto has = [&](std::size_t axis) { return static_cast<bool>(launch.extents[kFirstBlockAxis + axis]); };
  const std::size_t axis = reduction.scope == ReductionScope::AlongY ? 1 : 0;
  if (reduction.is_over_elements() ? has(0) || has(1) || has(2) : has(axis)) return;
  throw Error(fmt::format("cannot run a {} reduction outside any thread: nothing is bound to `{}`, {}",
                          reduction.scope == ReductionScope::Warp ? "warp" : "block",
                          kAxisNames[kFirstBlockAxis + axis], kMidSchedule),
              location);
}

void check_all_arrive(RangeWalk& walk, const Launch& launch, const Stmt& stmt) {
  for (const auto& [axis, index] : walk.thread_ranges()) {
    if (axis < kFirstBlockAxis) continue;
    const Bound size = walk.range_over_parameters(launch.extents[axis]).low;
    if (!walk.algebra().at_most(1, index.low) && !walk.algebra().at_most(index.high + 2, size)) continue;
    throw Error(fmt::format("a divergent {}: only some of a block's threads reach it, as a loop or a guard around it "
                            "leaves out part of `{}`",
                            is_barrier(stmt) ? "barrier" : "reduction", kAxisNames[axis]),
                stmt.location);
  }
}

void check_parallel_loops(const Block& block, bool is_inside) {
  for (const Stmt& stmt : block.stmts) {
    if (is_inside && (is_barrier(stmt) || reduction_in(stmt) || is_shared_buffer(stmt))) {
      throw Error("cannot run a barrier, a reduction or a shared buffer inside a parallel loop", stmt.location);
    }
    for_each_block(stmt, [&](const Block& inner) { check_parallel_loops(inner, is_inside || is_parallel_loop(stmt)); });
  }
}

/// The axes that certainly have several threads.
Axes crowded_axes(const Launch& launch) {
  Axes axes;
  for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
    const Expr size = launch.extents[axis];
    axes[axis] = size && size.op() == Op::Literal && size.value().as_int() > 1;
  }
  return axes;
}

}  // namespace

void check_bound_loops(const Block& body) { check_bound_loops(body, {}); }

void check_collectives(Context& context, const Kernel& kernel) {
  const Launch& launch = kernel.launch;
  if (launch.has_threads()) check_parallel_loops(kernel.body, false);
  if (!launch.has_barrier && !launch.has_reduction) return;
  RangeWalk walk(context, kernel);
  walk.run({.statement = [&](const Stmt& stmt) {
    const std::optional<Reduction> reduction = reduction_in(stmt);
    if (reduction) check_has_threads(*reduction, launch, stmt.location);
    if (reduction ? reduction->is_barrier() : is_barrier(stmt)) check_all_arrive(walk, launch, stmt);
    const Allocate* local = reduction && reduction->is_over_elements() ? walk.local_of(reduction->value) : nullptr;
    if (local != nullptr && !local->shared) {
      throw Error(fmt::format("threads cannot reduce `{}` together, as each has its own", local->buffer.name),
                  stmt.location);
    }
  }});
}

void check_scheduled(const Kernel& kernel) {
  std::set<std::string_view> undeclared;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.written && !parameter.declared) undeclared.insert(parameter.name);
  }
  const Axes crowded = crowded_axes(kernel.launch);
  if (undeclared.empty() || crowded.none()) return;
  std::set<std::string_view> made_by_blocks;
  for (const ThreadAccess& access : find_thread_accesses(kernel)) {
    if (!undeclared.contains(access.buffer)) continue;
    if (access.accumulates && (access.threads & crowded & ~access.indices & ~access.guards).any()) {
      throw Error(fmt::format("cannot run a data race: threads update one cell of `{}` without a reduction, {}",
                              access.buffer, kMidSchedule),
                  access.location);
    }
    if (access.is_store && (access.indices & crowded & kGridAxes).any()) made_by_blocks.insert(access.buffer);
    if (!access.is_store && !access.is_in_bound_loop && made_by_blocks.contains(access.buffer)) {
      throw Error(fmt::format("cannot run a data race: blocks write `{}`, which is then read outside any thread, {}",
                              access.buffer, kMidSchedule),
                  access.location);
    }
  }
}

}  // namespace tc
