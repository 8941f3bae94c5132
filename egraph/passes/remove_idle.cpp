#include <algorithm>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

bool has_own_events(const Stmt& stmt) {
  bool found = false;
  for_each_expr(stmt, [&](Expr e) { found |= has_events(e); });
  return found;
}

bool is_hollow(const Stmt& stmt) {
  if (const For* loop = stmt.as<For>(); loop != nullptr && loop->kind == LoopKind::ThreadBind) return false;
  if (stmt.as<For>() == nullptr && stmt.as<If>() == nullptr && stmt.as<Block>() == nullptr) return false;
  bool is_empty = true;
  for_each_block(stmt, [&](const Block& block) { is_empty &= block.stmts.empty(); });
  return is_empty && !has_own_events(stmt);
}

class IdleRemover : public ScopedWalk {
 public:
  using ScopedWalk::ScopedWalk;

 private:
  enum class Trips : std::uint8_t { None, One, Other };

  void handle(Stmt stmt, StatementList& list) override {
    const Trips trips = trips_of(stmt);
    if (trips != Trips::None) visit(stmt);
    if (If* branch = stmt.as<If>(); branch != nullptr && branch->otherwise && branch->otherwise->stmts.empty() &&
                                    branch->otherwise->closing_comments.empty()) {
      branch->otherwise.reset();
    }
    if (trips == Trips::None || is_hollow(stmt)) {
      list.drop(std::move(stmt));
    } else if (trips == Trips::One) {
      For loop = std::get<For>(std::move(stmt.node));
      substitute(context_, loop.body.stmts, {{loop.var, converted(context_, loop.begin, loop.var.type())}});
      list.splice(std::move(stmt), std::move(loop.body));
    } else {
      list.add(std::move(stmt));
      return;
    }
    note_change();
  }

  Trips trips_of(const Stmt& stmt) {
    constexpr std::size_t kLargestBegin = 16;
    const For* loop = stmt.as<For>();
    if (loop == nullptr || loop->kind == LoopKind::ThreadBind || has_own_events(stmt)) return Trips::Other;
    if (!holds_its_bounds(*loop)) return Trips::Other;
    // A thread-bound loop gives its axis a size even where it never runs.
    if (proves(Op::Le, loop->end, loop->begin)) return binds_threads(stmt) ? Trips::Other : Trips::None;
    if (loop->begin.has_load() || printed_size(loop->begin, kLargestBegin) == kLargestBegin) return Trips::Other;
    return proves(Op::Eq, context_.binary(Op::Sub, loop->end, loop->begin), 1) ? Trips::One : Trips::Other;
  }
};

/// Goes backward, so that a let whose only users are unused goes too.
void find_unused(const std::vector<Stmt>& stmts, NameSet& used, NameSet& unused) {
  for (auto stmt = stmts.rbegin(); stmt != stmts.rend(); ++stmt) {
    const auto* let = stmt->as<Let>();
    if (let != nullptr && let->value && is_known(let->var.type()) && !has_events(let->value) &&
        !used.contains(let->var.text())) {
      unused.insert(let->var.text());
      continue;
    }
    for_each_block(*stmt, [&](const Block& block) { find_unused(block.stmts, used, unused); });
    for_each_expr(*stmt, [&](Expr e) {
      for (const Expr part : parts_of(e)) used.insert(part.text());
    });
  }
}

void drop_lets(Block& block, const NameSet& names) {
  rebuild(block, [&](Stmt stmt, StatementList& list) {
    edit_blocks(stmt, [&](Block& inner) { drop_lets(inner, names); });
    if (const auto* let = stmt.as<Let>(); let != nullptr && names.contains(let->var.text())) {
      list.drop(std::move(stmt));
    } else {
      list.add(std::move(stmt));
    }
  });
}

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

class ImpliedBranchMerger : public ScopedWalk {
 public:
  using ScopedWalk::ScopedWalk;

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

bool remove_idle(const PassContext& pass, Program& program) { return IdleRemover(pass).run(program); }

bool remove_unused_lets(Program& program, const Plan& plan) {
  NameSet used = plan.exported;
  NameSet unused;
  find_unused(program.stmts, used, unused);
  if (!unused.empty()) edit_as_block(program, [&](Block& block) { drop_lets(block, unused); });
  return !unused.empty();
}

bool merge_implied_branches(const PassContext& pass, Program& program) {
  return ImpliedBranchMerger(pass).run(program);
}

bool merge_branches(const PassContext& pass, Program& program) {
  bool has_merged = false;
  edit_all(program.stmts, [&](Stmt& stmt) {
    for (const If* outer = stmt.as<If>(); outer != nullptr && can_absorb(*outer, pass.options); has_merged = true) {
      absorb(pass.context, stmt);
    }
  });
  return has_merged;
}

}  // namespace tc::egraph
