#pragma once

#include <string_view>

#include <tc/ir/expr.h>

namespace tc::text {

/// Null if `symbol` is no infix operator.
constexpr const OpInfo* infix_operator(std::string_view symbol) {
  if (symbol == "&&" || symbol == "||") return &op_info(symbol == "&&" ? Op::And : Op::Or);
  for (const OpInfo& info : op_traits::kTable) {
    if (info.precedence > 0 && info.symbol == symbol) return &info;
  }
  return nullptr;
}

/// The type that `operands` convert to. There must be at least one.
inline Type common_type_of(Operands operands) {
  Type type = operands[0].type();
  for (const Expr operand : operands) type = common_type(type, operand.type());
  return type;
}

}  // namespace tc::text
