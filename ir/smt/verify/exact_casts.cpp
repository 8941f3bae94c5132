#include <tc/ir/smt/verify/exact_casts.h>

#include <algorithm>

#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

/// In the total meaning, such an operation treats int32 and int64 alike.
bool ignores_width(Expr e) {
  const auto is_plain = [](Expr operand) { return is_index(operand.type()) || operand.type() == Type::Bool; };
  return e.op() != Op::Call && (e.op() == Op::Load || (is_plain(e) && std::ranges::all_of(e.operands(), is_plain)));
}

bool is_small_literal(Expr e) { return e.op() == Op::Literal && is_integer(e.type()) && e.value().bits < (1U << 31); }

}  // namespace

bool ExactCasts::may_wrap(Expr e) {
  if (e.op() != Op::Cast || !is_integer(e.type()) || bit_width(e.type()) < 32 || !is_integer(e[0].type())) return false;
  return e.type() != e[0].type() && !(e.type() == Type::Int64 && e[0].type() != Type::UInt64);
}

Expr ExactCasts::keeps_value(Expr cast) {
  const Expr value = with_wide_values(cast[0]);
  if (!is_index(value.type())) return context_.boolean(false);
  // A uint64 is taken only as far as an int64 goes.
  const std::int64_t greatest =
      INT64_MAX >> std::max(0, 64 - bit_width(cast.type()) - (is_signed(cast.type()) ? 0 : 1));
  const std::int64_t least = is_signed(cast.type()) ? -greatest - 1 : 0;
  return context_.binary(Op::And, context_.binary(Op::Ge, value, context_.integer(Type::Int64, least)),
                         context_.binary(Op::Le, value, context_.integer(Type::Int64, greatest)));
}

/// An unsigned term, too, may become an int64 of the same value.
Expr ExactCasts::with_wide_values(Expr root) {
  return Rebuilder([this](Expr e, Operands given) {
    std::vector<Expr> operands(given.begin(), given.end());
    if (exact_.contains(e)) return converted(context_, operands[0], Type::Int64);
    const auto stands_in = [&](std::size_t i) { return e[i].type() == e.type() && is_index(operands[i].type()); };
    if (is_division(e.op()) && is_unsigned(e.type()) && stands_in(0) && (stands_in(1) || is_small_literal(e[1]))) {
      if (!stands_in(1)) operands[1] = context_.integer(Type::Int64, e[1].value().as_int());
      return context_.with_operands(e, operands);
    }
    if (e.op() == Op::Cast && e.type() == Type::Int64 && e[0].type() == Type::UInt32)
      return converted(context_, operands[0], e.type());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool may_stay = ignores_width(e) && is_index(e[i].type());
      if (may_stay || operands[i].type() == e[i].type()) continue;
      // A value that may lie outside int32 must not wrap on its way back, so the operand stays as it was.
      operands[i] = e[i];
    }
    return context_.with_operands(e, operands);
  })(root);
}

Expr ExactCasts::removed_from(Expr e) {
  if (!e || exact_.empty()) return e;
  const Expr plain = with_wide_values(e);
  return plain.type() == e.type() || (is_index(plain.type()) && is_index(e.type())) ? plain : e;
}

}  // namespace tc::smt
