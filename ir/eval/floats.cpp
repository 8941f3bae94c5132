#include <tc/ir/eval/floats.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tc {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr unsigned kSignBit = 0x8000;

struct HalfFormat {
  int fraction_bits;
  int bias;

  int min_exponent() const { return 1 - bias; }
  unsigned infinity_bits() const { return static_cast<unsigned>((2 * bias) + 1) << fraction_bits; }
  /// The exponent that a finite `number` is stored with: subnormals share the smallest.
  int exponent_of(double number) const { return std::max(std::ilogb(number), min_exponent()); }
};

HalfFormat format_of(Type type) { return type == Type::Float16 ? HalfFormat{10, 15} : HalfFormat{7, 127}; }

}  // namespace

double round_to(Type type, double number) {
  if (type == Type::Float32) return static_cast<float>(number);
  if (type == Type::Float64 || number == 0 || !std::isfinite(number)) return number;
  const HalfFormat format = format_of(type);
  const int last_place = format.exponent_of(number) - format.fraction_bits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(number, -last_place)), last_place);
  return std::abs(rounded) >= std::ldexp(1.0, format.bias + 1) ? std::copysign(kInfinity, number) : rounded;
}

double round_to(Type type, bool negative, std::uint64_t magnitude) {
  // Folding the bits that a double cannot hold into its last one keeps a near tie from becoming a tie.
  constexpr std::uint64_t kLostBits = 0x7ff;
  if (type != Type::Float64 && (magnitude >> 53) != 0 && (magnitude & kLostBits) != 0) {
    magnitude = (magnitude & ~kLostBits) | (kLostBits + 1);
  }
  const double rounded = round_to(type, static_cast<double>(magnitude));
  return negative ? -rounded : rounded;
}

std::uint16_t encode_half(Type type, double number) {
  const HalfFormat format = format_of(type);
  if (std::isnan(number)) return format.infinity_bits() | (1U << (format.fraction_bits - 1));
  const unsigned sign = std::signbit(number) ? kSignBit : 0;
  if (std::isinf(number)) return sign | format.infinity_bits();
  if (number == 0) return sign;
  const int exponent = format.exponent_of(number);
  const auto significand = static_cast<unsigned>(std::ldexp(std::abs(number), format.fraction_bits - exponent));
  // A normal number's leading one carries into the exponent field.
  return sign | ((static_cast<unsigned>(exponent - format.min_exponent()) << format.fraction_bits) + significand);
}

double decode_half(Type type, std::uint16_t bits) {
  const HalfFormat format = format_of(type);
  const unsigned rest = bits & ~kSignBit;
  if (rest > format.infinity_bits()) return std::numeric_limits<double>::quiet_NaN();
  const unsigned steps = std::max(rest >> format.fraction_bits, 1U) - 1;
  const int last_place = format.min_exponent() + static_cast<int>(steps) - format.fraction_bits;
  const double magnitude =
      rest == format.infinity_bits() ? kInfinity : std::ldexp(rest - (steps << format.fraction_bits), last_place);
  return (bits & kSignBit) != 0 ? -magnitude : magnitude;
}

std::uint64_t encode_float(Type type, double number) {
  if (is_half(type)) return encode_half(type, number);
  if (std::isnan(number)) return type == Type::Float32 ? 0x7fc00000 : 0x7ff8000000000000;
  return type == Type::Float32 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                               : std::bit_cast<std::uint64_t>(number);
}

double decode_float(Type type, std::uint64_t bits) {
  if (is_half(type)) return decode_half(type, static_cast<std::uint16_t>(bits));
  return type == Type::Float32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

}  // namespace tc
