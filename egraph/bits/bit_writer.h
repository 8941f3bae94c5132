#pragma once

#include <tc/egraph/bits/linear_bits.h>
#include <tc/egraph/graph/egraph.h>

namespace tc::egraph {

/// The operators that a field of bits is written with.
enum class BitSpelling : std::uint8_t {
  /// `x / 4 % 8 * 4`, and never an xor.
  Digits,
  /// `x & 28`, but `x / 4` and `x % 8` where one of those is enough.
  Mixed,
  /// `x & 28`, `x >> 2` and `x & 7`.
  Masks,
};

/// Builds the value of `bits`, none of which is unknown. For Digits they may not overlap. May throw TooLarge.
Form write_bits(EGraph& graph, const LinearBits& bits, BitSpelling spelling);

}  // namespace tc::egraph
