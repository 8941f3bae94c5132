#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <tc/ir/smt/verify/instances.h>

// Guesses, from the text of two stores, which instance of one is which of the other. Nothing here is trusted.
namespace tc::smt {

/// A local of the first nest, and the one of the second that plays its part. Each is given by any of its cells.
struct LocalPair {
  Expr first;
  Expr second;
};

/// `term` of the second nest, reading the locals of the first.
Expr with_first_locals(Context& context, Expr term, const std::vector<LocalPair>& locals);

/// What two stores have in common. The equations' own terms are those of the first.
struct Likeness {
  /// One for each local that the second store uses.
  std::vector<LocalPair> locals;
  std::vector<Equation> of_cell;
  std::vector<Equation> of_loads;
  /// Of the integers that are no indices.
  std::vector<Equation> of_values;
  /// The two differ in nothing but those terms.
  bool has_same_form = true;
};

/// Empty if the two store to different buffers.
std::optional<Likeness> likeness_of(Context& context, const Instances& before, const Instances::Write& first,
                                    const Instances& after, const Instances::Write& second);

/// The counters of each store, as terms over those of the other.
struct Guess {
  CounterMap first;
  CounterMap second;

  bool operator==(const Guess&) const = default;
};

/// From the indices of the two stores alone. The likeliest comes first.
std::vector<Guess> guesses_by_index(Context& context, const std::vector<Counter>& first,
                                    const std::vector<Counter>& second, const Likeness& likeness);

/// For a store whose indices leave counters open, such as `sum[0] = 0`. It borrows the equations of `neighbours`, which
/// have been matched, and takes the loops that are still open to keep their order.
std::vector<Guess> guesses_by_place(Context& context, const std::vector<Counter>& first,
                                    const std::vector<Counter>& second, const Likeness& likeness,
                                    const std::vector<std::vector<Equation>>& neighbours);

}  // namespace tc::smt
