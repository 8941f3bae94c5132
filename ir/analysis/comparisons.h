#pragma once

#include <tc/ir/op.h>

namespace tc {

/// The comparison that holds where `comparison` does not. For an ordering, that is so only if no operand is a NaN.
constexpr Op opposite(Op comparison) {
  // clang-format off
  switch (comparison) {
    case Op::Eq: return Op::Ne;
    case Op::Ne: return Op::Eq;
    case Op::Lt: return Op::Ge;
    case Op::Le: return Op::Gt;
    case Op::Gt: return Op::Le;
    default: return Op::Lt;
  }
  // clang-format on
}

/// The ordering that says the same with its operands swapped.
constexpr Op mirrored(Op ordering) {
  if (ordering == Op::Lt || ordering == Op::Gt) return ordering == Op::Lt ? Op::Gt : Op::Lt;
  return ordering == Op::Le ? Op::Ge : Op::Le;
}

}  // namespace tc
