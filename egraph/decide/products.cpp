#include <tc/egraph/decide/products.h>

#include <algorithm>

#include <tc/egraph/graph/range.h>

// Nonlinear reasoning for a linear solver. To the elimination, a product such as `i * n` is just another unknown. The
// lemmas made here tie it to its factors, by the rule that a product of two nonnegative values is nonnegative. For a
// row `r >= 0` and a multiplier `p` that lies in `[lo, hi]`, they are `r * (p - lo) >= 0` and `r * (hi - p) >= 0`,
// multiplied out. An equation is simply multiplied by `p`, and a square gets `x * x >= x` and `x * x >= -x`.
//
// Each lemma follows from the given rows when the products have their true values, so a contradiction among the lemmas
// refutes the rows. No lemma brings a new unknown, and lemmas are not multiplied again, which keeps them few.
//
// For example, to prove the claim `i * n + j < m * n` from the facts `i < m`, `j < n` and `n >= 0`, the row
// `m - i - 1 >= 0` is multiplied by `n`. That gives `m * n >= i * n + n`, and with `j < n` the negated claim is now a
// linear contradiction.
namespace tc::egraph {
namespace {

using Factors = Problem::Factors;
using UnknownRanges = std::array<Range, kMostUnknowns>;

constexpr Wide kLargestUsefulBound = Wide{1} << 20;

/// Intervals from single-unknown rows, carried a few times through the longer ones.
UnknownRanges bounds_from(const std::vector<const Row*>& rows) {
  constexpr int kPasses = 2;
  UnknownRanges bounds{};
  for (int pass = 0; pass < kPasses; ++pass) {
    for (const Row* row : rows) {
      if (std::popcount(row->unknowns()) > 3 || !fits_int64(row->constant)) continue;
      for_each_unknown(row->unknowns(), [&](int u) {
        Range rest = Range::exactly(static_cast<std::int64_t>(row->constant));
        for_each_unknown(row->unknowns() & ~bit_of(u), [&](int v) { rest = add_scaled(rest, bounds[v], (*row)[v]); });
        if (!rest.has_hi()) return;
        const Wide scale = (*row)[u];
        const Range tighter = intersect(bounds[u], scale > 0 ? Range::between(ceil_div(-rest.hi, scale), kUnbounded)
                                                             : Range::between(-kUnbounded, floor_div(-rest.hi, scale)));
        if (!tighter.is_empty()) bounds[u] = tighter;
      });
    }
  }
  return bounds;
}

Range range_of_product(const Factors& factors, const UnknownRanges& bounds) {
  Range range = Range::exactly(1);
  for (const int factor : factors) range = range_of(Op::Mul, range, bounds[factor]);
  return range;
}

/// What is worth multiplying a row by: each factor of a product, and each product without one of its factors.
std::vector<Factors> multipliers_of(Problem& problem) {
  std::vector<Factors> multipliers;
  const auto note = [&](const Factors& factors) {
    if (std::find(multipliers.begin(), multipliers.end(), factors) == multipliers.end()) multipliers.push_back(factors);
  };
  for_each_unknown(problem.products(), [&](int u) {
    const Factors& factors = problem.unknown(u).factors;
    for (std::size_t i = 0; i < factors.size(); ++i) {
      Factors rest = factors;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
      note(rest);
      note({factors[i]});
    }
  });
  return multipliers;
}

/// `row * multiplier`, or null if that needs a product that the problem lacks. Where only the multiplier itself has no
/// unknown, the result may be an upper bound.
Row* times(Problem& problem, const Row& row, const Factors& multiplier, const Range& range) {
  std::array<int, kMostUnknowns> products{};
  for (Unknowns set = row.unknowns(); set != 0; set &= set - 1) {
    const int u = std::countr_zero(set);
    products[u] = problem.find_product(problem.merged_factors(problem.unknown(u).factors, multiplier));
    if (products[u] < 0) return nullptr;
  }
  if (!fits_int32(row.constant)) return nullptr;
  Row& result = problem.rows().make();
  for_each_unknown(row.unknowns(), [&](int u) { result.add(products[u], row[u]); });
  if (row.constant == 0) return &result;
  if (const int itself = problem.find_product(multiplier); itself >= 0) {
    result.add(itself, static_cast<std::int64_t>(row.constant));
    return &result;
  }
  // The multiplier has no unknown, so `constant * multiplier` is replaced by the most that it can be.
  const Wide extreme = row.constant > 0 ? range.hi : range.lo;
  if (row.is_equation || range.lo < 0 || extreme > kLargestUsefulBound) return nullptr;
  result.add_constant(extreme, static_cast<std::int64_t>(row.constant));
  return &result;
}

void append(Row& row, std::vector<const Row*>& rows) {
  row.tighten();
  rows.push_back(&row);
}

/// The bound that gives a factor its sign is worth multiplying too, if it only follows from several rows, as that of a
/// quotient does.
void append_signs(Problem& problem, const UnknownRanges& bounds, std::vector<const Row*>& rows) {
  Unknowns factors = 0;
  for_each_unknown(problem.products(), [&](int u) {
    for (const int factor : problem.unknown(u).factors) factors |= bit_of(factor);
  });
  for_each_unknown(factors, [&](int u) {
    if (bounds[u].lo < 0 && bounds[u].hi > 0) return;
    const int sign = bounds[u].lo >= 0 ? 1 : -1;
    const Wide constant = sign > 0 ? -bounds[u].lo : bounds[u].hi;
    const auto says_so = [&](const Row* row) {
      return row->unknowns() == bit_of(u) && (*row)[u] == sign && row->constant == constant;
    };
    if (std::ranges::any_of(rows, says_so)) return;
    Row& row = problem.rows().make(constant);
    row.add(u, sign);
    rows.push_back(&row);
  });
}

void append_squares(Problem& problem, std::vector<const Row*>& rows) {
  for_each_unknown(problem.products(), [&](int u) {
    const Factors& factors = problem.unknown(u).factors;
    if (factors.size() != 2 || factors[0] != factors[1]) return;
    for (const int sign : {1, -1}) {
      Row& row = problem.rows().make();
      row.add(u, 1);
      row.add(factors[0], sign);
      append(row, rows);
    }
  });
}

}  // namespace

void add_product_lemmas(Problem& problem, std::vector<const Row*>& rows) {
  const UnknownRanges bounds = bounds_from(rows);
  append_signs(problem, bounds, rows);
  const std::size_t given = rows.size();
  for (const Factors& multiplier : multipliers_of(problem)) {
    const Range range = range_of_product(multiplier, bounds);
    const bool is_whole = problem.find_product(multiplier) >= 0;
    for (std::size_t i = 0; i < given; ++i) {
      const Row& row = *rows[i];
      Row* scaled = times(problem, row, multiplier, range);
      if (scaled == nullptr) continue;
      if (row.is_equation) {
        scaled->is_equation = true;
        append(*scaled, rows);
        continue;
      }
      if (magnitude(range.lo) <= kLargestUsefulBound) {
        append(problem.rows().combine(*scaled, 1, row, static_cast<std::int64_t>(-range.lo)), rows);
      }
      // This lemma subtracts `scaled`, so that must be exact and not an upper bound.
      if (magnitude(range.hi) <= kLargestUsefulBound && (is_whole || row.constant == 0)) {
        append(problem.rows().combine(*scaled, -1, row, static_cast<std::int64_t>(range.hi)), rows);
      }
    }
  }
  append_squares(problem, rows);
}

}  // namespace tc::egraph
