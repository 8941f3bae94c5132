#pragma once

#include <z3++.h>

#include <cstdint>
#include <vector>

namespace tc::smt {

/// Truths about each equation over the reals in `conjuncts` whose sides multiply out to the same fraction: that it
/// holds where no divisor is 0, and when its products and quotients are 0. They leave a search little to do, however
/// high the degree. Adds the number of products of terms to `work`.
std::vector<z3::expr> fraction_lemmas(const std::vector<z3::expr>& conjuncts, std::int64_t& work);

}  // namespace tc::smt
