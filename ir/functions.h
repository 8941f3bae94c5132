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

/// What the name of a pure call stands for.
struct Callee {
  /// Op::Call for a function, and otherwise the operator that the name spells.
  Op op = Op::Call;
  Function function = Function::Exp;
  int arity = 1;
  /// The type that the name fixes, as `expf` and `cinn_nvgpu_exp_fp32` do.
  std::optional<Type> type;
};

/// Knows every spelling: `exp`, `expf`, `cinn_nvgpu_exp_fp32`, `bitwise_and`, `cinn_min`. It finds no rule-only
/// function.
std::optional<Callee> find_callee(std::string_view name);

/// The type named by an ending such as `_fp32` or `_int64_internal_shm`.
std::optional<Type> type_suffix(std::string_view name);

/// `fp32` for float32, and so on. `type` must be known.
std::string_view suffix_name(Type type);

}  // namespace tc
