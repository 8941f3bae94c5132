#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <tc/ir/expr.h>

namespace tc {

/// The types that a function computes on.
enum class Domain : std::uint8_t { Float, Integer, Number };

struct FunctionInfo {
  std::string_view name;
  int arity = 1;
  Domain domain = Domain::Float;
  bool returns_bool = false;
};

inline constexpr int kFunctionCount = static_cast<int>(Function::Defined) + 1;

const FunctionInfo& function_info(Function function);

constexpr bool is_rule_only(Function function) { return function >= Function::Gcd && function <= Function::IsPow2; }

/// Whether a function gives different results on equal int32 and int64 values.
constexpr bool sees_width(Function function) { return function >= Function::LogicalShr && function <= Function::Popc; }

/// The unsigned type that holds the bits of a float or an integer.
constexpr Type bits_type(Type type) {
  if (!is_float(type)) return unsigned_of(type);
  return is_half(type) ? Type::UInt16 : (type == Type::Float32 ? Type::UInt32 : Type::UInt64);
}

/// Whether `Function::BitCast` leads from the one type to the other.
constexpr bool can_bit_cast(Type from, Type to) {
  return is_float(from) ? to == bits_type(from) : is_float(to) && from == bits_type(to);
}

/// What the name of a known call stands for.
struct Callee {
  /// Op::Call for a function, and otherwise the operator that the name spells.
  Op op = Op::Call;
  Function function = Function::Exp;
  int arity = 1;
  /// The type that the name fixes, as `expf` does.
  std::optional<Type> type;
};

/// Knows the IR's own names, such as `exp` and `bitwise_and`; a dialect may have more. It finds no rule-only function,
/// nor `bit_cast`, which is written with a type.
std::optional<Callee> find_callee(std::string_view name);

}  // namespace tc
