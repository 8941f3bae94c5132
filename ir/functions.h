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

constexpr bool is_rule_only(Function function) { return function >= Function::Gcd && function <= Function::ILog2; }

/// What the name of a known call stands for.
struct Callee {
  /// Op::Call for a function, and otherwise the operator that the name spells.
  Op op = Op::Call;
  Function function = Function::Exp;
  int arity = 1;
  /// The type that the name fixes, as `expf` does.
  std::optional<Type> type;
};

/// Knows the IR's own names, such as `exp` and `bitwise_and`; a dialect may have more. It finds no rule-only function.
std::optional<Callee> find_callee(std::string_view name);

}  // namespace tc
