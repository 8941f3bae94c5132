// Finds which thread axes each access depends on, by passing sets of axes forward as a taint analysis does. The
// variable of a bound loop has its axis, an expression has the axes of its variables and of all that was stored so far
// in the buffers that it reads, and a reduction drops the axis that it reduces. A guard such as `threadIdx.x == 0` pins
// its axes: only one thread is left on them.
//
// For example, inside a loop that binds `t` to threadIdx.x, `sum[0] = sum[0] + A[t]` is a store that accumulates, with
// x among its threads and not among its indices, so its threads race. Under `if (t == 0)` it has no threads.
#include <tc/ir/kernel/accesses.h>

#include <algorithm>
#include <map>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/name_walk.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/kernel/reductions.h>

namespace tc {
namespace {

bool is_one(Expr expr) { return expr.op() == Op::Literal && expr.value().as_int() == 1; }

class AccessFinder : public NameWalk<Axes> {
 public:
  explicit AccessFinder(const Launch& launch) : row_length_(launch.extents[kFirstBlockAxis]) {}

  std::vector<ThreadAccess> find(const Block& body) && {
    read(body.stmts);
    return std::move(accesses_);
  }

 private:
  /// What the statements around say.
  struct Place {
    bool is_in_bound_loop = false;
    Axes threads;
    Axes guards;
    /// Only one index of these gets here.
    Axes pinned;
    /// Those of the statement's own expressions.
    Axes head;
  };

  void visit(Stmt& stmt) override {
    if (const auto* store = stmt.as<Store>()) return note_store(*store);
    const Place outer = place_;
    place_.head = {};
    NameWalk::visit(stmt);
    place_ = outer;
  }

  void use(Expr& e, Stmt& /*stmt*/) override { place_.head |= note_loads(e); }

  Axes meaning_of(Expr& /*var*/, Expr value, Stmt& stmt) override {
    if (stmt.as<ScheduleBlock>() != nullptr) return axes_of(value);
    if (const auto* poly = stmt.as<PolyFor>()) return place_.head | axes_of(poly->condition) | axes_of(poly->step);
    const auto* loop = stmt.as<For>();
    const std::optional<std::size_t> axis = loop != nullptr ? bound_axis(*loop) : std::nullopt;
    if (!axis) return place_.head;
    place_.is_in_bound_loop = true;
    place_.threads.set(*axis);
    if (is_one(loop->end)) place_.pinned.set(*axis);
    return Axes(place_.head).set(*axis);
  }

  void enter(Block& block, Stmt& stmt) override {
    if (stmt.as<ScheduleBlock>() == nullptr) place_.guards |= place_.head;
    const Axes pinned = place_.pinned;
    if (const auto* branch = stmt.as<If>(); branch != nullptr && &block == &branch->then) {
      for_each_conjunct(branch->condition, true, [&](Expr test, bool truth) {
        if (truth && (test.op() == Op::Eq || (test.op() == Op::Lt && is_one(test[1])))) place_.pinned |= axes_of(test);
      });
    }
    run(block.stmts);
    place_.pinned = pinned;
  }

  void note_store(const Store& store) {
    const Axes value = note_loads(store.value);
    for (const Expr index : store.target.operands()) note_loads(index);
    held_[store.target.text()] |= value & ~place_.pinned;
    if (ThreadAccess* access = note(store.target)) {
      access->is_store = true;
      access->value = value & ~place_.pinned;
      access->accumulates = std::ranges::count(parts_of(store.value), store.target) > 0;
    }
  }

  ThreadAccess* note(Expr cell) {
    if (local(cell.text()) != nullptr) return nullptr;
    Axes indices;
    for (const Expr index : cell.operands()) indices |= axes_of(index);
    return &accesses_.emplace_back(ThreadAccess{.buffer = cell.text(),
                                                .location = location(),
                                                .is_in_bound_loop = place_.is_in_bound_loop,
                                                .threads = place_.threads & ~place_.pinned,
                                                .indices = indices,
                                                .guards = place_.guards | place_.pinned});
  }

  Axes note_loads(Expr expr) {
    if (expr.has_load()) {
      for (const Expr part : parts_of(expr)) {
        if (part.op() == Op::Load) note(part);
      }
    }
    return axes_of(expr);
  }

  Axes axes_of(Expr expr) const {
    Axes axes;
    for (const Expr part : parts_of(expr)) {
      if (const Axes* known = part.op() == Op::Var ? variable(part.text()) : nullptr) axes |= *known;
      if (part.op() != Op::Load) continue;
      if (const auto held = held_.find(part.text()); held != held_.end()) axes |= held->second;
    }
    const std::optional<Reduction> reduction = as_reduction(expr);
    if (!reduction || reduction->is_over_elements()) return axes;
    // CINN reduces within a warp where that covers the row, so a length that is left open is taken to fit.
    const bool spans_warps = row_length_ && row_length_.op() == Op::Literal && row_length_.value().as_int() > kWarpSize;
    if (reduction->scope == ReductionScope::AlongXInWarp && spans_warps) return axes;
    return axes.reset(kFirstBlockAxis + (reduction->scope == ReductionScope::AlongY ? 1 : 0));
  }

  Expr row_length_;
  /// What the values stored in each buffer so far depend on.
  std::map<std::string_view, Axes> held_;
  Place place_;
  std::vector<ThreadAccess> accesses_;
};

}  // namespace

std::vector<ThreadAccess> find_thread_accesses(const Kernel& kernel) {
  return AccessFinder(kernel.launch).find(kernel.body);
}

}  // namespace tc
