#include <tc/egraph/scope/portable_writer.h>

#include <algorithm>
#include <bit>

#include <tc/ir/cinn/portable.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {

PortableWriter::PortableWriter(Context& context, Engine& engine, Scope& scope, Operands input)
    : context_(context), engine_(engine), scope_(scope) {
  for (const Expr part : parts_of(input)) {
    if (part.op() == Op::Mod || part.op() == Op::FloorMod) remainders_.insert(part);
  }
  if (std::ranges::all_of(remainders_, [](Expr e) { return e[1].op() == Op::Literal; })) remainders_.clear();
}

bool PortableWriter::is_new_mask(Expr e) {
  if (e.op() != Op::Mod || e[1].op() != Op::Literal || !std::has_single_bit(e[1].value().bits)) return false;
  if (is_unsigned(e.type()) || e.type() == Type::Opaque || remainders_.contains(e)) return false;
  const Expr claim = context_.binary(Op::Ge, e[0], context_.integer(Type::Int32, 0));
  return has_events(claim) || !engine_.proves(claim, scope_.facts_about(claim));
}

Expr PortableWriter::write(Expr e) {
  if (remainders_.empty()) return in_cinn_forms(context_, e);
  return in_cinn_forms(context_, e, [this](Expr part) { return is_new_mask(part); });
}

}  // namespace tc::egraph
