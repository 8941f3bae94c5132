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

/// Returns false at a contradiction. Of parallel inequalities only the tightest stays; opposite ones that meet become
/// an equation.
bool Elimination::insert(const Row& row) {
  const Unknowns unknowns = row.unknowns();
  if (unknowns == 0) return !row.is_false();
  const Entry entry = row.is_equation ? Entry{unknowns, unknowns, &row} : Entry{row.positive, row.negative, &row};
  for (Entry& other : row.is_equation ? std::span<Entry>() : std::span(rows_)) {
    if ((other.rising | other.falling) != unknowns) continue;
    if (other.rising == entry.rising && other.falling == entry.falling && has_coefficients(row, *other.row, 1)) {
      if (row.constant >= other.row->constant) return true;
      other = rows_.back();
      rows_.pop_back();
      return insert(row);
    }
    const bool is_opposite = other.rising == entry.falling && other.falling == entry.rising;
    if (is_opposite && row.constant + other.row->constant <= 0 && has_coefficients(row, *other.row, -1)) {
      if (row.constant + other.row->constant < 0) return false;
      Row& equation = pool_.scaled(row, 1);
      equation.is_equation = true;
      other = {unknowns, unknowns, &equation};
      return true;
    }
  }
  rows_.push_back(entry);
  return true;
}

/// An unknown that is bounded on one side only can always satisfy its rows, which therefore go.
void Elimination::drop_one_sided() {
  while (true) {
    Unknowns rising = 0;
    Unknowns falling = 0;
    for (const Entry& entry : rows_) {
      rising |= entry.rising;
      falling |= entry.falling;
    }
    if (rising == falling) return;
    for_each_unknown(rising ^ falling, [this](int unknown) { set_aside(unknown); });
  }
}

/// Moves the rows that have the unknown to `bounds_`, where find_point will need them.
void Elimination::set_aside(int unknown) {
  stages_.push_back({unknown, bounds_.size()});
  std::size_t kept = 0;
  for (const Entry entry : rows_) {
    if (((entry.rising | entry.falling) & bit_of(unknown)) != 0) {
      bounds_.push_back(entry.row);
    } else {
      rows_[kept++] = entry;
    }
  }
  rows_.resize(kept);
}

/// Prefers what loses no integer information: an equation with a unit coefficient, then an unknown whose bounds on one
/// side all have unit coefficients. Among those, the one that adds the fewest rows.
int Elimination::cheapest_unknown(const Row*& equation) const {
  struct Side {
    int count;
    /// The bitwise or of each magnitude minus 1, which is 0 if all coefficients on this side are units.
    std::uint64_t sizes;
  };
  std::array<std::array<Side, 2>, kMostUnknowns> sides;
  Unknowns all = 0;
  for (const Entry& entry : rows_) {
    const Row& row = *entry.row;
    for_each_unknown(row.unknowns() & ~all, [&](int u) { sides[u] = {}; });
    all |= row.unknowns();
    if (row.is_equation) equation = &row;
    for (Unknowns set = row.unknowns(); set != 0; set &= set - 1) {
      const int u = std::countr_zero(set);
      const std::int64_t size = checked_abs(row.coefficients[u]);
      if (row.is_equation && size == 1) return u;
      Side& side = sides[u][(row.positive >> u) & 1];
      ++side.count;
      side.sizes |= static_cast<std::uint64_t>(size - 1);
    }
  }
  if (equation != nullptr) return std::countr_zero(equation->unknowns());

  constexpr int kPenaltyForLoss = 1000;
  std::pair best = {std::numeric_limits<int>::max(), -1};
  for_each_unknown(all, [&](int u) {
    const auto [below, above] = sides[u];
    const auto loss = static_cast<int>(std::bit_width(std::min(below.sizes, above.sizes)));
    best = std::min(best, {(below.count * above.count) - below.count - above.count + (loss * kPenaltyForLoss), u});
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
  const std::size_t mark = pool_.mark();
  rows_.clear();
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
  pool_.release(mark);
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
