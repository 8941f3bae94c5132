#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include <tc/ir/analysis/symbolic_bound.h>

// The range analysis for everything outside the e-graph: interval arithmetic whose ends are polynomials in a kernel's
// parameters. An interval holds wherever its expression is defined and the facts so far are true.
//
//   i in [0, S0 * S1 - 1]
//   i / S1 in [0, S0 - 1]
//   i / S1 * S1 + j in [0, S0 * S1 - 1], given the fact j < S1 and j >= 0
namespace tc {

/// Both ends are included.
struct Interval {
  Bound low;
  Bound high;
};

/// For expressions in which each variable has one meaning.
class Intervals {
 public:
  /// Whether a range that depends on the parameters is certain to lie in int32.
  using Fits = std::function<bool(const Interval&)>;

  /// Without `fits` it takes for granted that no integer of 32 bits or more wraps. That suits the sizing of buffers and
  /// launches, and must never justify a rewrite.
  explicit Intervals(Context& context, Fits fits = {}) : context_(context), algebra_(context), fits_(std::move(fits)) {}

  bool sees_wrapping() const { return static_cast<bool>(fits_); }
  BoundAlgebra& algebra() { return algebra_; }

  Interval of(Expr expr);
  /// That of `expr` once it is converted to the integer `type`.
  Interval as(Type type, Expr expr);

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
  bool lies_in(const Interval& outer, const Interval& inner) const;
  Interval wrapped(Type type, const Interval& exact) const;
  Interval intersect(const Interval& a, const Interval& b);

  Context& context_;
  BoundAlgebra algebra_;
  Fits fits_;
  std::unordered_map<Expr, std::vector<Interval>> facts_;
  std::vector<Expr> narrowed_;
  std::unordered_map<Expr, Interval> memo_;
  int open_selects_ = 0;
};

}  // namespace tc
