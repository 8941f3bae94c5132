#include <tc/egraph/schedule/schedule.h>

// Parts an innermost loop where the statements on one side carry no dependence, so that they can be vectorized along
// it.
//
//   for (k, 0, n) { y[k] = exp(x[k]); s[0] = s[0] + y[k] }     =>     for (k, 0, n) y[k] = exp(x[k])
//                                                                     for (k, 0, n) s[0] = s[0] + y[k]
namespace tc::egraph {
namespace {

/// Each place to cut costs three dependence tests.
constexpr std::size_t kLongestBody = 12;

For with_body(const For& loop, std::span<const Stmt> stmts) {
  return {loop.var, loop.begin, loop.end, {{stmts.begin(), stmts.end()}}, loop.kind, {}, loop.brace_on_same_line};
}

class Fission : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    For* loop = stmt.as<For>();
    if (const std::size_t cut = loop != nullptr ? place_to_cut(*loop) : 0; cut > 0) {
      std::vector<Stmt>& body = loop->body.stmts;
      Stmt second = made_from(stmt, with_body(*loop, std::span(body).subspan(cut)));
      body.resize(cut);
      note_change();
      handle(std::move(stmt), list);
      handle(std::move(second), list);
      return;
    }
    PassWalk::handle(std::move(stmt), list);
  }

  /// 0 if there is none.
  std::size_t place_to_cut(const For& loop) {
    const std::span<const Stmt> body = loop.body.stmts;
    if (body.size() < 2 || body.size() > kLongestBody || !is_movable(loop) || holds_loop(loop.body) ||
        likely_trips(loop) <= kUnrolledNest)
      return 0;
    Dependences analysis = dependences();
    if (!analysis.carried_by(loop)) return 0;
    const auto is_store = [](const Stmt& stmt) { return stmt.as<Store>() != nullptr; };
    const auto is_free = [&](const For& part) {
      return any_statement(part.body, is_store) && !analysis.carried_by(part);
    };
    for (std::size_t cut = body.size() - 1; cut > 0; --cut) {
      const For first = with_body(loop, body.first(cut));
      const For second = with_body(loop, body.subspan(cut));
      const NameSet declared = names_declared_in(first.body.stmts);
      const auto crosses = [&](Expr e) { return mentions_any(e, declared); };
      if (std::ranges::none_of(exprs_in(second.body.stmts), crosses) && is_free(first) != is_free(second) &&
          !analysis.against_fission(loop, cut))
        return cut;
    }
    return 0;
  }
};

}  // namespace

bool fission(PassContext& pass, Program& program) { return Fission(pass).run(program); }

}  // namespace tc::egraph
