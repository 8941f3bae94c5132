#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <tc/egraph/decide/row.h>

namespace tc::egraph {

/// Decides a conjunction of rows by Fourier-Motzkin elimination, rounding each derived row to the integers.
/// "No solution" is always right. The other answer comes with a point, which may fall between integers.
class Elimination {
 public:
  explicit Elimination(RowPool& pool) : pool_(pool) {}

  /// The rows must be tightened. Takes from `steps`, and throws TooLarge when they run out.
  bool is_infeasible(std::span<const Row* const> rows, std::int64_t& steps);

  /// After a feasible answer: the value of `row` at the point.
  Wide value_at_point(const Row& row) const;

  /// After a feasible answer: an unknown with room for no integer, or -1 if the point satisfies every row.
  /// Its value at the point is the integer just below that room.
  int gap() const { return gap_; }
  Wide point(int unknown) const { return point_[unknown]; }

 private:
  struct Stage {
    int unknown;
    std::size_t first_bound;
  };

  bool insert(const Row& row);
  int cheapest_unknown(const Row*& equation) const;
  bool eliminate(int unknown, const Row* equation, std::int64_t& steps);
  void find_point();

  RowPool& pool_;
  std::vector<const Row*> rows_;
  /// The rows that bounded each unknown when it was eliminated.
  std::vector<const Row*> bounds_;
  std::vector<Stage> stages_;
  std::array<Wide, kMostUnknowns> point_{};
  Unknowns assigned_ = 0;
  int gap_ = -1;
};

}  // namespace tc::egraph
