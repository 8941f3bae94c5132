#pragma once

#include <vector>

#include <tc/egraph/decide/problem.h>

namespace tc::egraph {

/// Appends products of `rows` with the bounds that they put on single unknowns: from `i < m` and `n >= 0` comes
/// `i * n + n <= m * n`. Only products over the problem's own unknowns are made, which keeps them few.
void add_product_lemmas(Problem& problem, std::vector<const Row*>& rows);

}  // namespace tc::egraph
