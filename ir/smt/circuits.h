#pragma once

#include <z3++.h>

#include <cstdint>
#include <unordered_map>

#include <tc/ir/expr.h>

// How wide bit-vectors must be to stand for integers, and what it costs to compute on them. No expression here may call
// a defined function.
namespace tc::smt {

/// More bits than all the literals of `roots` together can divide away, shift away or be compared with.
unsigned variable_width_for(Operands roots);

/// Bounds the signed bits that each part of some expressions needs, wherever `facts`, which are among them, hold.
struct BitWidths {
  /// A `variable_width` of 0 stands for each type's own.
  BitWidths(Operands roots, Operands facts, unsigned variable_width);

  std::unordered_map<Expr, unsigned> of;
  /// No int32 or int64 wraps in this many bits.
  unsigned widest = 0;
};

/// About how many one-bit adders it takes to build the bit-vector operations in `goal`. Z3 hardly counts that work,
/// though a multiplier or a divider grows with the square of its width, and a few wide ones take minutes and gigabytes.
std::int64_t circuit_size(const z3::goal& goal);

}  // namespace tc::smt
