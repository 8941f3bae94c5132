#pragma once

#include <functional>

#include <tc/codegen/cuda/narrow/range.h>
#include <tc/ir/support/scoped_map.h>

namespace tc::cuda {

/// What the conditions around a place say of the expressions that they compare.
class Guards {
 public:
  /// Gives the range that an expression has without them.
  using RangeOf = std::function<Range(Expr)>;

  /// While it lives, what is learned belongs to it.
  class Scope;

  void learn(Expr condition, bool truth, const RangeOf& range_of);

  /// A name has changed its meaning.
  void forget_all() { ++epoch_; }

  /// `range`, which is that of `expr`, with what is known here.
  Range refined(Expr expr, const Range& range) const;

 private:
  struct Fact {
    std::size_t epoch = 0;
    Range range;
  };

  /// Says of an expression that it is at least `smaller + gap`.
  struct Lead {
    std::size_t epoch = 0;
    Expr smaller;
    int gap = 0;
  };

  void learn_parts(Expr condition, bool truth, const RangeOf& range_of, int& budget);
  void learn_order(Expr smaller, Expr larger, int gap, const RangeOf& range_of, int& budget);
  void note(Expr expr, const Range& range);

  std::size_t epoch_ = 0;
  ScopedMap<Expr, Fact> facts_;
  ScopedMap<Expr, std::vector<Lead>> leads_;
};

class Guards::Scope {
 public:
  explicit Scope(Guards& guards) : facts_(guards.facts_), leads_(guards.leads_) {}

 private:
  ScopedMap<Expr, Fact>::Scope facts_;
  ScopedMap<Expr, std::vector<Lead>>::Scope leads_;
};

}  // namespace tc::cuda
