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

bool lower(PassContext& pass, Program& program) { return Lowerer(pass).run(program); }

}  // namespace tc::egraph
