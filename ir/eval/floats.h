#pragma once

#include <cstdint>

#include <tc/ir/type.h>

// The narrow floats, held as the doubles that equal them. All rounding is to nearest, with ties to even.
namespace tc {

double round_to(Type type, double number);

/// Rounds once, where going through a double would round twice.
double round_to(Type type, bool negative, std::uint64_t magnitude);

/// The bits in memory of `number`, which must be exact in `type`: float16 or bfloat16.
std::uint16_t encode_half(Type type, double number);
double decode_half(Type type, std::uint16_t bits);

/// The same for any float type. A NaN is encoded as the positive quiet one.
std::uint64_t encode_float(Type type, double number);
double decode_float(Type type, std::uint64_t bits);

}  // namespace tc
