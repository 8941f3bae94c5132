#include <tc/ir/smt/verify/lookahead.h>

#include <tc/ir/transform/conditions.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

constexpr int kMostStatementsAhead = 200;

class Lookahead {
 public:
  Lookahead(Context& context, Lowering& lowering, EvaluatedBy who)
      : context_(context), lowering_(lowering), who_(who) {}

  void run(Cursor ahead, Expr guard, Memory& memory) {
    for (; ahead.peek() != nullptr && statements_left_-- > 0; ahead.advance()) {
      const Stmt& stmt = *ahead.peek();
      // An unknown call, or a loop without a count, need not return.
      bool may_stop = stmt.as<PolyFor>() != nullptr || stmt.as<FunctionDef>() != nullptr;
      for_each_expr(stmt, [&](Expr e) { may_stop |= has_events(e); });
      if (may_stop) {
        statements_left_ = 0;
        return;
      }
      run(stmt, guard, memory);
    }
  }

  std::vector<Expr> take() { return std::move(terms_); }

 private:
  Expr evaluate(Expr e, Expr guard, Memory& memory) {
    const Expr term = lowering_.lower(e, memory);
    if (!is_literal_or_var(term.op()))
      terms_.push_back(guard ? context_.select(guard, term, context_.boolean(false)) : term);
    return term;
  }

  void run_under(Expr condition, const Block& block, Expr guard, Memory& memory) {
    Memory inner = memory;
    run(Cursor(block.stmts), conjoin(context_, guard, condition), inner);
    memory.skip_versions_of(inner);
  }

  void run(const Stmt& stmt, Expr guard, Memory& memory) {
    if (const auto* loop = stmt.as<For>()) {
      const Expr begin = converted(context_, evaluate(loop->begin, guard, memory), loop->var.type());
      const Expr end = converted(context_, evaluate(loop->end, guard, memory), loop->var.type());
      lowering_.bind(loop->var, begin);
      if (loop->kind != LoopKind::ThreadBind || who_ == EvaluatedBy::AnyThread) {
        run_under(context_.binary(Op::Lt, begin, end), loop->body, guard, memory);
      }
      lowering_.apply_effects(loop->body.stmts, memory);
    } else if (const auto* branch = stmt.as<If>()) {
      const Expr truth = converted(context_, evaluate(branch->condition, guard, memory), Type::Bool);
      run_under(truth, branch->then, guard, memory);
      run_under(context_.unary(Op::Not, truth), *branch->otherwise, guard, memory);
      for_each_block(stmt, [&](const Block& block) { lowering_.apply_effects(block.stmts, memory); });
    } else if (const auto* let = stmt.as<Let>(); let != nullptr && let->value) {
      lowering_.bind(let->var, evaluate(converted(context_, let->value, term_type(let->var.type())), guard, memory));
    } else if (const auto* store = stmt.as<Store>()) {
      for (const Expr index : store->target.operands()) evaluate(index, guard, memory);
      evaluate(store->value, guard, memory);
      lowering_.apply_store(store->target, memory);
    } else {
      for_each_expr(stmt, [&](Expr e) { evaluate(e, guard, memory); });
    }
  }

  Context& context_;
  Lowering& lowering_;
  EvaluatedBy who_;
  std::vector<Expr> terms_;
  int statements_left_ = kMostStatementsAhead;
};

}  // namespace

std::vector<Expr> certain_terms(Context& context, Cursor ahead, Lowering& lowering, Memory memory, EvaluatedBy who) {
  Lookahead lookahead(context, lowering, who);
  lookahead.run(std::move(ahead), {}, memory);
  return lookahead.take();
}

}  // namespace tc::smt
