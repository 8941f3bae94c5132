#pragma once

#include <utility>
#include <vector>

#include <tc/ir/context.h>

namespace tc::smt {

/// Pairs of quotients, written or implied by a remainder in `roots`, that agree on a few sample points:
/// `x / a / b` and `x / (a * b)`, say. Z3 proves one such pair easily, and seldom finds a proof that needs several.
std::vector<std::pair<Expr, Expr>> likely_equal_quotients(Context& context, Operands roots);

}  // namespace tc::smt
