#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/smt/verify/nest.h>

namespace tc::smt {

using Variables = std::unordered_set<Expr>;

/// The order of two statements' instances: by the counters of the loops that they share, and then by the text.
struct Order {
  struct Level {
    Expr counter;
    bool is_parallel;

    bool operator==(const Level&) const = default;
  };

  /// Gives the value of a counter in one instance.
  using Instance = std::function<Expr(Expr counter)>;

  /// Leaves out the counters that are `equal` in the two.
  Order(const Nest& nest, std::size_t first_site, std::size_t second_site, const Variables& equal = {});

  /// With `Op::Lt`, that `first` may run before `second`. With `Op::Gt`, after.
  Expr allows(Context& context, const Instance& first, Op op, const Instance& second) const;

  bool operator==(const Order&) const = default;

  std::vector<Level> levels;
  bool is_first_earlier;
  bool is_second_earlier;
};

/// Writes the question whether two instances of a nest touch one cell. The variables of the second are primed.
class Conflicts {
 public:
  /// An access, and what holds wherever it is made.
  struct Use {
    Expr cell;
    Expr domain;
  };

  struct Meeting {
    /// Holds if both accesses are made, and to one cell.
    Expr holds;
    /// Counters that are then the same in both instances.
    Variables equal;
  };

  Conflicts(Obligations& shared, const Nest& nest, std::size_t most_questions);

  /// The two must be such that they `may_alias`.
  Meeting meeting_of(const Use& first, const Use& second);

  Expr primed(Expr term) { return primed_(term); }

  /// For an order of the nest's own counters.
  Expr allows(const Order& order, Op op);

  /// Asks each question once, and at most `most_questions`.
  bool is_impossible(Expr question);

 private:
  /// Pairs of terms that are equal if two accesses meet.
  using Coordinates = std::vector<std::pair<Expr, Expr>>;

  struct Division {
    Expr quotient;
    Expr remainder;
  };

  Expr is_made(const Use& use);
  Coordinates coordinates_of(const Use& first, const Use& second);
  void add_digits(const Use& first, Expr left, const Use& second, Expr right, Coordinates& pairs);
  std::vector<Expr> inner_extents_of(Expr cell) const;
  std::span<const Expr> shape_of(Expr cell) const;
  std::optional<Division> divided(const Use& use, Expr offset, const Product& stride);
  Expr offset_of(Expr cell) const;
  Variables equal_where_they_meet(const Coordinates& coordinates) const;

  Obligations& shared_;
  Context& context_;
  const Nest& nest_;
  std::size_t most_questions_;
  std::unordered_map<Expr, Expr> primes_;
  Rebuilder primed_ = substitution(context_, primes_);
  std::unordered_map<Expr, bool> answers_;
};

}  // namespace tc::smt
