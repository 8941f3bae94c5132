#include <tc/ir/kernel/accesses.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include <tc/ir/kernel/reductions.h>
#include <tc/ir/support/scoped_map.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

bool is_one(Expr expr) { return expr.op() == Op::Literal && expr.value().as_int() == 1; }

class Finder {
 public:
  explicit Finder(const Launch& launch) : row_length_(launch.extents[kFirstBlockAxis]) {}

  std::vector<ThreadAccess> run(const Block& body) && {
    visit(body);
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
  };

  void visit(const Block& block) {
    const auto visit_all = [&] {
      for (const Stmt& stmt : block.stmts) visit(stmt);
    };
    variables_.in_scope([&] { locals_.in_scope(visit_all); });
  }

  void visit(const Stmt& stmt) {
    location_ = stmt.location;
    if (const auto* store = stmt.as<Store>()) return visit(*store);
    Axes head;
    for_each_expr(stmt, [&](Expr expr) { head |= read(expr); });
    if (const auto* let = stmt.as<Let>()) return variables_.add(let->var.text(), head);
    if (const auto* local = stmt.as<Allocate>()) return locals_.add(local->buffer.name, local);
    const Place outer = place_;
    if (stmt.as<ScheduleBlock>() == nullptr) place_.guards |= head;
    variables_.in_scope([&] {
      enter(stmt, head);
      for_each_block(stmt, [&](const Block& inner) {
        visit(inner);
        place_.pinned = outer.pinned;
      });
    });
    place_ = outer;
  }

  void enter(const Stmt& stmt, Axes head) {
    if (const auto* loop = stmt.as<For>()) variables_.add(loop->var.text(), head | enter_axis(*loop));
    if (const auto* loop = stmt.as<PolyFor>()) variables_.add(loop->var.text(), head);
    if (const auto* branch = stmt.as<If>()) pin(branch->condition);
    if (const auto* block = stmt.as<ScheduleBlock>()) {
      std::vector<Axes> values;
      values.reserve(block->bindings.size());
      for (const Binding& binding : block->bindings) values.push_back(axes_of(binding.value));
      for (std::size_t i = 0; i < values.size(); ++i) variables_.add(block->bindings[i].var.text(), values[i]);
    }
  }

  Axes enter_axis(const For& loop) {
    const std::optional<std::size_t> axis =
        loop.kind == LoopKind::ThreadBind ? axis_named(loop.argument) : std::nullopt;
    if (!axis) return {};
    place_.is_in_bound_loop = true;
    place_.threads.set(*axis);
    if (is_one(loop.end)) place_.pinned.set(*axis);
    return Axes().set(*axis);
  }

  void pin(Expr condition) {
    if (condition.op() == Op::And) {
      pin(condition[0]);
      if (condition[1] != condition[0]) pin(condition[1]);
    } else if (condition.op() == Op::Eq || (condition.op() == Op::Lt && is_one(condition[1]))) {
      place_.pinned |= axes_of(condition);
    }
  }

  void visit(const Store& store) {
    const Axes value = read(store.value);
    for (const Expr index : store.target.operands()) read(index);
    held_[store.target.text()] |= value & ~place_.pinned;
    if (ThreadAccess* access = note(store.target)) {
      access->is_store = true;
      access->value = value & ~place_.pinned;
      access->accumulates = std::ranges::count(parts_of(store.value), store.target) > 0;
    }
  }

  ThreadAccess* note(Expr cell) {
    if (locals_.find(cell.text()) != nullptr) return nullptr;
    Axes indices;
    for (const Expr index : cell.operands()) indices |= axes_of(index);
    return &accesses_.emplace_back(ThreadAccess{.buffer = cell.text(),
                                                .location = location_,
                                                .is_in_bound_loop = place_.is_in_bound_loop,
                                                .threads = place_.threads & ~place_.pinned,
                                                .indices = indices,
                                                .guards = place_.guards | place_.pinned});
  }

  Axes read(Expr expr) {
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
      if (const Axes* known = part.op() == Op::Var ? variables_.find(part.text()) : nullptr) axes |= *known;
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
  ScopedMap<std::string, Axes> variables_;
  ScopedMap<std::string, const Allocate*> locals_;
  /// What the values stored in each buffer so far depend on.
  std::map<std::string_view, Axes> held_;
  Place place_;
  Location location_;
  std::vector<ThreadAccess> accesses_;
};

}  // namespace

std::vector<ThreadAccess> find_thread_accesses(const Kernel& kernel) { return Finder(kernel.launch).run(kernel.body); }

}  // namespace tc
