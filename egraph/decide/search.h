#pragma once

#include <cstdint>
#include <vector>

#include <tc/egraph/decide/elimination.h>
#include <tc/egraph/decide/problem.h>

namespace tc::egraph {

enum class Outcome : std::uint8_t { Impossible, Possible, Unknown };

/// Looks for integers that satisfy a formula. It solves the rows that must hold, and splits only on an `or` that the
/// solution fails.
class Search {
 public:
  explicit Search(Problem& problem) : problem_(problem) {}

  /// Takes from `steps`, and throws TooLarge when they run out.
  Outcome run(FormulaId formula, std::int64_t& steps);

  /// After Outcome::Possible: an unknown's value in the solution.
  Wide solution(int unknown) const { return elimination_.point(unknown); }

 private:
  void require(FormulaId id);
  void define(Unknowns rising, Unknowns falling);
  bool holds_at_point(FormulaId id);
  Outcome solve(int gap_splits);
  Outcome solve_with(FormulaId extra, int gap_splits);
  Outcome split(std::size_t choice, int gap_splits);
  Outcome split_gap(int gap_splits);
  bool products_refute();

  Problem& problem_;
  Elimination elimination_;
  std::vector<const Row*> rows_;
  /// The `or`s that must hold. One that has been split on is kAlways.
  std::vector<FormulaId> choices_;
  Unknowns has_ceiling_ = 0;
  Unknowns has_floor_ = 0;
  std::int64_t* steps_ = nullptr;
};

}  // namespace tc::egraph
