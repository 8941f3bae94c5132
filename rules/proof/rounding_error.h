#pragma once

#include <tc/ir/eval/evaluate.h>

namespace tc::rules {

/// A bound on how far the computed value of `expr` lies from its value over the reals, if each operation is off by up
/// to two units in the last place. It is infinite where any part is NaN or infinite, or where rounding could change
/// the outcome of a comparison or the sign of a divisor. For an integer or a bool it is 0 or infinite.
double rounding_error(Expr expr, const Valuation& valuation);

/// Whether `expr` is NaN under any math library, because it uses a function well outside its domain, as in `log(-1)`.
/// Unless `over_reals`, a NaN that exact operations give counts too. One that comes of an inexact overflow never does.
bool is_surely_nan(Expr expr, const Valuation& valuation, bool over_reals);

}  // namespace tc::rules
