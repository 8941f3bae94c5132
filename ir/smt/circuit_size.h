#pragma once

#include <z3++.h>

#include <cstdint>

namespace tc::smt {

/// About how many one-bit adders it takes to build the vector operations in `goal`. Z3 hardly counts that work, though
/// a multiplier or a divider grows with the square of its width, and a few wide ones take minutes and gigabytes.
std::int64_t circuit_size(const z3::goal& goal);

}  // namespace tc::smt
