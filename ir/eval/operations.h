#pragma once

#include <optional>
#include <span>

#include <tc/ir/expr.h>

// What each operation means on values. An empty result means that it is undefined there.
namespace tc {

/// Whether a value holds as a condition.
inline bool is_true(Value value) { return is_float(value.type) ? value.as_double() != 0 : value.bits != 0; }

std::optional<Value> convert(Value value, Type type);

/// A unary or binary operator that is not lazy. The operands convert to their common type.
std::optional<Value> apply(Op op, std::span<const Value> operands);

std::optional<Value> apply(Function function, Type result, std::span<const Value> arguments);

/// Whether every correct implementation of `function` gives the same bits. Only such calls may be folded.
bool is_exact(Function function);

}  // namespace tc
