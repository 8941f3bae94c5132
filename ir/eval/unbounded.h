#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <optional>
#include <span>

#include <tc/ir/expr.h>

// Operations in the total meaning. An empty result stands for an unknown function of the operands.
namespace tc {

using BigInt = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

struct TotalValue {
  explicit TotalValue(Value plain) : value(plain), number(is_index(plain.type) ? plain.as_int() : 0) {}
  TotalValue(Type index_type, BigInt unbounded) : value{index_type, 0}, number(std::move(unbounded)) {}

  /// As a machine value, with int32 widened, if it fits one.
  std::optional<Value> to_machine() const;

  /// For int32 and int64, only the type counts.
  Value value;
  BigInt number;
};

std::optional<TotalValue> convert(const TotalValue& value, Type type);

/// A cast, a call or an operator that is not lazy.
std::optional<TotalValue> step(Expr expr, std::span<const TotalValue> operands);

}  // namespace tc
