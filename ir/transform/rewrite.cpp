#include <tc/ir/transform/rewrite.h>

namespace tc {

Expr Rebuilder::operator()(Expr e) {
  if (const auto found = made_.find(e); found != made_.end()) return found->second;
  std::vector<Expr> operands;
  operands.reserve(e.operands().size());
  for (const Expr operand : e.operands()) operands.push_back((*this)(operand));
  return made_[e] = make_(e, operands);
}

Rebuilder substitution(Context& context, const std::unordered_map<Expr, Expr>& replacements) {
  return Rebuilder([&](Expr original, Operands operands) {
    const auto found = replacements.find(original);
    return found != replacements.end() ? found->second : context.with_operands(original, operands);
  });
}

Expr substitute(Context& context, Expr e, const std::unordered_map<Expr, Expr>& replacements) {
  return substitution(context, replacements)(e);
}

Expr flat_offset(Context& context, Operands indices, Operands shape) {
  const auto wide = [&](Expr e) { return is_index(e.type()) ? e : context.cast(Type::Int64, e); };
  Expr offset = converted(context, indices[0], Type::Int64);
  for (std::size_t i = 1; i < indices.size(); ++i) {
    offset = context.binary(Op::Add, context.binary(Op::Mul, offset, wide(shape[i])), wide(indices[i]));
  }
  return offset;
}

Expr converted(Context& context, Expr e, Type type) { return e.type() == type ? e : context.cast(type, e); }

}  // namespace tc
