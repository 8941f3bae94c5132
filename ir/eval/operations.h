#pragma once

#include <optional>
#include <span>

#include <tc/ir/expr.h>

// What each operation means on values. An empty result means that it is undefined there.
namespace tc {

std::optional<Value> convert(Value value, Type type);

/// An operator from Neg to Ge. The operands convert to their common type.
std::optional<Value> apply(Op op, std::span<const Value> operands);

std::optional<Value> apply(Function function, Type result, std::span<const Value> arguments);

/// Whether every correct implementation of `function` gives the same bits. Only such calls may be folded.
bool is_exact(Function function);

}  // namespace tc
