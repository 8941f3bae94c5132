#include <unordered_map>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/linear_form.h>

namespace tc::egraph {
namespace {

/// Simplifies each division of a digit by itself. Rewriting a whole guard while its divisions are yet to cancel would
/// mix the digits.
class DivisionCanceller : public ScopedWalk {
 public:
  explicit DivisionCanceller(const PassContext& pass) : ScopedWalk(pass), pass_(pass) {}

 private:
  void change(Expr& root, Role role) override {
    if (role == Role::Size || has_events(root)) return;
    done_.clear();
    root = cancelled(root);
  }

  Expr cancelled(Expr e) {
    if (e.operands().empty()) return e;
    if (const auto found = done_.find(e); found != done_.end()) return found->second;
    if (divisor_of(context_, e) && !e.has_load() && mentions_any(e, pass_.digits)) {
      const Expr simple = simplifier_.simplify(e, Width::Same);
      if (simple != e) note_change();
      return done_[e] = simple;
    }
    std::vector<Expr> operands;
    for (const Expr operand : e.operands()) operands.push_back(cancelled(operand));
    return done_[e] = context_.with_operands(e, operands);
  }

  const PassContext& pass_;
  ExprSimplifier simplifier_{context_, engine_, scope_, tracer_};
  std::unordered_map<Expr, Expr> done_;
};

}  // namespace

bool cancel_divisions(PassContext& pass, Program& program) { return DivisionCanceller(pass).run(program); }

}  // namespace tc::egraph
