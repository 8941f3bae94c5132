#include <tc/ir/known_shares.h>

namespace tc {

std::uint32_t KnownShares::of(Expr e) {
  if (e.op() == Op::Literal && e.type() == Type::Int32) return 0;
  if (e.type() != Type::Unknown) return 1U << static_cast<unsigned>(e.type());
  if (e.op() == Op::Var || e.op() == Op::Load || e.op() == Op::Extern) return 0;
  if (const auto found = shares_.find(e); found != shares_.end()) return found->second;
  std::uint32_t shares = 0;
  for (std::size_t i = e.op() == Op::Select ? 1 : 0; i < e.operands().size(); ++i) shares |= of(e[i]);
  return shares_[e] = shares;
}

bool KnownShares::is_mixed_choice(Expr e) {
  if (e.type() != Type::Unknown || (e.op() != Op::Select && e.op() != Op::Min && e.op() != Op::Max)) return false;
  const std::size_t last = e.operands().size() - 1;
  return of(e[last - 1]) != of(e[last]);
}

}  // namespace tc
