#include <tc/egraph/schedule/schedule.h>
#include <tc/ir/transform/conditions.h>
#include <tc/ir/transform/rewrite.h>

// Copies what a tile reads again and again into a panel, in which the lanes are neighbours. The panel stays in the
// cache, whatever the strides of its source, and a transposed source is transposed only once.
//
//   for l: for i: for k: .. w[t * 8 + l, k] ..      =>      for k: for l: panel[k, l] = w[t * 8 + l, k]
//                                                           for l: for i: for k: .. panel[k, l] ..
//
// The copy may read what the input does not, so its indices are proved to lie in the buffer. That is no local, whose
// cells may be unwritten, and none that another thread may write.
namespace tc::egraph {
namespace {

/// Fewer uses of a contiguous vector do not pay for its copy.
constexpr double kFewestUses = 64;
/// Rows that lie a multiple of this apart fall into a few sets of the cache, and evict each other.
constexpr std::int64_t kConflictingBytes = 2048;

/// The input asks for no such memory, so the heap must not be likely to refuse it.
constexpr std::int64_t kLargestPanelBytes = std::int64_t{16} << 20;

struct Panel {
  Expr cell;
  /// The loops, without bodies, that the cell moves with.
  std::vector<For> axes;
  /// Null if the panel is small enough for all sizes.
  Expr is_small;
};

bool moves_with(const Access& access, const For& loop) { return mentions_any(access.cell, {loop.var.text()}); }

bool have_same_trips(const For& a, const For& b) { return a.var == b.var && a.begin == b.begin && a.end == b.end; }

std::vector<For> axes_of(const Access& access) {
  std::vector<For> axes;
  for (const For* loop : access.loops) {
    if (moves_with(access, *loop)) axes.push_back({loop->var, loop->begin, loop->end});
  }
  return axes;
}

class OperandPacker : public ScheduleWalk {
 public:
  OperandPacker(PassContext& pass, const Program& program) : ScheduleWalk(pass) {
    walk(program.stmts, [this](const Stmt& stmt) {
      if (const auto* local = stmt.as<Allocate>()) locals_.insert(local->buffer.name);
      if (!is_parallel_loop(stmt)) return;
      walk(stmt, [this](const Stmt& inner) {
        if (const auto* store = inner.as<Store>()) written_by_threads_.push_back(store->target);
        if (has_own_events(inner)) written_by_threads_.emplace_back();
      });
    });
  }

 private:
  void handle(Stmt stmt, StatementList& list) override {
    const std::vector<Panel> panels =
        is_within_tile(stmt, LoopKind::Vectorize) ? panels_for(*stmt.as<For>()) : std::vector<Panel>();
    visit(stmt);
    If choice;
    for (const Panel& panel : panels) {
      if (panel.is_small != choice.condition) choice.condition = conjoin(context_, choice.condition, panel.is_small);
    }
    if (choice.condition) {
      const For& loop = std::get<For>(stmt.node);
      const For unpacked{loop.var, loop.begin, loop.end, duplicate(context_, loop.body, pass_.names)};
      choice.otherwise = Block{{made_from(stmt, unpacked)}};
    }
    std::vector<Stmt>& packed = choice.then.stmts;
    for (const Panel& panel : panels) pack(panel, stmt, packed);
    packed.push_back(std::move(stmt));
    if (choice.condition) {
      Stmt versions = made_from(packed.back(), Block());
      versions.node = std::move(choice);
      list.add(std::move(versions));
    } else {
      for (Stmt& each : packed) list.add(std::move(each));
    }
  }

  std::vector<Panel> panels_for(const For& lanes) {
    const std::vector<Access> accesses = accesses_in(context_, lanes.body.stmts);
    const std::vector<Expr> parts = parts_of(exprs_in(lanes.body.stmts));
    const NameSet inside = names_declared_in(lanes.body.stmts);
    std::vector<Panel> panels;
    for (const Access& access : accesses) {
      const Stride stride = stride_of(access.cell, lanes.var);
      if (stride == Stride::None || std::ranges::count(panels, access.cell, &Panel::cell) > 0 ||
          std::ranges::count(parts, access.cell) == 0)
        continue;
      Panel panel{access.cell, axes_of(access)};
      double uses = 0;
      bool is_blocked = panel.axes.empty();
      for (const Access& other : accesses) {
        is_blocked |= other.is_store && is_changed_by_store(access.cell, other.cell);
        if (other.cell != access.cell) continue;
        is_blocked |= !std::ranges::equal(axes_of(other), panel.axes, have_same_trips);
        double repeats = 1;
        for (const For* loop : other.loops) repeats *= moves_with(other, *loop) ? 1 : likely_trips(*loop);
        uses = std::max(uses, repeats);
      }
      if (!is_blocked && (stride == Stride::Other ? uses > 1 : uses >= kFewestUses && may_conflict(access.cell)) &&
          can_copy(panel, lanes, inside) && limit_size(panel, lanes))
        panels.push_back(std::move(panel));
    }
    return panels;
  }

  bool may_conflict(Expr cell) const {
    const std::vector<Expr>* shape = shape_of(cell.text());
    const std::optional<std::int64_t> row =
        shape != nullptr && !shape->empty() ? constant_in(shape->back()) : std::nullopt;
    return !row || *row % (kConflictingBytes * 8 / bit_width(cell.type())) == 0;
  }

  bool can_copy(const Panel& panel, const For& lanes, NameSet inside) {
    const auto may_race = [&](Expr target) {
      return !target || (!locals_.contains(std::string(target.text())) && is_changed_by_store(panel.cell, target));
    };
    if (locals_.contains(std::string(panel.cell.text())) || std::ranges::any_of(written_by_threads_, may_race))
      return false;
    for (const For& axis : panel.axes) {
      if (!is_movable(axis) || constant_in(axis.begin) != 0 || mentions_any(axis.end, inside) ||
          mentions_any(axis.end, {lanes.var.text()}) || !is_safe(axis.end))
        return false;
    }
    const Scope::Nested nested(scope_);
    const auto enter = [&](const For& loop) {
      scope_.assume({context_.binary(Op::Ge, loop.var, loop.begin)});
      scope_.assume({context_.binary(Op::Lt, loop.var, loop.end)});
      inside.erase(loop.var.text());
    };
    enter(lanes);
    std::ranges::for_each(panel.axes, enter);
    const std::vector<Expr>* declared = shape_of(panel.cell.text());
    const Operands indices = panel.cell.operands();
    if (declared == nullptr || declared->size() < indices.size() || mentions_any(panel.cell, inside)) return false;
    std::vector<Expr> shape = *declared;
    for (; shape.size() > indices.size(); shape.pop_back())
      shape[0] = context_.binary(Op::Mul, converted(context_, shape[0], Type::Int64), shape.back());
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      const Expr index = indices[axis];
      if (index.has_load() || shape[axis].has_load() || !proves(Op::Ge, index, 0) ||
          !proves(Op::Lt, index, shape[axis]) || !is_safe(index))
        return false;
    }
    return true;
  }

  /// One symbolic extent is tested when the kernel runs.
  bool limit_size(Panel& panel, const For& lanes) {
    const std::int64_t bytes = std::max<std::int64_t>(byte_width(panel.cell.type()), 1);
    std::int64_t room = kLargestPanelBytes / bytes / pass_.tile_widths.at(lanes.var.text());
    Expr symbolic;
    for (const For& axis : panel.axes) {
      const std::optional<std::int64_t> extent = constant_in(axis.end);
      if (extent ? *extent < 1 : bool(symbolic)) return false;
      if (!extent) symbolic = axis.end;
      room /= extent.value_or(1);
    }
    if (symbolic && !(proves(Op::Ge, symbolic, 0) && proves(Op::Le, symbolic, room))) {
      panel.is_small = context_.binary(Op::And, context_.binary(Op::Ge, symbolic, context_.integer(Type::Int64, 0)),
                                       context_.binary(Op::Le, symbolic, context_.integer(Type::Int64, room)));
    }
    return room > 0;
  }

  /// Adds the panel and its copy to `before`, and makes `loop` read it.
  void pack(const Panel& panel, Stmt& loop, std::vector<Stmt>& before) {
    For& lanes = std::get<For>(loop.node);
    Buffer buffer{pass_.names.fresh("panel"), panel.cell.type()};
    std::vector<Expr> indices;
    for (const For& axis : panel.axes) {
      buffer.shape.push_back(axis.end);
      indices.push_back(axis.var);
    }
    buffer.shape.push_back(context_.integer(lanes.var.type(), pass_.tile_widths.at(lanes.var.text())));
    indices.push_back(lanes.var);
    const Expr packed = context_.load(buffer.name, buffer.element, indices);
    substitute(context_, lanes.body.stmts, {{panel.cell, packed}});

    Stmt copy{Store{packed, panel.cell}, loop.location};
    const auto wrap = [&](For around) {
      around.body.stmts.push_back(std::move(copy));
      copy = {std::move(around), loop.location};
    };
    wrap({lanes.var, lanes.begin, lanes.end, {}, lanes.kind, lanes.argument});
    std::for_each(panel.axes.rbegin(), panel.axes.rend(), wrap);
    before.push_back({Allocate{std::move(buffer)}, loop.location});
    before.push_back(std::move(copy));
    note_change();
  }

  std::unordered_set<std::string> locals_;
  /// Null stands for any cell.
  std::vector<Expr> written_by_threads_;
};

}  // namespace

bool pack_operands(PassContext& pass, Program& program) { return OperandPacker(pass, program).run(program); }

}  // namespace tc::egraph
