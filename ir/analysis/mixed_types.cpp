#include <tc/ir/analysis/mixed_types.h>

namespace tc {

bool is_untyped_choice(Expr e) {
  return e.type() == Type::Unknown && (e.op() == Op::Select || e.op() == Op::Min || e.op() == Op::Max);
}

std::uint32_t MixedTypes::of(Expr e) {
  if (e.type() != Type::Unknown) return 1U << static_cast<unsigned>(e.type());
  if (e.op() == Op::Var || e.op() == Op::Load || e.op() == Op::Extern) return 0;
  if (const auto found = shares_.find(e); found != shares_.end()) return found->second;
  std::uint32_t shares = 0;
  for (std::size_t i = e.op() == Op::Select ? 1 : 0; i < e.operands().size(); ++i) {
    if (!is_untyped_choice(e) || !is_plain_number(e[i])) shares |= of(e[i]);
  }
  return shares_[e] = shares;
}

bool MixedTypes::is_mixed_choice(Expr e) {
  if (!is_untyped_choice(e)) return false;
  const Expr a = e[e.operands().size() - 2];
  const Expr b = e[e.operands().size() - 1];
  // The parser spells out the name of a choice whose arms it has reason to think differ in type.
  return !is_plain_number(a) && !is_plain_number(b) && (!e.text().empty() || of(a) != of(b));
}

}  // namespace tc
