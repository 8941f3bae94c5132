#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

bool is_hollow(const Stmt& stmt) {
  if (as_bound_loop(stmt) != nullptr) return false;
  if (stmt.as<For>() == nullptr && stmt.as<If>() == nullptr && stmt.as<Block>() == nullptr) return false;
  bool is_empty = true;
  for_each_block(stmt, [&](const Block& block) { is_empty &= block.stmts.empty(); });
  return is_empty && !has_own_events(stmt);
}

class IdleRemover : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  enum class Trips : std::uint8_t { None, One, Other };

  void handle(Stmt stmt, StatementList& list) override {
    const Trips trips = trips_of(stmt);
    if (trips != Trips::None) visit(stmt);
    if (If* branch = stmt.as<If>(); branch != nullptr && branch->otherwise && branch->otherwise->stmts.empty() &&
                                    branch->otherwise->closing_comments.empty()) {
      branch->otherwise.reset();
    }
    if (trips == Trips::None || is_hollow(stmt)) {
      list.drop(std::move(stmt));
    } else if (trips == Trips::One) {
      For loop = std::get<For>(std::move(stmt.node));
      substitute(context_, loop.body.stmts, {{loop.var, converted(context_, loop.begin, loop.var.type())}});
      list.splice(std::move(stmt), std::move(loop.body));
    } else {
      list.add(std::move(stmt));
      return;
    }
    note_change();
  }

  Trips trips_of(const Stmt& stmt) {
    constexpr std::size_t kLargestBegin = 16;
    const For* loop = stmt.as<For>();
    if (loop == nullptr || loop->kind == LoopKind::ThreadBind || has_own_events(stmt)) return Trips::Other;
    if (!holds_its_bounds(*loop)) return Trips::Other;
    // A thread-bound loop gives its axis a size even where it never runs.
    if (proves(Op::Le, loop->end, loop->begin)) return binds_threads(stmt) ? Trips::Other : Trips::None;
    if (loop->begin.has_load() || printed_size(loop->begin, kLargestBegin) == kLargestBegin) return Trips::Other;
    return proves(Op::Eq, context_.binary(Op::Sub, loop->end, loop->begin), 1) ? Trips::One : Trips::Other;
  }
};

}  // namespace

bool remove_idle(PassContext& pass, Program& program) { return IdleRemover(pass).run(program); }

}  // namespace tc::egraph
