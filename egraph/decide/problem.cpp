#include <tc/egraph/decide/problem.h>

#include <algorithm>

namespace tc::egraph {

void Problem::clear() {
  rows_.release(0);
  formulas_.assign({{nullptr, false, 0, 0, 0, 0}, {nullptr, true, 0, 0, 0, 0}});
  parts_.clear();
  unknowns_.clear();
  products_ = 0;
}

FormulaId Problem::at_least_zero(Row& row) {
  row.tighten();
  if (row.unknowns() == 0) return row.is_false() ? kNever : kAlways;
  const Unknowns both_ways = row.is_equation ? row.unknowns() : 0;
  formulas_.push_back({&row, false, 0, 0, row.positive | both_ways, row.negative | both_ways});
  return static_cast<FormulaId>(formulas_.size() - 1);
}

FormulaId Problem::is_zero(Row& row) {
  row.is_equation = true;
  return at_least_zero(row);
}

FormulaId Problem::list(std::span<const FormulaId> parts, bool is_any) {
  const FormulaId decisive = is_any ? kAlways : kNever;
  const FormulaId neutral = is_any ? kNever : kAlways;
  if (std::find(parts.begin(), parts.end(), decisive) != parts.end()) return decisive;
  Formula formula{nullptr, is_any, static_cast<std::uint32_t>(parts_.size()), 0, 0, 0};
  for (const FormulaId part : parts) {
    if (part == neutral) continue;
    parts_.push_back(part);
    ++formula.count;
    formula.rising |= formulas_[part].rising;
    formula.falling |= formulas_[part].falling;
  }
  if (formula.count <= 1) return formula.count == 0 ? neutral : parts_.back();
  formulas_.push_back(formula);
  return static_cast<FormulaId>(formulas_.size() - 1);
}

int Problem::add_unknown() {
  if (unknowns_.size() == kMostUnknowns) throw TooLarge();
  const auto index = static_cast<std::uint8_t>(unknowns_.size());
  unknowns_.emplace_back().factors.push_back(index);
  return index;
}

int Problem::find_product(const Factors& factors) const {
  if (factors.size() == 1) return factors[0];
  for (Unknowns set = products_; set != 0; set &= set - 1) {
    if (unknowns_[std::countr_zero(set)].factors == factors) return std::countr_zero(set);
  }
  return -1;
}

Problem::Factors Problem::merged_factors(const Factors& a, const Factors& b) const {
  Factors factors;
  if (a.size() + b.size() > factors.capacity()) return factors;
  std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(factors));
  return factors;
}

int Problem::product(int a, int b) {
  const Factors factors = merged_factors(unknowns_[a].factors, unknowns_[b].factors);
  if (factors.empty()) throw TooLarge();
  if (const int known = find_product(factors); known >= 0) return known;
  const int index = add_unknown();
  unknowns_[index].factors = factors;
  products_ |= bit_of(index);
  return index;
}

}  // namespace tc::egraph
