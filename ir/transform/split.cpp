#include <tc/ir/transform/split.h>

#include <utility>

#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/statement_list.h>

namespace tc {

Expr joined(Context& context, const Digits& digits) {
  return context.binary(Op::Add, context.binary(Op::Mul, digits.outer, digits.radix), digits.inner);
}

Stmt split_fused(Context& context, Stmt loop, const Digits& digits) {
  For& outer = std::get<For>(loop.node);
  substitute(context, outer.body.stmts, {{outer.var, joined(context, digits)}});
  For inner = std::move(outer);
  inner.var = digits.inner;
  inner.end = digits.inner_end;
  outer = {digits.outer, inner.begin, digits.outer_end, {}, inner.kind, {}, inner.brace_on_same_line};
  // Threads go to the outer loop, and vector lanes to the inner one.
  if (inner.kind == LoopKind::Parallel) inner.kind = LoopKind::Serial;
  if (inner.kind == LoopKind::Vectorize) outer.kind = LoopKind::Serial;
  outer.body.stmts.push_back(made_from(loop, std::move(inner)));
  return loop;
}

std::vector<Stmt> split_range(Context& context, Stmt loop, const std::vector<Expr>& points, NamePool& names) {
  const For whole = std::get<For>(loop.node);
  std::vector<Stmt> pieces;
  pieces.push_back(std::move(loop));
  for (const Expr point : points) {
    For& last = std::get<For>(pieces.back().node);
    const Expr clamped = context.binary(Op::Max, last.begin, context.binary(Op::Min, point, whole.end));
    last.end = converted(context, clamped, whole.var.type());
    For next{whole.var,
             last.end,
             whole.end,
             duplicate(context, whole.body, names),
             whole.kind,
             whole.argument,
             whole.brace_on_same_line};
    pieces.push_back(made_from(pieces.back(), std::move(next)));
  }
  return pieces;
}

void shift_to_zero(Context& context, For& loop) {
  const Expr start = converted(context, loop.begin, loop.var.type());
  substitute(context, loop.body.stmts, {{loop.var, context.binary(Op::Add, loop.var, start)}});
  loop.begin = context.integer(loop.var.type(), 0);
  loop.end = context.binary(Op::Sub, loop.end, start);
}

}  // namespace tc
