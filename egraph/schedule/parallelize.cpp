#include <limits>

#include <tc/egraph/schedule/schedule.h>

// Gives threads the outermost loops that carry no dependence. Each cell is computed as before, so the bits stay.
namespace tc::egraph {
namespace {

/// Starting a team takes about as long as this many statements.
constexpr double kLeastWork = 16384;
/// A loop with fewer trips leaves threads idle, so one inside it is preferred.
constexpr std::int64_t kFewestTrips = 4;

/// The statements that run, without a limit if a count is symbolic.
double work_in(const Stmt& stmt) {
  double work = 1;
  for_each_block(stmt, [&](const Block& block) {
    for (const Stmt& inner : block.stmts) work += work_in(inner);
  });
  const For* loop = stmt.as<For>();
  if (loop == nullptr) return work;
  return trips_of(*loop) ? work * likely_trips(*loop) : std::numeric_limits<double>::infinity();
}

class Parallelizer : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    For* loop = stmt.as<For>();
    const bool was_closed = is_closed_;
    const bool was_refused = is_refused_;
    const bool is_wanted = loop != nullptr && should_share(stmt);
    is_closed_ |= is_parallel_loop(stmt) || (is_wanted && !has_fewer_trips(*loop, kFewestTrips)) ||
                  (loop != nullptr && pass_.tile_widths.contains(loop->var.text()));
    visit(stmt);
    is_closed_ = was_closed;
    is_refused_ = was_refused;
    if (is_wanted && !any_statement(loop->body, is_parallel_loop)) {
      loop->kind = LoopKind::Parallel;
      remark(stmt, "runs on threads");
      note_change();
    }
    list.add(std::move(stmt));
  }

  bool has_fewer_trips(const For& loop, std::int64_t count) {
    return proves(Op::Lt, context_.binary(Op::Sub, loop.end, loop.begin), count);
  }

  bool should_share(const Stmt& stmt) {
    const For& loop = std::get<For>(stmt.node);
    const std::string_view name = loop.var.text();
    if (is_closed_ || !is_movable(loop) || pass_.blocks.contains(name) || pass_.tile_widths.contains(name) ||
        any_statement(loop.body, is_parallel_loop) || has_fewer_trips(loop, 2))
      return false;
    const std::optional<Dependence> dependence = dependences().carried_by(loop);
    const Stmt* inner = only_loop_in(loop);
    const bool is_worth_it =
        work_in(stmt) >= kLeastWork && (inner == nullptr || !is_within_tile(*inner, LoopKind::Vectorize));
    if ((dependence || !is_worth_it) && !std::exchange(is_refused_, true))
      remark(stmt, "does not run on threads: " + (dependence ? describe(*dependence) : "it has too little work"));
    return !dependence && is_worth_it;
  }

  /// Inside a parallel loop or a tile.
  bool is_closed_ = false;
  /// Inside a loop that `--explain` has already given a reason for.
  bool is_refused_ = false;
};

}  // namespace

bool parallelize(PassContext& pass, Program& program) { return Parallelizer(pass).run(program); }

}  // namespace tc::egraph
