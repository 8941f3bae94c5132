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
  /// The rows must be tightened. Takes from `steps`, and throws TooLarge when they run out.
  bool is_infeasible(std::span<const Row* const> rows, std::int64_t& steps);

  /// After a feasible answer: the value of `row` at the point.
  Wide value_at_point(const Row& row) const;

  /// After a feasible answer: an unknown with room for no integer, or -1 if the point satisfies every row.
  /// Its value at the point is the integer just below that room.
  int gap() const { return gap_; }
  Wide point(int unknown) const { return (assigned_ & bit_of(unknown)) != 0 ? point_[unknown] : 0; }

 private:
  struct Stage {
    int unknown;
    std::size_t first_bound;
  };

  /// A row that was inserted. Inequalities are chained by a hash of their unknowns, to find parallel ones.
  struct Entry {
    const Row* row;
    std::int32_t next;
  };

  /// A row that has not been set aside.
  struct Live {
    Unknowns unknowns;
    std::uint32_t entry;
  };

  /// The rows that bound an unknown from one side.
  struct Side {
    std::int64_t count;
    /// By how much their coefficients exceed 1, in all.
    std::uint64_t excess;
  };

  static constexpr int kChainBits = 7;

  void tally(const Row& row, int change);
  bool insert(const Row& row);
  void drop_one_sided();
  void set_aside(int unknown);
  int cheapest_unknown(const Row*& equation) const;
  bool eliminate(int unknown, const Row* equation, std::int64_t& steps);
  void find_point();

  RowPool pool_;
  std::vector<Entry> entries_;
  std::array<std::int32_t, 1 << kChainBits> chains_{};
  std::vector<Live> rows_;
  /// By unknown: from above, and from below. Only those of `remaining_` are set.
  std::array<std::array<Side, 2>, kMostUnknowns> sides_{};
  Unknowns remaining_ = 0;
  int equations_ = 0;
  /// The rows that bounded each unknown when it was eliminated.
  std::vector<const Row*> bounds_;
  std::vector<Stage> stages_;
  std::array<Wide, kMostUnknowns> point_{};
  Unknowns assigned_ = 0;
  int gap_ = -1;
};

}  // namespace tc::egraph
