#pragma once

#include <array>
#include <string_view>

#include <tc/ir/expr.h>

namespace tc::text {

struct InfixOperator {
  std::string_view symbol;
  Op op;
  /// As in C: the higher binds tighter.
  int precedence;
};

/// An operator that prints as a symbol prints as its first one here.
inline constexpr std::array<InfixOperator, 20> kInfixOperators = {{
    {"+", Op::Add, 9},  {"-", Op::Sub, 9},   {"*", Op::Mul, 10},   {"/", Op::Div, 10},   {"%", Op::Mod, 10},
    {"<", Op::Lt, 7},   {"<=", Op::Le, 7},   {">", Op::Gt, 7},     {">=", Op::Ge, 7},    {"==", Op::Eq, 6},
    {"!=", Op::Ne, 6},  {"and", Op::And, 2}, {"or", Op::Or, 1},    {"&&", Op::And, 2},   {"||", Op::Or, 1},
    {"<<", Op::Shl, 8}, {">>", Op::Shr, 8},  {"&", Op::BitAnd, 5}, {"^", Op::BitXor, 4}, {"|", Op::BitOr, 3},
}};

constexpr bool is_logical(Op op) { return op == Op::Not || op == Op::And || op == Op::Or; }

/// The type that `operands` convert to. There must be at least one.
inline Type common_type_of(Operands operands) {
  Type type = operands[0].type();
  for (const Expr operand : operands) type = common_type(type, operand.type());
  return type;
}

}  // namespace tc::text
