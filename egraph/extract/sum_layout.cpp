#include <tc/egraph/extract/sum_layout.h>

#include <algorithm>
#include <tuple>

// A sum in the graph has no order and no brackets, and this gives it both. Terms whose coefficients have the same
// magnitude, other than 1, form a group that needs only one multiplication. The groups are ordered by the innermost
// loop that changes them, so that a prefix of the sum can be hoisted, and then by age, which follows the order of the
// input.
//
// Each term is in exactly one group. Pricing a sum and writing it start from the same layout, so the price follows the
// writer's first attempt.
//
// For example, `4 * a + c - 4 * b + 1` has the groups `(a - b) * 4` and `c`. It is written `(a - b) * 4 + c + 1`, with
// one multiplication and three additions or subtractions. In a comparison the subtracted groups change sides, which can
// save an operation: `b - a - 1 >= 0` is written `a < b`, and costs only the comparison.
namespace tc::egraph {

SumLayout::SumLayout(const EGraph& graph, const Form& sum, bool shares_multiplications)
    : terms_(sum.begin(), sum.end()), constant_(sum.constant) {
  // Equal magnitudes become neighbours, with the added terms first, so that a group starts with one if it has any.
  const auto key = [](const Term& term) {
    return std::tuple(magnitude(term.coefficient), term.coefficient < 0, term.id);
  };
  std::sort(terms_.begin(), terms_.end(), [&](const Term& a, const Term& b) { return key(a) < key(b); });
  for (std::uint32_t i = 0; i < terms_.size(); ++i) {
    const Term& term = terms_[i];
    const Wide size = magnitude(term.coefficient);
    if (!shares_multiplications || size == 1 || groups_.empty() || magnitude(groups_.back().scale) != size) {
      groups_.push_back({term.coefficient, i, 0, term.id, 0});
    }
    Group& group = groups_.back();
    ++group.count;
    group.oldest = std::min(group.oldest, term.id);
    group.level = std::max(group.level, graph[term.id].level);
  }
  std::sort(groups_.begin(), groups_.end(),
            [](const Group& a, const Group& b) { return std::tie(a.level, a.oldest) < std::tie(b.level, b.oldest); });
}

std::int64_t SumLayout::cost_of_groups(const CostModel& model) const {
  const int add = model.operation(Op::Add, kInt);
  std::int64_t total = 0;
  for (const Group& group : groups_) {
    const std::int64_t joins = group.count - (&group == groups_.data() ? 1 : 0);
    const int multiply = magnitude(group.scale) == 1 ? 0 : model.operation(Op::Mul, kInt);
    total += ((joins * add) + multiply) * model.weight(group.level);
  }
  return total;
}

std::int64_t SumLayout::cost_as_value(const CostModel& model) const {
  const bool needs_negation =
      std::all_of(groups_.begin(), groups_.end(), [](const Group& group) { return group.scale == -1; });
  const int last = constant_ != 0 || needs_negation ? model.operation(Op::Add, kInt) : 0;
  return cost_of_groups(model) + (last * model.weight(level()));
}

std::int64_t SumLayout::cost_as_test(const CostModel& model, Op op) const {
  const auto is_added = [](const Group& group) { return group.scale > 0; };
  const bool has_two_sides =
      std::any_of(groups_.begin(), groups_.end(), is_added) && !std::all_of(groups_.begin(), groups_.end(), is_added);
  // A constant of -1 disappears into a strict comparison.
  const bool needs_no_constant = constant_ == 0 || (op == Op::Ge && constant_ == -1);
  const int saved = has_two_sides && needs_no_constant ? model.operation(Op::Add, kInt) : 0;
  return cost_of_groups(model) + ((model.operation(op, kInt) - saved) * model.weight(level()));
}

}  // namespace tc::egraph
