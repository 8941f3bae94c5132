#include <utility>

#include <tc/egraph/passes/passes.h>
#include <tc/egraph/scope/portable_writer.h>
#include <tc/ir/cinn/portable.h>

namespace tc::egraph {
namespace {

class PortableWalk : public ScopedWalk {
 public:
  explicit PortableWalk(const PassContext& pass) : ScopedWalk(pass), writer_(context_, engine_, scope_, pass.input) {}

 private:
  void handle(Stmt stmt, StatementList& list) override {
    location_ = stmt.location;
    if (auto* assumption = stmt.as<Assume>()) {
      assumption->builtin = true;
      change(assumption->condition, Role::Value);
    }
    if (auto* loop = stmt.as<PolyFor>()) loop->step = located([&] { return in_cinn_forms(context_, loop->step); });
    ScopedWalk::handle(std::move(stmt), list);
  }

  void change(Expr& e, Role /*role*/) override {
    const Expr written = located([&] { return writer_.write(e); });
    if (std::exchange(e, written) != written) note_change();
  }

  Expr located(const std::function<Expr()>& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw Error(error.cause(), location_);
    }
  }

  PortableWriter writer_;
  Location location_;
};

}  // namespace

bool write_portably(PassContext& pass, Program& program) { return PortableWalk(pass).run(program); }

}  // namespace tc::egraph
