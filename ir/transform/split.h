#pragma once

#include <vector>

#include <tc/ir/transform/fresh_names.h>

// Splitting and swapping loops of a program in the plain form. Nothing here checks what it relies on: the caller must
// prove it.
namespace tc {

/// The variable of a loop from 0, written as `outer * radix + inner`.
struct Digits {
  Expr outer;
  Expr outer_end;
  Expr inner;
  Expr radix;
  /// `radix`, or `min(radix, ...)` where the last trip of the outer loop may be short.
  Expr inner_end;
};

/// The N of a `vectorize[N]` loop; 1 for any other.
std::int64_t vector_width(const For& loop);

/// `outer * radix + inner`.
Expr joined(Context& context, const Digits& digits);

/// Two loops, one inside the other, in place of `loop`. The digits must give exactly its values.
Stmt split_fused(Context& context, Stmt loop, const Digits& digits);

/// Consecutive loops in place of `loop`, which meet at `points`. Those are clamped to the range and to their order. The
/// bounds and the points must be defined, and read no memory.
std::vector<Stmt> split_range(Context& context, Stmt loop, const std::vector<Expr>& points, NamePool& names);

/// Makes `loop` a loop over tiles, around a loop of up to `width` trips, which it returns. The start of `loop` must not
/// be negative unless its length is a constant, and its bounds must read no memory.
For& strip_mine(Context& context, Stmt& loop, std::int64_t width, Expr tile, Expr within);

/// The number of full tiles, if `tiles` is as `strip_mine` made it and its last tile may be short. Otherwise null.
Expr full_tiles_of(Context& context, const For& tiles);

/// Swaps `outer` with the loop that is its whole body.
void interchange(Stmt& outer);

/// Makes `loop` count from 0. Its length must fit the type of its variable, and its start must read no memory.
void shift_to_zero(Context& context, For& loop);

}  // namespace tc
