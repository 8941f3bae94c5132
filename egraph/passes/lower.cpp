#include <tc/egraph/passes/passes.h>

namespace tc::egraph {
namespace {

class Lowerer : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  void change(Expr& e, Role role) override {
    if (role != Role::Size) replace(e, simplified(e, role));
  }
};

}  // namespace

bool lower(PassContext& pass, Program& program) {
  pass.engine.enter(Stage::Lowering);
  const bool has_changed = Lowerer(pass).run(program);
  pass.engine.enter(Stage::Program);
  return has_changed;
}

}  // namespace tc::egraph
