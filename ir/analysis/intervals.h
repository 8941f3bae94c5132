#pragma once

#include <unordered_map>
#include <vector>

#include <tc/ir/analysis/symbolic_bound.h>

namespace tc {

/// Both ends are included.
struct Interval {
  Bound low;
  Bound high;
};

/// Symbolic interval arithmetic on expressions in which each variable has one meaning. It takes for granted that no
/// integer of 32 bits or more overflows: it sizes buffers and launches, and must never justify a rewrite.
class Intervals {
 public:
  explicit Intervals(Context& context) : algebra_(context) {}

  BoundAlgebra& algebra() { return algebra_; }

  Interval of(Expr expr);

  /// From now on `expr` also lies in `interval`.
  void narrow(Expr expr, const Interval& interval);
  /// From now on `condition` has the value `truth`.
  void assume(Expr condition, bool truth);

  /// Runs `work`, and then forgets the facts that it added.
  template <class Work>
  void in_scope(const Work& work) {
    const std::size_t outer = narrowed_.size();
    const std::size_t outer_signs = algebra_.fact_count();
    work();
    forget_after(outer, outer_signs);
  }

 private:
  void forget_after(std::size_t count, std::size_t signs);
  void assume_comparison(Expr condition, bool truth);
  void assume_order(Expr smaller, Expr larger, int gap);

  Interval from_operands(Expr expr);
  Interval of_binary(Op op, const Interval& a, const Interval& b);
  Interval of_truncated(Expr real);
  Interval of_select(Expr select);
  Interval product(const Interval& a, const Interval& b);
  Interval quotient(Op op, const Interval& a, const Interval& b);
  Interval remainder(Op op, const Interval& a, const Interval& b);
  Interval wrapped(Type type, const Interval& exact) const;
  Interval intersect(const Interval& a, const Interval& b);

  BoundAlgebra algebra_;
  std::unordered_map<Expr, std::vector<Interval>> facts_;
  std::vector<Expr> narrowed_;
  std::unordered_map<Expr, Interval> memo_;
  int open_selects_ = 0;
};

}  // namespace tc
