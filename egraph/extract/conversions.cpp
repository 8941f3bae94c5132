#include <tc/egraph/extract/conversions.h>

#include <tc/egraph/graph/node.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/eval/operations.h>

namespace tc::egraph {

Expr integer_literal(Context& context, std::int64_t value, Type wanted) {
  return context.integer(fits_int32(value) && wanted != Type::Int64 ? Type::Int32 : Type::Int64, value);
}

Expr with_type(Context& context, Expr e, Type type) {
  if (!e || e.type() == type) return e;
  if (!is_index(e.type()) || !is_index(type)) return {};
  // The value fits, so it need not pass through the other width.
  if (e.op() == Op::Cast && wraps(e[0].type()) && e.type() == Type::Int64) return context.cast(type, e[0]);
  if (e.op() != Op::Literal) return context.cast(type, e);
  return type == Type::Int64 || fits_int32(e.value().as_int()) ? context.integer(type, e.value().as_int()) : Expr();
}

Expr wrapped_to(Context& context, Expr e, Type type) {
  if (!e || e.type() == type) return e;
  if (e.op() == Op::Literal) return context.literal(*convert(e.value(), type));
  const bool keeps_bits = e.op() == Op::Cast && is_integer(e[0].type()) && bit_width(e.type()) >= bit_width(type);
  // CINN's C wraps narrow arithmetic only at a cast, so one has to stay.
  if (keeps_bits && may_skip_wrapping(e[0])) return context.cast(type, e[0]);
  return keeps_bits ? wrapped_to(context, e[0], type) : context.cast(type, e);
}

}  // namespace tc::egraph
