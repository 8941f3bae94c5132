#pragma once

#include <cstddef>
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
  /// What a call that proves nothing counts as.
  int z3_calls_per_failure;
  unsigned z3_work;

  static constexpr Budget of(Effort effort) {
    if (effort == Effort::Fast) return {1, 0, {30, 2}, {1'000, 60}, 1'000, {500, 10}, 0, 0, 0, 0};
    if (effort == Effort::Default) return {4, 2, {200, 4}, {8'000, 150}, 5'000, {6'000, 60}, 1, 8, 4, 30'000};
    return {24, 5, {4'000, 60}, {1'000'000, 10'000}, 200'000, {2'000'000, 10'000}, 4, 400, 26, 3'000'000};
  }
};

// Caps that do not depend on the effort. Each keeps a step linear in the input, at the price of what lies beyond it.

/// How often a result is simplified again, if it still gains.
inline constexpr int kMostRepeats = 8;
/// At the default effort, a predicate that loads more nodes, and is true at one sample point and false at another, gets
/// no `explore` rules and no new forms for its bits. They cannot decide it, and seldom shorten it.
inline constexpr std::uint32_t kLargestExploredOpenPredicate = 24;
/// At the default effort, a larger graph asks Z3 nothing.
inline constexpr std::uint32_t kLargestGraphForZ3 = 500;
/// A value with an xor in it is compared, bit by bit, with this many earlier ones.
inline constexpr std::size_t kMostComparedXors = 96;
/// A run of statements ends once it has this many indices.
inline constexpr std::size_t kMostExtractedTogether = 24;
/// A name brings its oldest and its newest facts, up to this many, and those bring more by the names that they share.
inline constexpr std::size_t kMostFactsPerName = 24;
inline constexpr std::size_t kMostIndirectFacts = 24;
/// Longer lists nest, and longer sums are flattened only where they end: n operands would make n lists of up to n.
inline constexpr std::uint32_t kLongestFlatList = 24;
/// A fact about a longer sum does not bound its terms, which takes quadratic time.
inline constexpr std::uint32_t kLongestConstrainedSum = 8;
/// A sum of more than twice this many terms is matched in windows of this size.
inline constexpr std::uint32_t kWindow = 16;
/// Long division of polynomials gives up after this many terms.
inline constexpr std::uint32_t kLongestQuotient = 8;
/// Splitting between two integers need not end on unbounded unknowns, so it is tried only this deep.
inline constexpr int kMostGapSplits = 4;
/// How many of the input's own operations a proof against overflow may use. Each doubles the rows to eliminate.
inline constexpr std::size_t kMostKnownFits = 24;
/// With more than this many, those that can hardly bear on the proof are left out.
inline constexpr std::size_t kFewKnownFits = 6;
/// How many partial sums may fail to fit before a sum is given up.
inline constexpr int kMostUnsafeOrders = 6;
/// Extraction knows so many ways to write a class, and so many sums to regroup others around: in all, and for one.
inline constexpr std::size_t kMostChoices = 48;
inline constexpr std::size_t kMostParts = 96;
inline constexpr std::size_t kMostRegroupings = 8;
/// A longer sum is not regrouped, and is written in one order only.
inline constexpr std::uint32_t kLongestSearchedSum = 24;
/// A larger graph gets the cheapest trees, since looking for sharing takes quadratic time at worst.
inline constexpr std::size_t kMostClassesForSwaps = 600;
/// How often extraction selects, while its picks turn out to be unsafe. The last time it falls back on other choices.
inline constexpr int kMostSelections = 5;

}  // namespace tc::egraph
