#include <tc/egraph/decide/search.h>

#include <algorithm>

#include <tc/egraph/budget.h>
#include <tc/egraph/decide/products.h>

// A depth-first search over case splits, guided by solutions. It hands the rows that must hold to the elimination, and
// ignores each `or` until the point that comes back violates it. Only then does it try the alternatives in turn. A
// point that falls between two integers is split on likewise, as in branch and bound.
//
// Definitions are added lazily too. An unknown gets its ceiling only if some formula gains by its growing, and its
// floor only if one gains by its shrinking. Leaving constraints out can only add solutions, and the branches of a split
// cover all integer points, so Impossible is always right. With products in the problem, the answer is never Possible.
//
// For example, to prove the claim `min(a, b) >= c` from the facts `a >= c` and `b >= c`, it looks for a solution with
// `m <= c - 1`, where `m` is the minimum. That row gains by a smaller `m`, so the floor `m >= a or m >= b` is added.
// The three rows have a solution, but it violates the `or`. Both branches are infeasible, so the claim holds.
namespace tc::egraph {

Outcome Search::run(FormulaId formula, std::int64_t& steps) {
  rows_.clear();
  choices_.clear();
  has_ceiling_ = has_floor_ = 0;
  steps_ = &steps;
  return solve_with(formula, kMostGapSplits);
}

/// Adds a formula to what must hold, together with the halves of definitions that it needs.
void Search::require(FormulaId id) {
  if (--*steps_ < 0) throw TooLarge();
  const Problem::Formula formula = problem_[id];
  if (formula.row != nullptr) {
    rows_.push_back(formula.row);
  } else if (!formula.is_any) {
    for (const FormulaId part : problem_.parts(formula)) require(part);
  } else if (std::find(choices_.begin(), choices_.end(), id) == choices_.end()) {
    choices_.push_back(id);
  }
  define(formula.rising, formula.falling);
}

void Search::define(Unknowns rising, Unknowns falling) {
  // Which way a factor moves its product depends on signs, so it needs both halves of its definition.
  for_each_unknown((rising | falling) & problem_.products(), [&](int product) {
    for (const int factor : problem_.unknown(product).factors) {
      rising |= bit_of(factor);
      falling |= bit_of(factor);
    }
  });
  rising &= ~has_ceiling_;
  falling &= ~has_floor_;
  has_ceiling_ |= rising;
  has_floor_ |= falling;
  for_each_unknown(rising, [this](int u) { require(problem_.unknown(u).ceiling); });
  for_each_unknown(falling, [this](int u) { require(problem_.unknown(u).floor); });
}

bool Search::holds_at_point(FormulaId id) {
  if (--*steps_ < 0) throw TooLarge();
  const Problem::Formula& formula = problem_[id];
  if (formula.row != nullptr) {
    const Wide value = elimination_.value_at_point(*formula.row);
    return formula.row->is_equation ? value == 0 : value >= 0;
  }
  const auto parts = problem_.parts(formula);
  const auto holds = [this](FormulaId part) { return holds_at_point(part); };
  return formula.is_any ? std::any_of(parts.begin(), parts.end(), holds)
                        : std::all_of(parts.begin(), parts.end(), holds);
}

/// Solves with one more formula, and then takes back all that it added.
Outcome Search::solve_with(FormulaId extra, int gap_splits) {
  const std::size_t row_count = rows_.size();
  const std::size_t choice_count = choices_.size();
  const Unknowns had_ceiling = has_ceiling_;
  const Unknowns had_floor = has_floor_;
  require(extra);
  const Outcome outcome = solve(gap_splits);
  rows_.resize(row_count);
  choices_.resize(choice_count);
  has_ceiling_ = had_ceiling;
  has_floor_ = had_floor;
  return outcome;
}

Outcome Search::solve(int gap_splits) {
  if (elimination_.is_infeasible(rows_, *steps_)) return Outcome::Impossible;
  for (std::size_t i = 0; i < choices_.size(); ++i) {
    if (!holds_at_point(choices_[i])) return split(i, gap_splits);
  }
  if (problem_.products() != 0) {
    if (products_refute()) return Outcome::Impossible;
    // The point knows nothing of products, so an `or` that it satisfies may still be worth a split.
    const auto open =
        std::find_if(choices_.begin(), choices_.end(), [](FormulaId id) { return id != Problem::kAlways; });
    return open == choices_.end() ? Outcome::Unknown : split(open - choices_.begin(), gap_splits);
  }
  if (elimination_.gap() < 0) return Outcome::Possible;
  return gap_splits > 0 ? split_gap(gap_splits - 1) : Outcome::Unknown;
}

Outcome Search::split(std::size_t choice, int gap_splits) {
  const FormulaId id = std::exchange(choices_[choice], Problem::kAlways);
  Outcome outcome = Outcome::Impossible;
  for (std::uint32_t i = 0; i < problem_[id].count && outcome == Outcome::Impossible; ++i) {
    outcome = solve_with(problem_.parts(problem_[id])[i], gap_splits);
  }
  choices_[choice] = id;
  return outcome;
}

/// Tries `u <= k` and then `u >= k + 1`, for the unknown `u` whose bounds fell between those two integers.
Outcome Search::split_gap(int gap_splits) {
  const int unknown = elimination_.gap();
  const Wide below = elimination_.point(unknown);
  Row& at_most = problem_.rows().make(below);
  at_most.add(unknown, -1);
  Row& above = problem_.rows().make(-below - 1);
  above.add(unknown, 1);
  const Outcome outcome = solve_with(problem_.at_least_zero(at_most), gap_splits);
  return outcome == Outcome::Impossible ? solve_with(problem_.at_least_zero(above), gap_splits) : outcome;
}

bool Search::products_refute() {
  const std::size_t row_count = rows_.size();
  const std::size_t mark = problem_.rows().mark();
  add_product_lemmas(problem_, rows_);
  const bool is_refuted = elimination_.is_infeasible(rows_, *steps_);
  rows_.resize(row_count);
  problem_.rows().release(mark);
  return is_refuted;
}

}  // namespace tc::egraph
