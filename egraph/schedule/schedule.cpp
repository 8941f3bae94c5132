#include <tc/egraph/schedule/schedule.h>

#include <tc/ir/text/printer.h>

namespace tc::egraph {

void ScheduleWalk::remark(const Stmt& loop, const std::string& text) {
  if (tracer_ != nullptr)
    tracer_->remark(loop.location, "the loop over " + std::string(std::get<For>(loop.node).var.text()) + ' ' + text);
}

bool ScheduleWalk::is_within_tile(const Stmt& stmt, LoopKind kind) const {
  const For* loop = stmt.as<For>();
  return loop != nullptr && loop->kind == kind && pass_.tile_widths.contains(loop->var.text());
}

bool ScheduleWalk::can_strip_mine(const For& loop) {
  if (loop.kind > LoopKind::Parallel || !has_plain_bounds(loop)) return false;
  const std::optional<std::int64_t> trips = trips_of(loop);
  return trips ? *trips > 1 && fits_int32(*trips) : proves(Op::Ge, loop.begin, 0);
}

bool has_plain_bounds(const For& loop) {
  const auto is_plain = [](Expr bound) { return !bound.has_load() && !bound.has_pure_call() && !has_events(bound); };
  return holds_its_bounds(loop) && is_plain(loop.begin) && is_plain(loop.end);
}

Stmt* only_loop_in(For& loop) {
  std::vector<Stmt>& body = loop.body.stmts;
  return body.size() == 1 && body.front().as<For>() != nullptr ? body.data() : nullptr;
}

bool holds_loop(const Block& block) {
  return any_statement(block,
                       [](const Stmt& stmt) { return stmt.as<For>() != nullptr || stmt.as<PolyFor>() != nullptr; });
}

double likely_trips(const For& loop) {
  constexpr std::int64_t kSymbolicTrips = 200;
  return static_cast<double>(std::max<std::int64_t>(trips_of(loop).value_or(kSymbolicTrips), 1));
}

std::vector<Expr> accumulators_of(const For& loop) {
  NameSet inside = names_declared_in(loop.body.stmts);
  inside.insert(loop.var.text());
  std::vector<Expr> cells;
  walk(loop.body.stmts, [&](const Stmt& stmt) {
    const auto* store = stmt.as<Store>();
    if (store == nullptr || store->target.op() != Op::Load || mentions_any(store->target, inside)) return;
    const Expr cell = store->target;
    if (std::ranges::none_of(cell.operands(), &Expr::has_load) && std::ranges::count(cells, cell) == 0 &&
        std::ranges::count(parts_of(store->value), cell) > 0)
      cells.push_back(cell);
  });
  return cells;
}

int strided_accesses(std::span<const Access> accesses, Expr var) {
  int count = 0;
  for (const Access& access : accesses) {
    if (stride_of(access.cell, var) == Stride::Other) count += access.is_store ? 2 : 1;
  }
  return count;
}

std::string describe(const Dependence& dependence) {
  constexpr std::size_t kLongestCell = 80;
  if (!dependence.earlier) return "it has calls with effects, vectors, threads, or too many accesses to compare";
  const std::string earlier = abridged(dependence.earlier, kLongestCell);
  const std::string later = abridged(dependence.later, kLongestCell);
  if (dependence.earlier.text() != dependence.later.text())
    return earlier + " and " + later + " may overlap; declare their buffers, or say --no-alias";
  return earlier + " in one trip may be " + later + " in a later one";
}

}  // namespace tc::egraph
