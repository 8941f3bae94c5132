#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>

#include <tc/egraph/graph/form.h>

namespace tc::egraph {

/// A set of bit positions in two's complement. The highest stands for all from 63 on, so a mask works on any integer.
using Mask = std::int64_t;

/// `(atom << shift) & mask`. A negative shift goes right.
struct Strand {
  ClassId atom;
  int shift;
  Mask mask;

  bool operator==(const Strand&) const = default;
};

/// An integer of which each bit is 0, 1, an xor of the bits of atoms, or unknown: the xor of `constant` and the
/// strands. The strands are sorted by atom and shift, and neither they nor the constant have a bit at an unknown
/// position.
struct LinearBits {
  std::int64_t constant = 0;
  Mask unknown = 0;
  /// With more, all bits are unknown.
  boost::container::static_vector<Strand, 32> strands{};

  /// The positions that are not constant, and those that may be 1.
  Mask varying() const;
  Mask support() const { return varying() | constant; }
  /// The positions where two strands meet, or a strand and the constant. Without any, the value is a sum of fields.
  Mask overlap() const;

  bool operator==(const LinearBits&) const = default;
};

LinearBits operator^(const LinearBits& a, const LinearBits& b);
LinearBits operator&(const LinearBits& a, const LinearBits& b);
LinearBits operator+(const LinearBits& a, const LinearBits& b);
LinearBits operator-(const LinearBits& a, const LinearBits& b);
LinearBits operator~(LinearBits a);

LinearBits masked(LinearBits a, Mask mask);
LinearBits forgetting(LinearBits a, Mask positions);

/// Left by `shift`, or right if that is negative. All is unknown if a mask cannot hold the result.
LinearBits shifted(LinearBits a, int shift);

/// The same for one mask, which loses what it cannot hold.
constexpr Mask shifted_mask(Mask mask, int shift) {
  return shift < 0 ? mask >> -shift : static_cast<Mask>(static_cast<std::uint64_t>(mask) << shift);
}

}  // namespace tc::egraph
