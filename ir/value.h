#pragma once

#include <cstdint>
#include <cstring>

#include <tc/ir/type.h>

namespace tc {

/// One scalar of a known type. Equal values have equal bits: an integer is sign- or zero-extended, and a float of any
/// width is held as the double that equals it, with one NaN standing for all.
struct Value {
  Type type = Type::Int32;
  std::uint64_t bits = 0;

  static Value boolean(bool truth) { return {Type::Bool, truth ? 1U : 0U}; }

  /// `number` must lie in the range of `type`. For uint64 it is the bit pattern.
  static Value integer(Type type, std::int64_t number) { return {type, static_cast<std::uint64_t>(number)}; }

  /// `number` must be exact in `type`.
  static Value real(Type type, double number) {
    Value value{type, 0x7ff8000000000000};
    if (number == number) std::memcpy(&value.bits, &number, sizeof number);
    return value;
  }

  std::int64_t as_int() const { return static_cast<std::int64_t>(bits); }

  double as_double() const {
    double number = 0;
    std::memcpy(&number, &bits, sizeof number);
    return number;
  }

  friend bool operator==(Value a, Value b) { return a.type == b.type && a.bits == b.bits; }
  friend bool operator!=(Value a, Value b) { return !(a == b); }
};

}  // namespace tc
