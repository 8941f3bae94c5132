#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <tc/egraph/decide/graph_facts.h>
#include <tc/egraph/graph/id_map.h>

namespace tc::egraph {

inline constexpr std::size_t kLaneCount = 16;

/// A value at each sample point, as the bits of a Value.
using Lanes = std::array<std::int64_t, kLaneCount>;

/// Sets `result` to a node's value at every point. Sums and comparisons take two operands here.
void evaluate_lanes(const Shape& shape, std::span<const Lanes* const> operands, Lanes& result);

/// The values of classes at a few fixed points, drawn to satisfy the facts.
/// They only ever say no to a rewrite, so a value that wrapped or was guessed costs strength and never soundness.
class Samples {
 public:
  Samples(const EGraph& graph, const GraphFacts& graph_facts) : graph_(graph), graph_facts_(graph_facts) {}

  /// Each `variant` has other points.
  void clear(std::uint64_t variant = 0);

  /// Gives up one point for a new one, whose leaves `move_to` then sets.
  void start_new_point() { ++new_points_; }
  void move_to(ClassId leaf_id, Wide value);

  /// Moves one point, which counts only while it satisfies the facts.
  void set(ClassId leaf_id, std::size_t lane, std::int64_t value);

  /// The reference lasts until the next call.
  const Lanes& of(ClassId id);
  void of(const Form& form, Lanes& result);

  /// Whether some point that satisfies the facts has a lane that is not `expected`.
  bool differs(const Lanes& lanes, std::int64_t expected) { return different_lanes(lanes, expected) != 0; }

  /// Those points, as bits.
  std::uint32_t different_lanes(const Lanes& lanes, std::int64_t expected);

  /// The value, if it is the same at all points that satisfy the facts.
  std::optional<std::int64_t> common_value(const Lanes& lanes);

  bool satisfies_facts();

 private:
  void prepare();

  std::uint32_t failing_lanes(Claim claim);
  void repair(const GraphFacts::Entry& fact, std::uint32_t failing);
  bool solve(const Node& test, bool truth, std::size_t lane);
  void redraw(ClassId id, std::size_t lane);
  std::int64_t draw(const Range& range, std::size_t lane);
  std::uint64_t next_random();
  Lanes& leaf(ClassId id);
  Lanes compute(ClassId id);

  const EGraph& graph_;
  const GraphFacts& graph_facts_;
  IdMap<Lanes> leaves_;
  IdMap<Lanes> computed_;
  std::uint64_t random_ = 0;
  std::uint32_t valid_ = 0;
  std::size_t new_points_ = 0;

  bool is_prepared_ = false;
  /// Points are repaired once, when they are first used.
  bool is_repaired_ = false;
};

}  // namespace tc::egraph
