#include <tc/egraph/passes/passes.h>
#include <tc/egraph/scope/portable_writer.h>
#include <tc/ir/cinn/portable.h>

namespace tc::egraph {
namespace {

class PortableWalk : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    location_ = stmt.location;
    if (auto* assumption = stmt.as<Assume>()) {
      assumption->builtin = true;
      change(assumption->condition, Role::Value);
    }
    if (auto* loop = stmt.as<PolyFor>()) loop->step = located([&] { return in_cinn_forms(context_, loop->step); });
    PassWalk::handle(std::move(stmt), list);
  }

  void change(Expr& e, Role /*role*/) override {
    replace(e, located([&] { return writer_.write(e); }));
  }

  Expr located(const std::function<Expr()>& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw Error(error.cause(), location_);
    }
  }

  PortableWriter writer_{context_, engine_, scope_, pass_.input};
  Location location_;
};

}  // namespace

bool write_portably(PassContext& pass, Program& program) { return PortableWalk(pass).run(program); }

}  // namespace tc::egraph
