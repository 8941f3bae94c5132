#include <tc/ir/eval/unbounded.h>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include <tc/ir/eval/exact.h>
#include <tc/ir/eval/step.h>

namespace tc {
namespace {

using Number = std::optional<BigInt>;

/// Repeated squaring must not exhaust memory.
constexpr unsigned kMaxBits = 1U << 14;

template <class Int>
bool fits(const BigInt& number) {
  return number >= std::numeric_limits<Int>::min() && number <= std::numeric_limits<Int>::max();
}

BigInt floor_mod(const BigInt& a, const BigInt& b) { return total_division(Op::FloorMod, a, b); }
BigInt power_of_two(const BigInt& exponent) { return BigInt(1) << exponent.convert_to<unsigned>(); }

std::optional<TotalValue> lifted(std::optional<Value> value) {
  return value ? std::optional(TotalValue(*value)) : std::nullopt;
}

Number unbounded_call(Function function, const BigInt& a, const BigInt& b) {
  // clang-format off
  switch (function) {
    case Function::Abs: return abs(a);
    case Function::Gcd: return gcd(abs(a), abs(b));
    case Function::Mod: return b != 0 ? Number(floor_mod(a, b)) : std::nullopt;
    case Function::Pow2: return a >= 0 && a < 63 ? Number(power_of_two(a)) : std::nullopt;
    case Function::Ctz: return a != 0 ? Number(std::min<std::size_t>(lsb(abs(a)), 64)) : std::nullopt;
    case Function::ILog2: return a >= 1 ? Number(msb(a)) : std::nullopt;
    default: return std::nullopt;
  }
  // clang-format on
}

/// An operation whose meaning is the machine's, wherever the machine has one.
std::optional<TotalValue> bounded_step(Expr expr, const TotalValue& a, const TotalValue& b) {
  std::vector<Value> values;
  for (const TotalValue* operand : {&a, &b}) {
    const std::optional<Value> value = operand->to_machine();
    const Type type = operand->value.type;
    if (!value || (type == Type::Int32 && !fits<std::int32_t>(operand->number))) return std::nullopt;
    values.push_back({type, value->bits});
  }
  if (is_division(expr.op()) && !is_float(expr.type()) && values[1].bits == 0) return is_remainder(expr.op()) ? a : b;
  return lifted(step(expr, std::span<const Value>(values)));
}

}  // namespace

std::optional<Value> TotalValue::to_machine() const {
  if (!is_index(value.type)) return value;
  if (!fits<std::int64_t>(number)) return std::nullopt;
  return Value::integer(Type::Int64, number.convert_to<std::int64_t>());
}

std::optional<TotalValue> convert(const TotalValue& value, Type type) {
  const Type from = value.value.type;
  if (!is_index(from)) return lifted(convert(value.value, type));
  if (type == from || type == Type::Int64) return TotalValue(type, value.number);
  if (type == Type::Bool) return TotalValue(Value::boolean(value.number != 0));
  if (is_integer(type)) {
    const auto low_bits = floor_mod(value.number, power_of_two(64)).convert_to<std::uint64_t>();
    return lifted(convert(Value{Type::UInt64, low_bits}, type));
  }
  const std::optional<Value> machine = value.to_machine();
  return machine ? lifted(convert(*machine, type)) : std::nullopt;
}

std::optional<TotalValue> step(Expr expr, std::span<const TotalValue> operands) {
  const Op op = expr.op();
  if (op == Op::Cast) return convert(operands[0], expr.type());
  const Type type = operand_type(expr);
  if (op == Op::Call && !is_exact(expr.function())) return std::nullopt;
  if (is_call_of(expr, Function::Fma)) {
    std::array<Value, 3> values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::optional<TotalValue> operand = convert(operands[i], type);
      if (!operand) return std::nullopt;
      values[i] = operand->value;
    }
    return lifted(tc::apply(Function::Fma, type, values));
  }
  const std::optional<TotalValue> a = convert(operands.front(), type);
  const std::optional<TotalValue> b = convert(operands.back(), type);
  if (!a || !b) return std::nullopt;
  if (!is_index(type)) return bounded_step(expr, *a, *b);
  if (is_comparison(op)) return TotalValue(Value::boolean(compare(op, a->number, b->number)));
  if (is_call_of(expr, Function::IsPow2)) {
    const std::optional<Value> machine = a->to_machine();
    return machine ? lifted(step(expr, std::span(&*machine, 1))) : TotalValue(Value::boolean(false));
  }
  Number number =
      op == Op::Call ? unbounded_call(expr.function(), a->number, b->number) : exact_value(op, a->number, b->number);
  if (!number) return bounded_step(expr, *a, *b);
  if (*number != 0 && msb(abs(*number)) > kMaxBits) return std::nullopt;
  return TotalValue(type, std::move(*number));
}

}  // namespace tc
