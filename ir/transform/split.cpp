#include <tc/ir/transform/split.h>

#include <charconv>
#include <utility>

#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/statement_list.h>

namespace tc {

std::int64_t vector_width(const For& loop) {
  std::int32_t width = 1;
  const char* text = loop.argument.data();
  if (loop.kind == LoopKind::Vectorize) std::from_chars(text, text + loop.argument.size(), width);
  return width;
}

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

For& strip_mine(Context& context, Stmt& loop, std::int64_t width, Expr tile, Expr within) {
  For& whole = std::get<For>(loop.node);
  const Type type = whole.var.type();
  const auto number = [&](std::int64_t value) { return context.integer(type, value); };
  const std::optional<std::int64_t> trips = trips_of(whole);
  const Expr start = converted(context, whole.begin, type);
  Expr length = trips ? number(*trips) : context.binary(Op::Max, whole.end, start);
  if (constant_in(start) != 0) {
    if (!trips) length = context.binary(Op::Sub, length, start);
    substitute(context, whole.body.stmts, {{whole.var, context.binary(Op::Add, start, whole.var)}});
  }
  whole.begin = number(0);

  Digits digits{.outer = tile, .inner = within, .radix = number(width), .inner_end = number(width)};
  const Expr last = context.binary(Op::FloorDiv, context.binary(Op::Sub, length, number(1)), digits.radix);
  digits.outer_end = trips ? number(((*trips - 1) / width) + 1) : context.binary(Op::Add, last, number(1));
  if (!trips || *trips % width != 0) {
    const Expr rest = context.binary(Op::Sub, length, context.binary(Op::Mul, tile, digits.radix));
    digits.inner_end = context.binary(Op::Min, digits.radix, rest);
  }
  loop = split_fused(context, std::move(loop), digits);
  return std::get<For>(std::get<For>(loop.node).body.stmts.front().node);
}

Expr full_tiles_of(Context& context, const For& tiles) {
  const For* within = tiles.body.stmts.size() == 1 ? tiles.body.stmts.front().as<For>() : nullptr;
  if (within == nullptr || within->end.op() != Op::Min) return {};
  const Expr width = within->end[0];
  const Expr rest = within->end[1];
  const bool is_rest = rest.op() == Op::Sub && rest[1] == context.binary(Op::Mul, tiles.var, width);
  return is_rest ? context.binary(Op::Div, rest[0], width) : Expr();
}

void interchange(Stmt& outer) {
  For& first = std::get<For>(outer.node);
  Stmt& inner = first.body.stmts.front();
  For& second = std::get<For>(inner.node);
  std::swap(first.var, second.var);
  std::swap(first.begin, second.begin);
  std::swap(first.end, second.end);
  std::swap(first.kind, second.kind);
  std::swap(first.argument, second.argument);
  std::swap(outer.location, inner.location);
  std::swap(outer.origin, inner.origin);
}

void shift_to_zero(Context& context, For& loop) {
  const Expr start = converted(context, loop.begin, loop.var.type());
  substitute(context, loop.body.stmts, {{loop.var, context.binary(Op::Add, loop.var, start)}});
  loop.begin = context.integer(loop.var.type(), 0);
  loop.end = context.binary(Op::Sub, loop.end, start);
}

}  // namespace tc
