#pragma once

#include <cstddef>
#include <string>

#include <tc/ir/context.h>

// A variable that may be any integer, for a host whose integers have no width. It has the type int64, but the e-graph
// does not give it that type's range. No text can name one, and none can be run.
namespace tc {

inline constexpr char kUnboundedMark = '#';

inline Expr unbounded_var(Context& context, std::size_t number) {
  return context.var(kUnboundedMark + std::to_string(number), Type::Int64);
}

inline bool is_unbounded_var(Expr e) {
  return e.op() == Op::Var && e.type() == Type::Int64 && e.text().starts_with(kUnboundedMark);
}

}  // namespace tc
