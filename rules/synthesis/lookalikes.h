#pragma once

#include <vector>

#include <tc/rules/synthesis/costs.h>

namespace tc::synthesis {

/// A bit of a mask stands for each point.
inline constexpr std::size_t kMostTablePoints = 64;

/// How many rounds of operations the operands of a form are built by.
enum class Depth : std::uint8_t { Shallow = 1, Deep = 2 };

struct LookalikeQuery {
  Expr term;
  /// May be null.
  Expr facts;
  std::int64_t cost_limit;
  Depth depth;
  bool within_rounding;
};

/// Some of the cheapest expressions under the limit that have the values of the term at all points of `table`, the
/// cheapest first. The term must have a value at each.
std::vector<Expr> find_lookalikes(Context& context, const LookalikeQuery& query, Table& table, TermCosts& costs,
                                  Work& work);

}  // namespace tc::synthesis
