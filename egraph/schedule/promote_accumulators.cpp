#include <tc/egraph/schedule/schedule.h>

// Scalar replacement. A cell that a loop accumulates in moves to a local, which a tile can then keep in a register.
//
//   y[i] = 0                              float32 acc[1]; acc[0] = 0
//   for (k, 0, n) y[i] = y[i] + x[k]  =>  for (k, 0, n) acc[0] = acc[0] + x[k]
//                                         y[i] = acc[0]
//
// The cell is written at the end only if the input is certain to write it, so there is no new race or bad index.
namespace tc::egraph {
namespace {

/// How many statements before and after the loop may use the cell.
constexpr std::size_t kReach = 8;
constexpr std::size_t kMostCells = 16;

class AccumulatorPromoter : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 private:
  enum class Use : std::uint8_t { None, OnlyTheCell, Other };

  void handle_all(Block& block) override {
    std::vector<Stmt>& stmts = block.stmts;
    // Outside any loop there is nothing to tile.
    const bool is_in_loop = scope_.level() > 0;
    for (std::size_t at = 0; at < stmts.size(); ++at) {
      if (const For* loop = stmts[at].as<For>(); loop != nullptr && is_in_loop) {
        const std::vector<Expr> cells = accumulators_of(*loop);
        for (const Expr cell : std::span(cells).first(std::min(cells.size(), kMostCells))) promote(stmts, at, cell);
      }
      visit(stmts[at]);
    }
  }

  Use use_in(const Stmt& stmt, Expr cell) {
    const std::vector<Stmt> alone = {stmt};
    if (!is_rearrangeable(alone) || mentions_any(cell, names_declared_in(alone))) return Use::Other;
    Use use = Use::None;
    for (const Expr part : parts_of(exprs_in(alone))) {
      if (part.op() == Op::Load && !made_.contains(part.text()) && is_changed_by_store(part, cell))
        use = std::max(use, part == cell ? Use::OnlyTheCell : Use::Other);
    }
    return use;
  }

  static bool sets(const Stmt& stmt, Expr cell) {
    const auto* store = stmt.as<Store>();
    return store != nullptr && store->target == cell && std::ranges::count(parts_of(store->value), cell) == 0;
  }

  bool is_certain_to_store(const Stmt& stmt, Expr cell) {
    if (const auto* store = stmt.as<Store>()) return store->target == cell;
    const For* loop = stmt.as<For>();
    return loop != nullptr && is_movable(*loop) && proves(Op::Lt, loop->begin, loop->end) &&
           std::ranges::any_of(loop->body.stmts, [&](const Stmt& inner) { return is_certain_to_store(inner, cell); });
  }

  bool is_scalar(Expr cell) const {
    const std::vector<Expr>* shape = shape_of(cell.text());
    return made_.contains(cell.text()) || (shape != nullptr && shape->size() == 1 && constant_in(shape->front()) == 1);
  }

  /// `at` is the place of the loop, before and after.
  void promote(std::vector<Stmt>& stmts, std::size_t& at, Expr cell) {
    if (!is_known(cell.type()) || is_scalar(cell) || use_in(stmts[at], cell) != Use::OnlyTheCell) return;
    std::size_t first = at;
    while (first > 0 && at - first < kReach && !sets(stmts[first], cell) &&
           use_in(stmts[first - 1], cell) != Use::Other)
      --first;
    const bool is_set = sets(stmts[first], cell);
    if (!is_set && !is_certain_to_store(stmts[at], cell)) return;
    if (!is_set) first = at;
    std::size_t end = at + 1;
    for (std::size_t next = end; is_set && next < std::min(stmts.size(), at + kReach); ++next) {
      const Use use = use_in(stmts[next], cell);
      if (use == Use::Other) break;
      if (use == Use::OnlyTheCell) end = next + 1;
    }

    const Expr zero = context_.integer(Type::Int32, 0);
    const std::string name = pass_.names.fresh("acc");
    const Expr local = context_.load(name, cell.type(), {&zero, 1});
    const auto place = [&](std::size_t index) { return stmts.begin() + static_cast<std::ptrdiff_t>(index); };
    std::vector<Stmt> run(place(first), place(end));
    substitute(context_, run, {{cell, local}});
    const Location location = stmts[at].location;
    std::vector<Stmt> start = {{Allocate{{name, cell.type(), {context_.integer(Type::Int32, 1)}}}, location}};
    if (!is_set) start.push_back({Store{local, cell}, location});
    run.insert(run.begin(), start.begin(), start.end());
    run.push_back({Store{cell, local}, location});
    stmts.insert(stmts.erase(place(first), place(end)), run.begin(), run.end());
    at += start.size();
    made_.insert(local.text());
    note_change();
  }

  /// They are declared before statements that the walk has passed, so it does not know their shapes.
  NameSet made_;
};

}  // namespace

bool promote_accumulators(PassContext& pass, Program& program) { return AccumulatorPromoter(pass).run(program); }

}  // namespace tc::egraph
