#include <utility>

#include <tc/egraph/passes/passes.h>

namespace tc::egraph {
namespace {

class Lowerer : public ScopedWalk {
 public:
  using ScopedWalk::ScopedWalk;

 private:
  void change(Expr& e, Role role) override {
    if (role == Role::Size) return;
    const Expr lowered = role == Role::Cell ? simplifier_.simplify_operands(e) : simplifier_.simplify(e, Width::Same);
    if (std::exchange(e, lowered) != lowered) note_change();
  }

  ExprSimplifier simplifier_{context_, engine_, scope_, tracer_};
};

}  // namespace

bool lower(PassContext& pass, Program& program) {
  pass.engine.use_rules(tc::detail::Rules::Lowering);
  const bool has_changed = Lowerer(pass).run(program);
  pass.engine.use_rules(pass.options.active_rules);
  return has_changed;
}

}  // namespace tc::egraph
