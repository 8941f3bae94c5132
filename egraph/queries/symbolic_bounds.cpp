#include <tc/egraph/queries/symbolic_bounds.h>

#include <algorithm>
#include <array>

#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/expr_operators.h>
#include <tc/ir/transform/rewrite.h>

// Variables are eliminated one at a time, the innermost first. Each step is interval arithmetic in that variable alone,
// and its result is simplified, so what two variables have in common cancels. A variable with several limits gives a
// bound for each, and the best is their minimum:
//
//   i * 128 + j                  0 <= i < m, 0 <= j < min(128, n - i * 128)
//   i * 128 + 127    n - 1       without j
//   m * 128 - 1      n - 1       without i
//
// Every step holds at each point by itself, so the order and the choice of limits can cost only precision.
namespace tc::egraph {
namespace {

constexpr int kMostSteps = 64;
constexpr std::size_t kMostLimits = 4;
constexpr std::size_t kLargestBound = 400;

bool is_known(Expr e) { return static_cast<bool>(e); }
bool is_large(Expr e) { return printed_size(e, kLargestBound) == kLargestBound; }
bool contains(Expr e, Expr part) { return std::ranges::count(parts_of(e), part) > 0; }

/// Null if either is.
Expr both(Op op, Expr a, Expr b) { return is_known(a) && is_known(b) ? binary(op, a, b) : Expr(); }

bool may_be_undefined(Expr e) {
  return e.has_load() || e.has_pure_call() || std::ranges::any_of(parts_of(e), [](Expr part) {
           return (is_dividing(part) || is_shifting(part)) && constant_in(part[1]).value_or(0) < 1;
         });
}

/// The minimum or maximum, which is one of the two if that can be proved. Null if either is.
Expr extreme(const Reasoner& reasoner, Op op, Expr a, Expr b) {
  if (!is_known(a) || !is_known(b)) return {};
  const Op wins = op == Op::Min ? Op::Le : Op::Ge;
  if (a == b || reasoner.proves(binary(wins, a, b))) return a;
  return reasoner.proves(binary(wins, b, a)) ? b : binary(op, a, b);
}

/// The same for two bounds of one value, where either will do.
Expr tighter(const Reasoner& reasoner, Op op, Expr a, Expr b) {
  if (is_known(a) && is_known(b)) return extreme(reasoner, op, a, b);
  return is_known(a) ? a : b;
}

/// An end that says no more than the type does is left out.
SymbolicBounds numeric_bounds(const Reasoner& reasoner, Expr e) {
  const Range range = reasoner.range(e);
  const Range all = Range::of_type(without_widening(e).type() == Type::Int32 ? Type::Int32 : Type::Int64);
  if (range.is_empty()) return {};
  const auto end = [&](Wide value) {
    return value > all.lo + 1 && value < all.hi - 1 ? reasoner.number(e.type(), value) : Expr();
  };
  return {end(range.lo), end(range.hi)};
}

/// Interval arithmetic in one variable. All else stands for itself.
class Step {
 public:
  Step(const Reasoner& reasoner, Expr leaf, SymbolicBounds limits)
      : reasoner_(reasoner), moves_([leaf](Expr other) { return other == leaf; }), ends_{{widened(leaf), limits}} {}

  SymbolicBounds of(Expr e) {
    if (const auto found = ends_.find(e); found != ends_.end()) return found->second;
    if (!moves_(e)) return {e, e};
    SymbolicBounds ends = from_operands(e);
    if (!is_known(ends.min) || !is_known(ends.max)) {
      const SymbolicBounds numbers = numeric_bounds(reasoner_, e);
      ends = {is_known(ends.min) ? ends.min : numbers.min, is_known(ends.max) ? ends.max : numbers.max};
    }
    for (Expr* end : {&ends.min, &ends.max}) {
      if (is_known(*end) && is_large(*end)) *end = {};
    }
    return ends_[e] = ends;
  }

 private:
  bool is_at_least(Expr e, int least) const { return is_known(e) && reasoner_.proves(e >= least); }

  SymbolicBounds hull(const SymbolicBounds& a, const SymbolicBounds& b) const {
    return {extreme(reasoner_, Op::Min, a.min, b.min), extreme(reasoner_, Op::Max, a.max, b.max)};
  }

  /// A product or quotient with `fixed`, which is monotone in `a` one way or the other.
  SymbolicBounds scaled(Op op, const SymbolicBounds& a, Expr fixed) const {
    const SymbolicBounds rising = {both(op, a.min, fixed), both(op, a.max, fixed)};
    const SymbolicBounds falling = {rising.max, rising.min};
    if (is_at_least(fixed, 0)) return rising;
    return reasoner_.proves(fixed <= 0) ? falling : hull(rising, falling);
  }

  SymbolicBounds product(Expr e, const SymbolicBounds& a, const SymbolicBounds& b) const {
    if (is_at_least(a.min, 0) && is_at_least(b.min, 0)) return {a.min * b.min, both(Op::Mul, a.max, b.max)};
    if (!is_known(b.min) || !is_known(b.max)) return {};
    SymbolicBounds ends = hull(scaled(Op::Mul, a, b.min), scaled(Op::Mul, a, b.max));
    if (e[0] == e[1]) ends.min = reasoner_.number(e.type(), 0);
    return ends;
  }

  SymbolicBounds remainder(Expr e, const SymbolicBounds& a, const SymbolicBounds& b) {
    if (!is_at_least(e[1], 0)) return {};
    const bool is_positive = is_at_least(e[0], 0);
    if (!moves_(e[1]) && is_known(a.min) && is_known(a.max)) {
      const Op quotient = e.op() == Op::Mod ? Op::Div : Op::FloorDiv;
      if (reasoner_.proves(eq(binary(quotient, a.min, e[1]), binary(quotient, a.max, e[1]))))
        return {binary(e.op(), a.min, e[1]), binary(e.op(), a.max, e[1])};
    }
    // The numbers know of alignment, as in `i * 4 % 8`.
    const Expr most = is_known(b.max) ? b.max - 1 : Expr();
    SymbolicBounds ends = constant_in(e[1]) ? numeric_bounds(reasoner_, e) : SymbolicBounds{{}, most};
    if (!is_known(ends.min) && (is_positive || e.op() == Op::FloorMod)) ends.min = reasoner_.number(e.type(), 0);
    if (!is_known(ends.min) && is_known(most)) ends.min = -most;
    if (is_positive) ends.max = tighter(reasoner_, Op::Min, ends.max, a.max);
    return ends;
  }

  SymbolicBounds from_operands(Expr e) {
    const Op op = e.op();
    const bool has_rule = is_numeric(op) || op == Op::Select || (op == Op::Cast && e.type() == Type::Int64);
    if (!has_rule || !std::ranges::all_of(value_operands(e), is_index, &Expr::type)) return {};
    if (op == Op::Select) {
      // A bound is evaluated whatever the condition says.
      return may_be_undefined(e[1]) || may_be_undefined(e[2]) ? SymbolicBounds() : hull(of(e[1]), of(e[2]));
    }
    const SymbolicBounds a = of(e[0]);
    const auto map = [&](Expr end) { return is_known(end) ? reasoner_.context().with_operands(e, {&end, 1}) : end; };
    if (op == Op::Cast) return {map(a.min), map(a.max)};
    if (is_unary(op)) return {map(a.max), map(a.min)};
    const SymbolicBounds b = of(e[1]);
    switch (op) {
      case Op::Add:
        return {both(op, a.min, b.min), both(op, a.max, b.max)};
      case Op::Sub:
        return {both(op, a.min, b.max), both(op, a.max, b.min)};
      case Op::Mul:
        if (!moves_(e[0])) return scaled(op, b, e[0]);
        return moves_(e[1]) ? product(e, a, b) : scaled(op, a, e[1]);
      case Op::Div:
      case Op::FloorDiv:
        if (!moves_(e[1])) return scaled(op, a, e[1]);
        if (!is_at_least(a.min, 0) || !is_at_least(b.min, 1)) return {};
        return {both(op, a.min, b.max), both(op, a.max, b.min)};
      case Op::Mod:
      case Op::FloorMod:
        return remainder(e, a, b);
      case Op::Min:
        return {extreme(reasoner_, op, a.min, b.min), tighter(reasoner_, op, a.max, b.max)};
      case Op::Max:
        return {tighter(reasoner_, op, a.min, b.min), extreme(reasoner_, op, a.max, b.max)};
      case Op::BitOr:
      case Op::BitXor:
        if (is_known(numeric_bounds(reasoner_, e).max) || !is_at_least(e[0], 0) || !is_at_least(e[1], 0)) return {};
        return {{}, both(Op::Add, a.max, b.max)};
      default:
        return {};
    }
  }

  const Reasoner& reasoner_;
  Varying moves_;
  std::unordered_map<Expr, SymbolicBounds> ends_;
};

class Eliminator {
 public:
  Eliminator(Reasoner& reasoner, Scope& scope, Varying& varying)
      : reasoner_(reasoner), scope_(scope), varying_(varying) {}

  /// `op` is Le for an upper bound, else Ge.
  Expr bound(Expr e, Op op) {
    const Op best = op == Op::Le ? Op::Min : Op::Max;
    Expr found;
    // Simplifying cancels terms, but may also hide digits: `k % 2 * 32 + k / 2` becomes `k * 32 - k / 2 * 63`.
    for (const bool simplifies : {true, false}) {
      simplifies_ = simplifies;
      steps_left_ = kMostSteps;
      found = tighter(reasoner_, best, found, eliminate(e, op, {}));
    }
    if (is_known(found)) found = reasoner_.simplify(found, varying_);
    if (is_known(found) && found.op() != Op::Literal) return found;

    // A number can be improved by proof, which sees all the variables at once.
    const SymbolicBounds numbers = numeric_bounds(reasoner_, e);
    found = tighter(reasoner_, best, found, op == Op::Le ? numbers.max : numbers.min);
    if (!is_known(found)) return {};
    const Range all = intersect(reasoner_.range(e), Range::of_type(Type::Int64));
    if (all.is_empty()) return found;
    return reasoner_.number(e.type(),
                            reasoner_.tightened(e, op, found.value().as_int(), op == Op::Le ? all.lo : all.hi));
  }

 private:
  /// Lower and upper ones.
  using Limits = std::array<std::vector<Expr>, 2>;

  Expr simplified(Expr e) { return reasoner_.as_number(reasoner_.simplify(e, varying_)); }

  /// Adds what `gap >= 0` says of `leaf`.
  void add_limit(Limits& limits, Expr leaf, const LinearForm& gap, int& splits_left) {
    for (const auto& [term, coefficient] : gap.terms) {
      if (term.op() != (coefficient > 0 ? Op::Min : Op::Max) || --splits_left < 0) continue;
      for (const Expr operand : term.operands()) {
        LinearForm weaker = gap;
        if (weaker.add(operand, weaker.take(term))) add_limit(limits, leaf, weaker, splits_left);
      }
      return;
    }
    LinearForm rest = gap;
    const std::int64_t coefficient = rest.take(widened(leaf));
    const Expr others = rest.to_expr(reasoner_.context(), widened(leaf).type());
    if (coefficient == 0 || contains(others, leaf)) return;
    const Expr size = reasoner_.number(others.type(), magnitude(coefficient));
    const Expr quotient = magnitude(coefficient) == 1 ? others : floordiv(others, size);
    const Expr limit = simplified(coefficient > 0 && constant_in(quotient) != 0 ? -quotient : quotient);
    std::vector<Expr>& side = limits[coefficient > 0 ? 0 : 1];
    if (!contains(limit, leaf) && std::ranges::count(side, limit) == 0) side.push_back(limit);
  }

  void add_limits(Limits& limits, Expr leaf, const Fact& fact) {
    const Expr test = fact.condition;
    if (!is_comparison(test.op()) || !is_integer(operand_type(test)) || !contains(test, leaf)) return;
    const auto side = [&](Expr e) {
      return reasoner_.as_number(converted(reasoner_.context(), e, operand_type(test)));
    };
    const auto add = [&](Expr larger, Expr smaller, int least) {
      LinearForm gap{.constant = -least};
      int splits_left = kMostLimits;
      if (is_known(larger) && is_known(smaller) && gap.add(larger, 1) && gap.add(smaller, -1))
        add_limit(limits, leaf, gap, splits_left);
    };
    const Expr a = side(test[0]);
    const Expr b = side(test[1]);
    if (is_ordering(test.op())) {
      const bool is_first_larger = (test.op() == Op::Gt || test.op() == Op::Ge) == fact.truth;
      const bool is_strict = (test.op() == Op::Gt || test.op() == Op::Lt) == fact.truth;
      add(is_first_larger ? a : b, is_first_larger ? b : a, is_strict ? 1 : 0);
    } else if ((test.op() == Op::Eq) == fact.truth) {
      add(a, b, 0);
      add(b, a, 0);
    }
  }

  const Limits& limits_of(Expr leaf) {
    if (const auto found = limits_.find(leaf); found != limits_.end()) return found->second;
    Limits limits;
    for (const Fact& fact : scope_.facts_about(leaf)) add_limits(limits, leaf, fact);
    return limits_[leaf] = std::move(limits);
  }

  /// One that brings back an eliminated variable is a last resort. A lone null stands for no limit.
  std::vector<Expr> usable(std::vector<Expr> limits, const std::vector<Expr>& gone) {
    const auto goes_back = [&](Expr limit) {
      return std::ranges::any_of(gone, [&](Expr leaf) { return contains(limit, leaf); });
    };
    if (!std::ranges::all_of(limits, goes_back)) std::erase_if(limits, goes_back);
    limits.resize(std::clamp<std::size_t>(limits.size(), 1, kMostLimits));
    return limits;
  }

  /// Whether the limits of `inner` lead to `outer`.
  bool depends(Expr inner, Expr outer) {
    std::vector reached = {inner};
    for (std::size_t at = 0; at < reached.size() && std::cmp_less(at, kMostSteps); ++at) {
      for (const std::vector<Expr>& side : limits_of(reached[at])) {
        for (const Expr limit : side) {
          std::ranges::copy_if(varying_.leaves(limit), std::back_inserter(reached),
                               [&](Expr leaf) { return std::ranges::count(reached, leaf) == 0; });
        }
      }
    }
    return std::ranges::count(reached, outer) > 0;
  }

  Expr innermost(Expr e) {
    const std::vector<Expr> leaves = varying_.leaves(e);
    // A load goes before the variables of its indices, so that the facts about it can be used.
    const auto load = std::ranges::find(leaves.rbegin(), leaves.rend(), Op::Load, &Expr::op);
    if (load != leaves.rend()) return *load;
    Expr inner = leaves.back();
    for (const Expr leaf : leaves) {
      if (leaf != inner && depends(leaf, inner) && !depends(inner, leaf)) inner = leaf;
    }
    return inner;
  }

  /// Interval arithmetic is exact for a variable that occurs once. For one that occurs more often, as in
  /// `i / 4 * 8 + i % 4`, this gives the values at its limits if `e` is monotone between them.
  std::optional<SymbolicBounds> at_limits(Expr e, Expr leaf, const SymbolicBounds& limits) {
    if (!is_index(leaf.type()) || !is_known(limits.min) || !is_known(limits.max)) return {};
    Varying moves([leaf](Expr other) { return other == leaf; });
    // Another value must keep each operation defined, and in the type that it has.
    const auto is_plain = [&](Expr part) {
      if (part == leaf || !moves(part)) return true;
      if (part.op() == Op::Load || part.op() == Op::Call || part.op() == Op::Extern || is_shift(part.op()))
        return false;
      if (is_division(part.op()) && moves(part[1])) return false;
      if (is_lazy(part.op()) && may_be_undefined(part)) return false;
      return is_index(operand_type(part)) || is_logical(part.op());
    };
    if (!std::ranges::all_of(parts_of(e), is_plain)) return {};
    const auto at = [&](Expr value) { return substitute(reasoner_.context(), e, {{leaf, value}}); };
    const SymbolicBounds ends = {at(limits.min), at(limits.max)};
    if (limits.min == limits.max) return ends;
    if (tree_size(at(-leaf)) < tree_size(e) + 2) return {};
    // The other facts about it need not hold on the way to a limit.
    const Reasoner between =
        reasoner_.with([&](Expr fact) { return !moves(fact); }, {leaf >= limits.min, leaf < limits.max});
    if (between.proves(at(leaf + 1) >= e)) return ends;
    if (between.proves(at(leaf + 1) <= e)) return SymbolicBounds{ends.max, ends.min};
    return {};
  }

  Expr eliminate(Expr e, Op op, std::vector<Expr> gone) {
    if (simplifies_ || !varying_(e)) e = simplified(e);
    if (!varying_(e)) return e;
    if (--steps_left_ < 0) return {};
    const Expr leaf = innermost(e);
    if (std::ranges::count(gone, leaf) > 1) return {};
    const std::vector<Expr> lows = usable(limits_of(leaf)[0], gone);
    const std::vector<Expr> highs = usable(limits_of(leaf)[1], gone);
    gone.push_back(leaf);
    std::vector<Expr> tried;
    Expr best;
    for (const Expr low : lows) {
      for (const Expr high : highs) {
        const SymbolicBounds limits = completed(leaf, {low, high});
        std::optional<SymbolicBounds> ends = at_limits(e, leaf, limits);
        if (!ends) ends = Step(reasoner_, leaf, limits).of(e);
        const Expr end = op == Op::Le ? ends->max : ends->min;
        if (!is_known(end) || is_large(end) || std::ranges::count(tried, end) > 0) continue;
        tried.push_back(end);
        best = tighter(reasoner_, op == Op::Le ? Op::Min : Op::Max, best, eliminate(end, op, gone));
      }
    }
    return best;
  }

  SymbolicBounds completed(Expr leaf, const SymbolicBounds& limits) {
    if (is_known(limits.min) && is_known(limits.max)) return limits;
    const SymbolicBounds numbers = numeric_bounds(reasoner_, widened(leaf));
    return {is_known(limits.min) ? limits.min : numbers.min, is_known(limits.max) ? limits.max : numbers.max};
  }

  Reasoner& reasoner_;
  Scope& scope_;
  Varying& varying_;
  std::unordered_map<Expr, Limits> limits_;
  bool simplifies_ = true;
  int steps_left_ = 0;
};

}  // namespace

SymbolicBounds bounds_over(Reasoner& reasoner, Scope& scope, Varying& varying, Expr e) {
  if (has_events(e) || (!is_integer(e.type()) && e.type() != Type::Bool)) return {};
  const Expr number = reasoner.as_number(e);
  if (!is_known(number)) return {reasoner.number(Type::Int64, 0), {}};
  if (!varying(number)) {
    const Expr simple = reasoner.simplify(number, varying);
    return {simple, simple};
  }
  Eliminator eliminator(reasoner, scope, varying);
  return {eliminator.bound(number, Op::Ge), eliminator.bound(number, Op::Le)};
}

}  // namespace tc::egraph
