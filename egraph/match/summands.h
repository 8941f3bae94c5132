#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <tc/ir/expr.h>

namespace tc::egraph {

/// One term of an integer pattern.
struct Summand {
  std::int64_t coefficient;
  std::vector<Expr> factors;
};

using IsConstant = std::function<bool(Expr)>;

/// Appends `scale * pattern` to `summands` as the normal form would have it: constants distribute, like terms combine.
void add_summands(Expr pattern, std::int64_t scale, const IsConstant& is_constant, std::vector<Summand>& summands);

/// Whether an integer pattern is a sum, a product or a negation.
bool is_arithmetic(Expr pattern);

}  // namespace tc::egraph
