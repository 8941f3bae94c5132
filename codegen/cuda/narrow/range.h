#pragma once

#include <tc/codegen/cuda/narrow/magnitude.h>
#include <tc/ir/expr.h>

namespace tc::cuda {

/// Holds every int64 and uint64, and the product of two int64.
using Wide = __int128;

/// What is known of an integer wherever it is defined, given that the sizes pass their tests.
struct Range {
  Wide low = 0;
  Wide high = 0;
  /// Its absolute value is at most this.
  Magnitude most;
  /// Unless it is 0, its absolute value is at least this single term.
  Magnitude least = Magnitude::constant(1);

  static Range exactly(Wide number);
  /// That of bool for a type that is no integer.
  static Range of(Type type);

  bool is_natural() const { return low >= 0; }
  bool lies_in(Type type) const;
};

/// Of two valid bounds, the one that is better at typical sizes.
Magnitude tighter(const Magnitude& a, const Magnitude& b);

/// The range of a value that is one or the other.
Range either(const Range& a, const Range& b);

/// The range of a loop's variable.
Range between(const Range& begin, const Range& end);

/// The range of an operator from Neg to Shr, on operands that lie in `type`. A unary one ignores `b`.
Range result_range(Op op, Type type, const Range& a, const Range& b);

}  // namespace tc::cuda
