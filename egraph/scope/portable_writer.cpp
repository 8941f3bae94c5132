#include <tc/egraph/scope/portable_writer.h>

#include <algorithm>
#include <bit>

#include <tc/ir/cinn/portable.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {

PortableWriter::PortableWriter(Context& context, Engine& engine, Scope& scope, Operands input)
    : context_(context), engine_(engine), scope_(scope) {
  may_gain_masks_ = std::ranges::any_of(parts_of(input), [](Expr e) {
    return (e.op() == Op::Mod || e.op() == Op::FloorMod) && e[1].op() != Op::Literal;
  });
}

bool PortableWriter::is_new_mask(Expr e) {
  if (e.op() != Op::Mod || e[1].op() != Op::Literal || !std::has_single_bit(e[1].value().bits)) return false;
  if (is_unsigned(e.type()) || e.type() == Type::Opaque) return false;
  const Expr claim = context_.binary(Op::Ge, e[0], context_.integer(Type::Int32, 0));
  return has_events(claim) || !engine_.proves(claim, scope_.facts_about(claim));
}

Expr PortableWriter::write(Expr e) {
  if (!may_gain_masks_) return in_cinn_forms(context_, e);
  return in_cinn_forms(context_, e, [this](Expr part) { return is_new_mask(part); });
}

}  // namespace tc::egraph
