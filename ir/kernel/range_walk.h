#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>

#include <tc/ir/analysis/intervals.h>
#include <tc/ir/analysis/name_walk.h>
#include <tc/ir/kernel/kernel.h>

namespace tc {

/// Walks a kernel's body, knowing at each place what ranges the loops and guards around it give to its integers.
/// The ends of those ranges speak only of the scalar parameters. Each variable means its closed form, which is over
/// free variables and fresh ones that nothing shadows, so a fact outlives a name that is hidden.
class RangeWalk : NameWalk<Expr> {
 public:
  struct Visitor {
    /// Called in the scope where the statement stands.
    std::function<void(const Stmt&)> statement = [](const Stmt&) {};
    /// Called on entry to an `if`'s first branch, with its condition known.
    std::function<void(const If&)> guarded = [](const If&) {};
    /// Called for each variable and load in a statement, with the conditions of the lazy operations above it known.
    std::function<void(Expr, const Stmt&)> use = [](Expr, const Stmt&) {};
  };

  /// For sizing buffers and launches. Each integer parameter stands for itself.
  RangeWalk(Context& context, const Kernel& kernel);
  /// For rewriting; see Intervals. A parameter has the range of its type until it is added.
  RangeWalk(Context& context, const Kernel& kernel, Intervals::Fits fits)
      : context_(context), kernel_(kernel), intervals_(context, std::move(fits)) {}

  /// Lets the ends of ranges speak of `var`, which is never below `least`.
  Bound add_parameter(Expr var, std::optional<std::int64_t> least);

  void run(Visitor visitor);

  BoundAlgebra& algebra() { return intervals_.algebra(); }
  Interval range(Expr expr) { return intervals_.of(close(expr)); }
  /// Runs `work` with `condition` known to have the value `truth`.
  void under_guard(Expr condition, bool truth, const std::function<void()>& work);

  /// `expr` over the scalar parameters alone, or null if it depends on more.
  Expr over_parameters(Expr expr);
  /// Whether a variable or load refers to no declaration inside the body.
  bool is_free(Expr e) const { return e.op() == Op::Load ? local_of(e) == nullptr : variable(e.text()) == nullptr; }
  /// The declaration inside the body that `load` refers to, or null.
  const Allocate* local_of(Expr load) const { return local(load.text()); }

  /// For an expression over the scalar parameters, whatever shadows them here.
  Interval range_over_parameters(Expr expr) { return intervals_.of(expr); }
  /// For each bound loop around this place, its axis and the indices that get here.
  std::vector<std::pair<std::size_t, Interval>> thread_ranges();

 private:
  Expr close(Expr expr);
  Expr fresh(Type type, const Interval& interval);
  Expr definition(Expr var, Expr value);
  Interval values_of(const For& loop);
  Interval values_of(const PolyFor& loop);
  void visit_uses(Expr expr, const Stmt& stmt, std::unordered_set<Expr>& seen);

  Expr meaning_of(Expr& var, Expr value, Stmt& stmt) override;
  void visit(Stmt& stmt) override;
  void use(Expr& e, Stmt& stmt) override;
  void enter(Block& block, Stmt& stmt) override;

  Context& context_;
  const Kernel& kernel_;
  Intervals intervals_;
  Visitor visitor_;
  std::unordered_map<Expr, Expr> closed_;
  /// The closed forms that mention a fresh variable.
  std::unordered_set<Expr> varying_;
  /// The axis and the closed variable of each bound loop around this place.
  std::vector<std::pair<std::size_t, Expr>> bound_loops_;
  int fresh_count_ = 0;
  int open_guards_ = 0;
};

}  // namespace tc
