#include <tc/egraph/decide/elimination.h>

#include <algorithm>

namespace tc::egraph {
namespace {

bool has_coefficients(const Row& row, const Row& other, std::int64_t sign) {
  for (Unknowns set = row.unknowns(); set != 0; set &= set - 1) {
    const int u = std::countr_zero(set);
    if (Wide{row.coefficients[u]} != Wide{other.coefficients[u]} * sign) return false;
  }
  return true;
}

bool is_unit(std::int64_t coefficient) { return coefficient == 1 || coefficient == -1; }

}  // namespace

/// Returns false at a contradiction. Of parallel inequalities only the tightest stays; opposite ones that meet become
/// an equation.
bool Elimination::insert(const Row& row) {
  if (row.unknowns() == 0) return !row.is_false();
  for (const Row*& other : rows_) {
    if (other->unknowns() != row.unknowns() || other->is_equation || row.is_equation) continue;
    if (other->positive == row.positive && has_coefficients(row, *other, 1)) {
      if (row.constant >= other->constant) return true;
      other = rows_.back();
      rows_.pop_back();
      return insert(row);
    }
    if (other->positive == row.negative && row.constant + other->constant <= 0 && has_coefficients(row, *other, -1)) {
      if (row.constant + other->constant < 0) return false;
      Row& equation = pool_.scaled(row, 1);
      equation.is_equation = true;
      other = &equation;
      return true;
    }
  }
  rows_.push_back(&row);
  return true;
}

/// Prefers what loses no integer information: an equation with a unit coefficient, then an unknown whose bounds on one
/// side all have unit coefficients. Among those, the one that adds the fewest rows.
int Elimination::cheapest_unknown(const Row*& equation) const {
  Unknowns positive = 0;
  Unknowns negative = 0;
  for (const Row* row : rows_) {
    positive |= row->is_equation ? row->unknowns() : row->positive;
    negative |= row->is_equation ? row->unknowns() : row->negative;
    if (!row->is_equation) continue;
    equation = row;
    for (Unknowns set = row->unknowns(); set != 0; set &= set - 1) {
      if (is_unit(row->coefficients[std::countr_zero(set)])) return std::countr_zero(set);
    }
  }
  if ((positive ^ negative) != 0) {
    equation = nullptr;
    return std::countr_zero(positive ^ negative);
  }
  if (equation != nullptr) return std::countr_zero(equation->unknowns());

  constexpr int kPenaltyForLoss = 1000;
  int best = -1;
  int best_growth = 0;
  for_each_unknown(positive, [&](int u) {
    std::array<int, 2> counts{};
    std::array<std::int64_t, 2> largest{};
    for (const Row* row : rows_) {
      const std::int64_t coefficient = (*row)[u];
      if (coefficient == 0) continue;
      const std::size_t side = coefficient > 0 ? 1 : 0;
      ++counts[side];
      largest[side] = std::max(largest[side], checked_abs(coefficient));
    }
    const auto loss =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::min(largest[0], largest[1]) - 1)));
    const int growth = (counts[0] * counts[1]) - counts[0] - counts[1] + (loss * kPenaltyForLoss);
    if (best < 0 || growth < best_growth) {
      best = u;
      best_growth = growth;
    }
  });
  return best;
}

/// Returns false at a contradiction.
bool Elimination::eliminate(int unknown, const Row* equation, std::int64_t& steps) {
  const std::size_t first = bounds_.size();
  stages_.push_back({unknown, first});
  std::erase_if(rows_, [&](const Row* row) {
    if ((row->unknowns() & bit_of(unknown)) == 0) return false;
    bounds_.push_back(row);
    return true;
  });

  // `kept` is scaled by a positive number, so it may be an inequality. So may `pivot` if the signs are opposite.
  const auto cancel = [&](const Row& kept, const Row& pivot) {
    if (--steps < 0) throw TooLarge();
    const std::int64_t a = kept.coefficients[unknown];
    const std::int64_t b = pivot.coefficients[unknown];
    const std::int64_t common = checked_gcd(a, b);
    Row& row = pool_.combine(kept, checked_abs(b) / common, pivot, checked_mul(a, b > 0 ? -1 : 1) / common);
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
  while (is_consistent && !rows_.empty()) {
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
