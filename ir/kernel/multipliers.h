#pragma once

#include <vector>

#include <tc/ir/kernel/kernel.h>

// Divides by a value that a launch does not change with a product, as Granlund and Montgomery do for constants. With
// s = ceil(log2(d)) and m = floor(2^32 * (2^s - d) / d) + 1, for all uint32 n and d >= 1,
//
//   n / d = (floor(n * m / 2^32) + n) >> s        d = 7 has s = 3 and m = 613566757; 100 / 7 = (14 + 100) >> 3
namespace tc {

/// Turns each 32-bit division by a term over the scalar parameters into a pure call on the dividend, the divisor, and
/// the m and s of the divisor's magnitude. The callee is `unsigned_`, `signed_` or `floor_`, and then `quotient` or
/// `remainder`. Each m and s is a new parameter, after the others.
///
/// Returns lets that compute them, in order, and are defined for all arguments. `kernel` must be in the plain form, and
/// belong to `context`.
std::vector<Binding> divide_by_multipliers(Context& context, Kernel& kernel);

}  // namespace tc
