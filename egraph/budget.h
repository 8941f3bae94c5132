#pragma once

#include <cstdint>

#include <tc/egraph/options.h>

namespace tc::egraph {

/// Limits on the work for one graph. They count steps and never time, so that every run gives the same output.
/// Those with a rate grow with the number of nodes that the input loads, which keeps the total linear in the input.
struct Budget {
  struct Allowance {
    std::int64_t base;
    std::int64_t per_node;

    std::int64_t for_input(std::int64_t nodes) const { return base + (per_node * nodes); }
  };

  int rounds;
  /// How many `explore` rules may build on each other.
  int explorations;
  Allowance nodes;
  Allowance match_steps;
  /// Row operations of the bounds procedure: for one question, and for all of them.
  std::int64_t steps_per_question;
  Allowance bounds_steps;
  /// Passes of extraction over the classes, looking for sharing. With none, sums are not regrouped either.
  int sharing_passes;
  /// For one function, or one expression by itself.
  int z3_calls;
  unsigned z3_work;

  static constexpr Budget of(Effort effort) {
    if (effort == Effort::Fast) return {1, 0, {30, 2}, {1'000, 60}, 1'000, {500, 10}, 0, 0, 0};
    if (effort == Effort::Default) return {6, 2, {200, 4}, {15'000, 300}, 5'000, {6'000, 60}, 2, 8, 30'000};
    return {24, 5, {4'000, 60}, {1'000'000, 10'000}, 200'000, {2'000'000, 10'000}, 4, 400, 3'000'000};
  }
};

}  // namespace tc::egraph
