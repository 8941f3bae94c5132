#include <tc/egraph/passes/passes.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/transform/edit.h>

namespace tc::egraph {
namespace {

bool can_absorb(const If& outer, const Options& options) {
  if (outer.otherwise || outer.then.stmts.size() != 1 || !outer.then.closing_comments.empty()) return false;
  const Stmt& stmt = outer.then.stmts.front();
  const If* inner = stmt.as<If>();
  if (inner == nullptr || inner->otherwise || !stmt.trailing_comment.empty() || inner->then.stmts.empty()) return false;
  if (options.portable && may_need_guard(inner->condition)) return false;
  const auto is_plain = [](Expr condition) { return condition.type() == Type::Bool && !has_events(condition); };
  return is_plain(outer.condition) && is_plain(inner->condition);
}

void absorb(Context& context, Stmt& stmt) {
  If& outer = std::get<If>(stmt.node);
  Stmt absorbed = std::move(outer.then.stmts.front());
  If& inner = std::get<If>(absorbed.node);
  stmt.comments.insert(stmt.comments.end(), absorbed.comments.begin(), absorbed.comments.end());
  outer.condition = context.binary(Op::And, outer.condition, inner.condition);
  outer.then = std::move(inner.then);
}

class ImpliedBranchMerger : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    visit(stmt);
    if (const If* outer = stmt.as<If>(); outer != nullptr && can_absorb(*outer, options_) && is_implied(*outer)) {
      absorb(context_, stmt);
      note_change();
    }
    list.add(std::move(stmt));
  }

  /// The inner condition must be able to stand alone.
  bool is_implied(const If& outer) {
    const Expr inner = outer.then.stmts.front().as<If>()->condition;
    const Expr implication = context_.binary(Op::Or, context_.unary(Op::Not, inner), outer.condition);
    return engine_.proves(implication, scope_.facts_about(implication)) && is_safe(inner);
  }
};

}  // namespace

bool merge_implied_branches(PassContext& pass, Program& program) { return ImpliedBranchMerger(pass).run(program); }

bool merge_branches(PassContext& pass, Program& program) {
  bool has_merged = false;
  edit_all(program.stmts, [&](Stmt& stmt) {
    for (const If* outer = stmt.as<If>(); outer != nullptr && can_absorb(*outer, pass.options); has_merged = true) {
      absorb(pass.context, stmt);
    }
  });
  return has_merged;
}

}  // namespace tc::egraph
