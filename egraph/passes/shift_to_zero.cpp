#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/split.h>

namespace tc::egraph {
namespace {

class RangeShifter : public ScopedWalk {
 public:
  explicit RangeShifter(const PassContext& pass) : ScopedWalk(pass), pass_(pass) {}

 private:
  /// A piece of a loop from 0 starts between 0 and its end, or at 0 if that is negative. So its length fits its type.
  void handle(Stmt stmt, StatementList& list) override {
    For* loop = stmt.as<For>();
    if (loop != nullptr && constant_in(loop->begin) != 0 && !pass_.whole.contains(loop->var.text())) {
      shift_to_zero(context_, *loop);
      note_change();
    }
    ScopedWalk::handle(std::move(stmt), list);
  }

  const PassContext& pass_;
};

}  // namespace

bool shift_pieces_to_zero(PassContext& pass, Program& program) { return RangeShifter(pass).run(program); }

}  // namespace tc::egraph
