#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <tc/ir/export.h>

namespace tc {

enum class Type : std::uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  /// A scalar whose type the input leaves out. Only what holds for every type may be done to it.
  Unknown,
  /// A vector, whose lanes transform/vectors.h gives; or a pointer, string, handle or void, which is carried through.
  Opaque,
};

inline constexpr int kTypeCount = static_cast<int>(Type::Opaque) + 1;

constexpr bool is_signed(Type type) { return type >= Type::Int8 && type <= Type::Int64; }
constexpr bool is_unsigned(Type type) { return type >= Type::UInt8 && type <= Type::UInt64; }
constexpr bool is_integer(Type type) { return is_signed(type) || is_unsigned(type); }
constexpr bool is_float(Type type) { return type >= Type::Float16 && type <= Type::Float64; }
constexpr bool is_half(Type type) { return type == Type::Float16 || type == Type::BFloat16; }
constexpr bool is_known(Type type) { return type < Type::Unknown; }

/// int32 and int64: the types whose overflow is undefined. All other integers wrap.
constexpr bool is_index(Type type) { return type == Type::Int32 || type == Type::Int64; }

/// The unsigned type as wide as a signed one. Any other type is its own.
constexpr Type unsigned_of(Type type) {
  constexpr int kDistance = static_cast<int>(Type::UInt8) - static_cast<int>(Type::Int8);
  return is_signed(type) ? static_cast<Type>(static_cast<int>(type) + kDistance) : type;
}

/// 1 for bool; 0 for a type that is not known.
constexpr int bit_width(Type type) {
  constexpr int kWidths[kTypeCount] = {1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 16, 32, 64, 0, 0};
  return kWidths[static_cast<int>(type)];
}

/// What a value takes in memory. A bool has a byte.
constexpr std::size_t byte_width(Type type) { return (static_cast<std::size_t>(bit_width(type)) + 7) / 8; }

/// The type that two operands convert to: a float before an integer before bool, then the wider one, with unsigned
/// winning at equal width. float16 and bfloat16 meet in float32. Opaque, and then Unknown, absorb all others.
TC_EXPORT Type common_type(Type a, Type b);

TC_EXPORT std::string_view type_name(Type type);

/// The known type that is spelled `name`, if any.
TC_EXPORT std::optional<Type> type_named(std::string_view name);

}  // namespace tc
