#pragma once

#include <deque>
#include <vector>

#include <tc/ir/smt/verify/guesses.h>

namespace tc::smt {

/// Some instances of a store of the first nest, each paired with one instance of a store of the second. The two of a
/// pair do the same to any memory on which the first is defined.
struct Match {
  const Instances::Write* first;
  const Instances::Write* second;
  Likeness likeness;
  /// For the paired instances, these are each other's inverse.
  Guess counters;
  /// Which instances of each store are paired. Null for all.
  Expr in_first = {};
  Expr in_second = {};
  /// These hold for the counters of a pair.
  std::vector<Expr> relation = {};
};

/// Pairs the instances of two nests' stores. No instance is paired twice.
class Matching {
 public:
  Matching(Obligations& shared, const Instances& before, const Instances& after);

  const std::deque<Match>& matches() const { return matches_; }

  /// Whether it is proved that each instance of `write`, in either nest, is paired.
  bool is_complete(const Instances::Write& write);

  /// Adds the facts that hold for any pair of `match`, on the memory that it finds.
  void assume_pair(const Match& match);

 private:
  void pair_up(bool by_index, bool of_same_form);
  std::vector<std::vector<Equation>> equations_near(const Match& match) const;
  bool is_new(Match& match);
  Expr paired_part(const Instances::Place& own, const CounterMap& there, const Instances::Place& other,
                   const CounterMap& back);
  bool has_same_locals(const Match& match) const;
  bool does_the_same(Match& match);
  bool follows(const std::vector<Expr>& facts, Expr goal);

  Obligations& shared_;
  Context& context_;
  const Instances& before_;
  const Instances& after_;
  std::deque<Match> matches_;
  std::unordered_set<const Instances::Write*> complete_;
  std::unordered_map<Expr, bool> answers_;
  int failures_ = 0;
};

}  // namespace tc::smt
