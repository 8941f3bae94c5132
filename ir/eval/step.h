#pragma once

#include <optional>
#include <span>
#include <string>

#include <tc/ir/expr.h>

// What the expression evaluators and the interpreter share: one operation on operands that are already values.
namespace tc {

/// Whether a value holds as a condition.
inline bool is_true(Value value) { return is_float(value.type) ? value.as_double() != 0 : value.bits != 0; }

/// A cast, a call or an operator that is not lazy.
std::optional<Value> step(Expr expr, std::span<const Value> operands);

/// Why `step` gives no value.
std::string why_undefined(Expr expr, std::span<const Value> operands);

/// Why `convert` gives no value.
std::string why_unconvertible(Value value, Type type);

/// `expr` in backquotes, or `otherwise` if it is too deep to print in a message.
std::string quoted(Expr expr, std::string_view otherwise);

}  // namespace tc
