#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/linear_form.h>

namespace tc::egraph {
namespace {

/// Simplifies each division of a digit by itself. Rewriting a whole guard while its divisions are yet to cancel would
/// mix the digits.
class DivisionCanceller : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  void change(Expr& root, Role role) override {
    if (role == Role::Size || has_events(root)) return;
    const auto cancelled = [this](Expr e) {
      return divisor_of(context_, e) && !e.has_load() && mentions_any(e, pass_.digits) ? simplified(e) : Expr();
    };
    std::unordered_map<Expr, Expr> done;
    root = with_outermost(root, cancelled, done);
  }
};

}  // namespace

bool cancel_divisions(PassContext& pass, Program& program) { return DivisionCanceller(pass).run(program); }

}  // namespace tc::egraph
