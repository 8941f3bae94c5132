#include <algorithm>
#include <string>

#include <tc/egraph/schedule/schedule.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/conventions.h>
#include <tc/ir/transform/remarks.h>
#include <tc/ir/transform/split.h>

// Prepares a function without threads for a GPU, by making each loop without dependences `parallel`. The CUDA back end
// gives such loops to blocks and threads (ir/kernel/spread.h). They stay whole: each thread computes its indices
// afresh, so a split would save no division, and the pieces of a range would need an order that a grid does not have.
namespace tc::egraph {
namespace {

/// Moves a loop with dependences inside one that has none even then, so that threads need no barrier in each trip:
///
///   for (k, 0, m) for (j, 0, n) y[j] = y[j] + x[k, j]     =>     for (j, 0, n) for (k, 0, m) y[j] = y[j] + x[k, j]
class SerialLoopSinker : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    visit(stmt);
    for (Stmt* at = &stmt; at->as<For>() != nullptr && swap_if_better(*at);) at = only_loop_in(*at->as<For>());
    list.add(std::move(stmt));
  }

  bool swap_if_better(Stmt& stmt) {
    const For& outer = *stmt.as<For>();
    const Stmt* inner = only_loop_in(outer);
    if (inner == nullptr || !is_movable(outer) || !is_movable(*inner->as<For>())) return false;
    for (const Expr bound : {inner->as<For>()->begin, inner->as<For>()->end}) {
      if (mentions_any(bound, {outer.var.text()}) || !is_safe(bound)) return false;
    }
    if (!dependences().carried_by(outer)) return false;
    Stmt swapped = stmt;
    tc::interchange(swapped);
    // Then only trips that share the new outer variable meet, and those keep their order.
    if (dependences().carried_by(*swapped.as<For>())) return false;
    stmt = std::move(swapped);
    note_change();
    return true;
  }
};

class VectorCutter : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    visit(stmt);
    if (const For* loop = stmt.as<For>(); loop != nullptr && has_independent_vectors(*loop)) {
      const Expr vector = context_.var(pass_.names.fresh("i"), loop->var.type());
      const Expr lane = context_.var(pass_.names.fresh("i"), loop->var.type());
      tc::strip_mine(context_, stmt, vector_width(*loop), vector, lane);
      note_change();
    }
    list.add(std::move(stmt));
  }

  bool has_independent_vectors(const For& loop) {
    if (vector_width(loop) < 2 || !has_plain_bounds(loop) || !proves(Op::Ge, loop.begin, 0)) return false;
    return !proves(Op::Le, context_.binary(Op::Sub, loop.end, loop.begin), vector_width(loop)) &&
           !dependences().carried_by(loop);
  }
};

class ThreadBinder : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    const bool was_inside = is_inside_;
    if (stmt.as<For>() != nullptr && bind(stmt)) {
      pass_.whole.insert(stmt.as<For>()->var.text());
      is_inside_ = true;
    }
    PassWalk::handle(std::move(stmt), list);
    is_inside_ = was_inside;
  }

  /// Returns whether the loop is now parallel.
  bool bind(Stmt& stmt) {
    For& loop = *stmt.as<For>();
    if (loop.kind == LoopKind::Parallel) return true;
    // These ask for one thread to run their trips, which it may where other loops give enough threads.
    if (is_inside_ && (loop.kind == LoopKind::Vectorize || loop.kind == LoopKind::Unroll)) return false;
    if (const std::optional<Dependence> dependence = dependences().carried_by(loop)) {
      if (!is_inside_ && why_unbound(stmt).empty())
        stmt.comments.push_back(std::string(kUnboundRemark) + describe(*dependence));
      return false;
    }
    std::erase_if(stmt.comments, is_unbound_remark);
    loop.kind = LoopKind::Parallel;
    loop.argument.clear();
    note_change();
    return true;
  }

  /// Whether a parallel loop is around this place.
  bool is_inside_ = false;
};

}  // namespace

bool lacks_threads(const Program& program) {
  const auto is_thread_index = [](const auto& named) { return is_thread_index_name(named.first); };
  return is_rearrangeable(program.stmts) && std::ranges::none_of(free_names(program), is_thread_index);
}

bool sink_serial_loops(PassContext& pass, Program& program) { return SerialLoopSinker(pass).run(program); }
bool cut_into_vectors(PassContext& pass, Program& program) { return VectorCutter(pass).run(program); }
bool bind_threads(PassContext& pass, Program& program) { return ThreadBinder(pass).run(program); }

}  // namespace tc::egraph
