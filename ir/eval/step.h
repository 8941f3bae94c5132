#pragma once

#include <optional>
#include <span>
#include <string>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>

// What the expression evaluators and the interpreter share: one operation on operands that are already values.
namespace tc {

/// A cast, a call or an operator that is not lazy.
std::optional<Value> step(Expr expr, std::span<const Value> operands);

/// Why `step` gives no value.
Fault fault_in(Expr expr, std::span<const Value> operands);
std::string why_undefined(Expr expr, std::span<const Value> operands);

/// Why `convert` gives no value.
std::string why_unconvertible(Value value, Type type);

/// `expr` in backquotes, or `otherwise` if it is too deep to print in a message.
std::string quoted(Expr expr, std::string_view otherwise);

}  // namespace tc
