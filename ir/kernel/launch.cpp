#include <tc/ir/kernel/launch.h>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/kernel/accesses.h>
#include <tc/ir/kernel/range_walk.h>
#include <tc/ir/kernel/reductions.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

std::size_t axis_of(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(kAxisNames, name) - kAxisNames.begin());
}

std::string_view option_for(std::size_t axis) { return axis < kFirstBlockAxis ? "--grid" : "--block"; }
std::int64_t largest_size(std::size_t axis) { return axis < kFirstBlockAxis ? kLargestGrid : kLargestBlock; }

/// The most threads that any guard lets through. Every use outside a guard's condition must lie under one.
Expr extent_from_guards(Context& context, const Kernel& kernel, Expr index) {
  const auto refusal = [&](Location location) {
    return Error(fmt::format("no guard bounds `{}`; give the launch size with {} X,Y,Z", index.text(),
                             option_for(axis_of(index.text()))),
                 location);
  };
  RangeWalk walk(context, kernel);
  std::vector<Bound> ends;
  Location last_use = kernel.location;
  const auto include_here = [&] {
    const Bound end = walk.is_free(index) ? walk.range(index).high + 1 : Bound();
    if (end.known()) ends.push_back(end);
    return end.known();
  };
  walk.run({.guarded = [&](const If&) { include_here(); },
            .use =
                [&](Expr use, const Stmt& stmt) {
                  if (use != index || !walk.is_free(use)) return;
                  last_use = stmt.location;
                  // A name for the index does no work, and neither does a test of it.
                  if (stmt.as<Store>() == nullptr && stmt.as<For>() == nullptr) return;
                  if (!include_here()) throw refusal(stmt.location);
                }});
  const Bound extent = walk.algebra().extent_over(ends);
  if (ends.empty() || !extent.known()) throw refusal(last_use);
  return walk.algebra().to_expr(extent);
}

/// Whether every store and local buffer in `block` lies under a loop on each of `axes`, and no buffer is shared.
bool works_only_under(const Block& block, Axes axes) {
  return std::ranges::all_of(block.stmts, [&](const Stmt& stmt) {
    if (is_shared_buffer(stmt)) return false;
    if (stmt.as<Allocate>() != nullptr || stmt.as<Store>() != nullptr) return axes.none();
    Axes left = axes;
    if (const For* loop = as_bound_loop(stmt)) {
      if (!left[axis_of(loop->argument)]) return false;
      left.reset(axis_of(loop->argument));
    }
    bool all = true;
    for_each_block(stmt, [&](const Block& inner) { all = all && works_only_under(inner, left); });
    return all;
  });
}

bool works_only_in_whole_nests(const Block& body, const Launch& launch) {
  Axes axes;
  for (std::size_t axis = 0; axis < kAxisCount; ++axis) axes[axis] = static_cast<bool>(launch.extents[axis]);
  return axes.none() || (!launch.has_barrier && !launch.has_reduction && works_only_under(body, axes));
}

Expr larger(Context& context, Expr a, Expr b) {
  if (!a || a == b) return b;
  if (a.op() != Op::Literal || b.op() != Op::Literal) return context.binary(Op::Max, a, b);
  return a.value().as_int() < b.value().as_int() ? b : a;
}

Expr extent_of(RangeWalk& walk, const For& loop, Location location) {
  if (!axis_named(loop.argument)) {
    throw Error(fmt::format("cannot run a loop bound to `{}`, which is not a thread axis", loop.argument), location);
  }
  if (!walk.algebra().at_most(0, walk.range(loop.begin).low)) {
    throw Error(fmt::format("the loop bound to `{}` may begin below 0", loop.argument), location);
  }
  if (const Expr end = walk.over_parameters(loop.end)) return end;
  const Bound end = walk.range(loop.end).high;
  if (!end.known()) throw Error(fmt::format("the end of the loop bound to `{}` has no bound", loop.argument), location);
  return walk.algebra().to_expr(end);
}

/// The greatest end of the loops that the text binds to the axis of `index`, or null.
Expr extent_from_loops(Context& context, const Kernel& kernel, Expr index) {
  Expr extent;
  RangeWalk walk(context, kernel);
  walk.run({.statement = [&](const Stmt& stmt) {
    const For* loop = as_bound_loop(stmt);
    if (loop == nullptr || loop->argument != index.text()) return;
    const Bound end = walk.range(loop->end).high;
    if (end.known()) extent = larger(context, extent, walk.algebra().to_expr(end));
  }});
  return extent;
}

/// The one block under `block` that all its work lies in, if no more than one trip of a thread enters it.
Block* sole_inner_block(Block& block, bool& is_bound) {
  const auto works = [](const Stmt& stmt) { return stmt.as<Assume>() == nullptr && stmt.as<Let>() == nullptr; };
  bool loads = false;
  for (const Stmt& stmt : block.stmts) for_each_expr(stmt, [&](Expr expr) { loads = loads || expr.has_load(); });
  if (loads || std::ranges::count_if(block.stmts, works) != 1) return nullptr;
  Stmt& stmt = *std::ranges::find_if(block.stmts, works);
  is_bound = as_bound_loop(stmt) != nullptr;
  if (is_bound) return &stmt.as<For>()->body;
  if (auto* named = stmt.as<ScheduleBlock>()) return &named->body;
  if (auto* branch = stmt.as<If>()) return branch->otherwise ? nullptr : &branch->then;
  return stmt.as<Block>();
}

}  // namespace

std::optional<std::size_t> axis_named(std::string_view name) {
  const std::size_t axis = axis_of(name);
  return axis < kAxisCount ? std::optional(axis) : std::nullopt;
}

bool Launch::has_threads() const {
  return std::ranges::any_of(extents, [](Expr extent) { return static_cast<bool>(extent); });
}

std::vector<Binding> size_free_threads(Context& context, const Kernel& kernel, std::vector<Expr> indices,
                                       const KernelOptions& options, std::vector<std::string>& notes) {
  std::ranges::sort(indices, {}, [](Expr index) { return axis_of(index.text()); });
  std::vector<Binding> sizes;
  for (const Expr index : indices) {
    const std::size_t axis = axis_of(index.text());
    const auto& given = axis < kFirstBlockAxis ? options.grid : options.block;
    const Expr own = given ? context.integer(Type::Int64, (*given)[axis % kFirstBlockAxis])
                           : extent_from_guards(context, kernel, index);
    Expr end = larger(context, extent_from_loops(context, kernel, index), own);
    if (given && end.op() != Op::Literal) end = own;
    if (given && end.value().as_int() != own.value().as_int()) {
      throw Error(fmt::format("a loop bound to `{}` is longer than the launch size given", index.text()),
                  kernel.location);
    }
    if (!given) {
      const std::string limit =
          end.op() == Op::Literal ? "" : fmt::format("; that must not pass {}", largest_size(axis));
      notes.push_back(
          fmt::format("`{}` is taken to have the size {}, from its guards{}", index.text(), spelling_of(end), limit));
    }
    if (end.op() == Op::Literal && end.value().as_int() > kLargestGrid) {
      throw Error(fmt::format("`{}` cannot have the size {}", index.text(), end.value().as_int()), kernel.location);
    }
    if (!given && end.op() == Op::Literal && end.value().as_int() > largest_size(axis)) {
      throw Error(fmt::format("`{}` would need the size {}, but is taken to lie below {}; give the launch size with {} "
                              "X,Y,Z",
                              index.text(), end.value().as_int(), largest_size(axis), option_for(axis)),
                  kernel.location);
    }
    if (end.type() != index.type()) {
      const bool folds = end.op() == Op::Literal && bit_width(index.type()) >= 32;
      end = folds ? context.integer(index.type(), end.value().as_int()) : context.cast(index.type(), end);
    }
    sizes.push_back({index, end});
  }
  return sizes;
}

std::vector<Expr> thread_size_limits(Context& context, const Kernel& kernel) {
  std::vector<Expr> limits;
  for (const auto& [index, size] : kernel.inferred.thread_sizes) {
    const Expr exact = size.op() == Op::Cast ? size[0] : size;
    if (exact.op() == Op::Literal) continue;
    limits.push_back(context.binary(Op::Le, exact, context.integer(Type::Int64, largest_size(axis_of(index.text())))));
  }
  return limits;
}

void bind_free_threads(Context& context, Kernel& kernel) {
  const std::vector<Binding>& sizes = kernel.inferred.thread_sizes;
  for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
    For loop{size->var,
             context.integer(size->var.type(), 0),
             size->value,
             std::exchange(kernel.body, {}),
             LoopKind::ThreadBind,
             std::string(size->var.text())};
    kernel.body.stmts.push_back({std::move(loop), kernel.location});
  }
}

bool works_only_in_whole_nests(const Kernel& kernel) { return works_only_in_whole_nests(kernel.body, kernel.launch); }

Launch find_launch(Context& context, const Kernel& kernel) {
  Launch launch;
  RangeWalk walk(context, kernel);
  walk.run({.statement = [&](const Stmt& stmt) {
    launch.has_barrier |= is_barrier(stmt);
    if (const auto* let = stmt.as<Let>()) launch.has_reduction = launch.has_reduction || as_reduction(let->value);
    const For* loop = as_bound_loop(stmt);
    if (loop == nullptr) return;
    const Expr end = extent_of(walk, *loop, stmt.location);
    Expr& extent = launch.extents[axis_of(loop->argument)];
    if (extent) launch.perfect_nest = false;
    extent = larger(context, extent, end);
  }});
  launch.perfect_nest = launch.perfect_nest && works_only_in_whole_nests(kernel.body, launch);
  return launch;
}

Block& thread_body(Block& body) {
  Block* innermost = &body;
  bool is_bound = false;
  for (Block* block = &body; block != nullptr; block = sole_inner_block(*block, is_bound)) {
    if (is_bound) innermost = block;
  }
  return *innermost;
}

}  // namespace tc
