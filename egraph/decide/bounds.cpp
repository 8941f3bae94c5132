#include <tc/egraph/budget.h>
#include <tc/egraph/decide/bounds.h>

#include <algorithm>

namespace tc::egraph {

/// Only facts that are linked to a question by shared variables can bear on it.
std::uint64_t Bounds::linked_to(std::uint64_t support) const {
  for (std::uint64_t before = 0; before != support;) {
    before = support;
    for (const GraphFacts::Entry& fact : graph_facts_.all()) {
      if ((fact.support & support) != 0) support |= fact.support;
    }
  }
  return support;
}

template <class Encode>
Outcome Bounds::ask(std::uint64_t support, bool with_wide_bounds, std::int64_t& steps, Encode encode) {
  problem_.clear();
  encoder_.clear(with_wide_bounds);
  parts_.clear();
  try {
    encode();
    for (const GraphFacts::Entry& fact : graph_facts_.all()) {
      if (!fact.is_in_range && (fact.support & support) != 0) parts_.push_back(encoder_.fact(fact.claim));
    }
    steps -= static_cast<std::int64_t>(problem_.rows().mark());
    return search_.run(problem_.all(parts_), steps);
  } catch (const TooLarge&) {
    constexpr std::int64_t kStepsToUnwind = 500;
    steps -= kStepsToUnwind + static_cast<std::int64_t>(problem_.rows().mark());
    return Outcome::Unknown;
  }
}

Outcome Bounds::check(Claim claim, std::int64_t& steps) {
  const std::uint64_t support = claim.id == kTrue ? ~std::uint64_t{0} : linked_to(graph_[claim.id].support);
  // The limits of the types bear only on a claim that comes near them.
  const Node& node = graph_.head(claim.id);
  const bool is_wide =
      node.shape.is_integer_test() && magnitude(graph_.head(node.operands[0].id).operands.constant) >= kWideBound;
  return ask(support, is_wide, steps, [&] { parts_.push_back(encoder_.goal(claim)); });
}

Outcome Bounds::check_without_relations(Claim claim, std::int64_t& steps) {
  return ask(0, false, steps, [&] { parts_.push_back(encoder_.goal(claim)); });
}

Outcome Bounds::check_overflow(const Fit& goal, std::span<const Fit> known, std::int64_t& steps) {
  const std::uint64_t support = graph_[goal.value].support;
  const std::uint64_t linked = linked_to(support | graph_[goal.where].support);
  return ask(linked, true, steps, [&] {
    const Range limits = Range::of_type(goal.type);
    const Range& range = graph_[goal.value].range;
    parts_.push_back(encoder_.goal({goal.where, true}));
    parts_.push_back(
        problem_.any({range.lo < limits.lo ? encoder_.at_most(goal.value, limits.lo - 1) : Problem::kNever,
                      range.hi > limits.hi ? encoder_.at_least(goal.value, limits.hi + 1) : Problem::kNever}));
    for (const Fit& fit : known) {
      const Range fitting = Range::of_type(fit.type);
      if ((graph_[fit.value].support & support) == 0 || graph_[fit.value].range.within(fitting)) continue;
      // A sum with a variable of its own, free to make up for any value, says little of the goal.
      const auto is_free = [&](const Term& term) {
        return (graph_[term.id].support & linked) == 0 && magnitude(graph_[term.id].range.hi) >= kWideBound &&
               magnitude(graph_[term.id].range.lo) >= kWideBound;
      };
      if (known.size() > kFewKnownFits && std::ranges::any_of(graph_.form(fit.value), is_free)) continue;
      const FormulaId fits =
          problem_.all({encoder_.at_least(fit.value, fitting.lo), encoder_.at_most(fit.value, fitting.hi)});
      parts_.push_back(problem_.any({fits, encoder_.goal({fit.where, false})}));
      if (parts_.size() > kMostKnownFits) break;
    }
  });
}

}  // namespace tc::egraph
