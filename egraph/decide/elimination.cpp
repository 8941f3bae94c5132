#include <tc/egraph/decide/elimination.h>

#include <algorithm>
#include <limits>

// Fourier-Motzkin elimination removes one unknown at a time. If an equation has the unknown, it is substituted into the
// other rows. Otherwise each lower bound is combined with each upper bound. Every new row is divided by the gcd of its
// coefficients and its constant is rounded, which cuts off fractional points and no integer ones.
//
// The invariant is that every integer solution of the input satisfies all current rows, so a false row proves that
// there is none. The converse fails, since an unknown's bounds may have only fractions between them. So when no rows
// are left, the unknowns get values in the reverse order of their elimination, each from the rows that were set aside
// with it. The first that has no integer between its bounds is reported as the gap, for the search to split on.
//
// For example, take `y >= 0`, `2 * x >= y + 1` and `2 * x + y <= 1`, which x = 1/2 and y = 0 satisfy. Eliminating `y`
// gives `2 * x >= 1` and `2 * x <= 1`. These round to `x >= 1` and `x <= 0`, so there is no integer solution.
namespace tc::egraph {
namespace {

bool has_coefficients(const Row& row, const Row& other, std::int64_t sign) {
  for (Unknowns set = row.unknowns(); set != 0; set &= set - 1) {
    const int u = std::countr_zero(set);
    if (Wide{row.coefficients[u]} != Wide{other.coefficients[u]} * sign) return false;
  }
  return true;
}

}  // namespace

/// Counts a row in or out of the sides of its unknowns. An equation bounds them from both.
void Elimination::tally(const Row& row, int change) {
  for_each_unknown(row.unknowns() & ~remaining_, [this](int u) { sides_[u] = {}; });
  remaining_ |= row.unknowns();
  if (row.is_equation) {
    equations_ += change;
    for_each_unknown(row.unknowns(), [&](int u) {
      for (Side& side : sides_[u]) side.count += change;
    });
    return;
  }
  for_each_unknown(row.unknowns(), [&](int u) {
    const std::int64_t coefficient = row.coefficients[u];
    Side& side = sides_[u][coefficient > 0 ? 1 : 0];
    side.count += change;
    side.excess += static_cast<std::uint64_t>(coefficient > 0 ? coefficient - 1 : -(coefficient + 1)) * change;
  });
}

/// Returns false at a contradiction. Of parallel inequalities only the tightest stays; opposite ones that meet become
/// an equation. A row that was set aside stays in its chain, but has an unknown that no later row has.
bool Elimination::insert(const Row& row) {
  const Unknowns unknowns = row.unknowns();
  if (unknowns == 0) return !row.is_false();
  std::int32_t& chain = chains_[(unknowns * 0x9E3779B97F4A7C15) >> (64 - kChainBits)];
  Entry* parallel = nullptr;
  Entry* meeting = nullptr;
  for (std::int32_t at = row.is_equation ? -1 : chain; at >= 0; at = entries_[at].next) {
    const Row& other = *entries_[at].row;
    if (other.unknowns() != unknowns || other.is_equation) continue;
    if (other.positive == row.positive && has_coefficients(row, other, 1)) {
      if (row.constant >= other.constant) return true;
      parallel = &entries_[at];
    } else if (other.positive == row.negative && row.constant + other.constant <= 0 &&
               has_coefficients(row, other, -1)) {
      if (row.constant + other.constant < 0) return false;
      meeting = &entries_[at];
    }
  }
  if (meeting != nullptr) {
    Row& equation = pool_.scaled(row, 1);
    equation.is_equation = true;
    tally(*std::exchange(meeting->row, &equation), -1);
    tally(equation, 1);
  } else if (parallel != nullptr) {
    parallel->row = &row;
  } else {
    rows_.push_back({unknowns, static_cast<std::uint32_t>(entries_.size())});
    entries_.push_back({&row, std::exchange(chain, static_cast<std::int32_t>(entries_.size()))});
    tally(row, 1);
  }
  return true;
}

/// An unknown that is bounded on one side only can always satisfy its rows, which therefore go.
void Elimination::drop_one_sided() {
  for (Unknowns before = 0; std::exchange(before, remaining_) != remaining_;) {
    for_each_unknown(before, [this](int u) {
      if (sides_[u][0].count == 0 || sides_[u][1].count == 0) set_aside(u);
    });
  }
}

/// Moves the rows that have the unknown to `bounds_`, where find_point will need them.
void Elimination::set_aside(int unknown) {
  stages_.push_back({unknown, bounds_.size()});
  if (sides_[unknown][0].count + sides_[unknown][1].count > 0) {
    const std::size_t first = bounds_.size();
    auto kept = rows_.begin();
    for (const Live live : rows_) {
      if ((live.unknowns & bit_of(unknown)) == 0) {
        *kept++ = live;
      } else {
        bounds_.push_back(entries_[live.entry].row);
      }
    }
    rows_.erase(kept, rows_.end());
    for (std::size_t i = first; i < bounds_.size(); ++i) tally(*bounds_[i], -1);
  }
  remaining_ &= ~bit_of(unknown);
}

/// Prefers what loses no integer information: an equation with a unit coefficient, then an unknown whose bounds on one
/// side all have unit coefficients. Among those, the one that adds the fewest rows.
int Elimination::cheapest_unknown(const Row*& equation) const {
  for (const Live& live : equations_ == 0 ? std::span<const Live>() : std::span(rows_)) {
    const Row& row = *entries_[live.entry].row;
    if (!row.is_equation) continue;
    equation = &row;
    for (Unknowns set = row.unknowns(); set != 0; set &= set - 1) {
      if (checked_abs(row.coefficients[std::countr_zero(set)]) == 1) return std::countr_zero(set);
    }
  }
  if (equation != nullptr) return std::countr_zero(equation->unknowns());

  constexpr std::int64_t kPenaltyForLoss = 1000;
  std::pair best = {std::numeric_limits<std::int64_t>::max(), -1};
  for_each_unknown(remaining_, [&](int u) {
    const auto [above, below] = sides_[u];
    const auto loss = static_cast<std::int64_t>(std::bit_width(std::min(below.excess, above.excess)));
    const std::int64_t price = (below.count * above.count) - below.count - above.count + (loss * kPenaltyForLoss);
    if (price < best.first) best = {price, u};
  });
  return best.second;
}

/// Returns false at a contradiction.
bool Elimination::eliminate(int unknown, const Row* equation, std::int64_t& steps) {
  const std::size_t first = bounds_.size();
  steps -= static_cast<std::int64_t>(rows_.size() / 4);
  set_aside(unknown);

  // Combines two rows so that the unknown cancels. An inequality may only be scaled by a positive number. `kept` always
  // is, and so is `pivot` when it is an inequality, because the two coefficients then have opposite signs.
  const auto cancel = [&](const Row& kept, const Row& pivot) {
    steps -= 1 + static_cast<std::int64_t>(rows_.size() / 32);
    if (steps < 0) throw TooLarge();
    const std::int64_t a = kept.coefficients[unknown];
    const std::int64_t b = pivot.coefficients[unknown];
    const std::int64_t common = checked_gcd(a, b);
    const std::int64_t kept_scale = checked_abs(b);
    const std::int64_t pivot_scale = checked_mul(a, b > 0 ? -1 : 1);
    Row& row = common == 1 ? pool_.combine(kept, kept_scale, pivot, pivot_scale)
                           : pool_.combine(kept, kept_scale / common, pivot, pivot_scale / common);
    row.is_equation = kept.is_equation;
    row.tighten();
    return insert(row);
  };
  for (std::size_t i = first; i < bounds_.size(); ++i) {
    const Row& row = *bounds_[i];
    if (equation != nullptr) {
      if (&row != equation && !cancel(row, *equation)) return false;
      continue;
    }
    for (std::size_t j = first; j < bounds_.size() && row.coefficients[unknown] > 0; ++j) {
      if (bounds_[j]->coefficients[unknown] < 0 && !cancel(row, *bounds_[j])) return false;
    }
  }
  return true;
}

bool Elimination::is_infeasible(std::span<const Row* const> rows, std::int64_t& steps) {
  Unknowns all = 0;
  for (const Row* row : rows) all |= row->unknowns();
  pool_.clear(static_cast<std::size_t>(std::bit_width(all)));
  entries_.clear();
  chains_.fill(-1);
  rows_.clear();
  remaining_ = 0;
  equations_ = 0;
  bounds_.clear();
  stages_.clear();
  steps -= static_cast<std::int64_t>(rows.size());
  if (steps < 0) throw TooLarge();
  bool is_consistent = std::all_of(rows.begin(), rows.end(), [this](const Row* row) { return insert(*row); });
  while (is_consistent) {
    drop_one_sided();
    if (rows_.empty()) break;
    const Row* equation = nullptr;
    const int unknown = cheapest_unknown(equation);
    is_consistent = eliminate(unknown, equation, steps);
  }
  if (is_consistent) find_point();
  return !is_consistent;
}

Wide Elimination::value_at_point(const Row& row) const {
  Wide value = row.constant;
  for_each_unknown(row.unknowns() & assigned_, [&](int u) {
    if (__builtin_add_overflow(value, point_[u] * row.coefficients[u], &value)) throw TooLarge();
  });
  return value;
}

/// Back-substitution. Each unknown takes the value nearest to 0 that its bounds allow.
void Elimination::find_point() {
  assigned_ = 0;
  gap_ = -1;
  for (std::size_t end = bounds_.size(); !stages_.empty(); stages_.pop_back()) {
    const auto [unknown, first] = stages_.back();
    constexpr Wide kFarthest = Wide{1} << 63;
    Wide lo = -kFarthest;
    Wide hi = kFarthest;
    for (; end > first; --end) {
      const Row& row = *bounds_[end - 1];
      const std::int64_t coefficient = row.coefficients[unknown];
      const Wide rest = value_at_point(row);
      if (coefficient > 0 || row.is_equation) lo = std::max(lo, ceil_div(-rest, coefficient));
      if (coefficient < 0 || row.is_equation) hi = std::min(hi, floor_div(-rest, coefficient));
    }
    if (lo > hi && gap_ < 0) gap_ = unknown;
    point_[unknown] = lo > hi ? std::max(hi, -kFarthest) : std::clamp<Wide>(0, lo, hi);
    assigned_ |= bit_of(unknown);
  }
}

}  // namespace tc::egraph
