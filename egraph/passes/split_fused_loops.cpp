#include <algorithm>
#include <tuple>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/split.h>

// Undoes loop fusion. A fused loop recovers its indices by dividing its variable, on every trip. Writing that variable
// as `outer * radix + inner`, with a loop for each of the two digits, lets the rules cancel the divisions by the radix.
//
//   for (i, 0, 96)                     for (i0, 0, 12)
//     z[i / 8, i % 8] = 0      =>        for (i1, 0, 8)
//                                          z[i0, i1] = 0
//
// The two loops give exactly the old values, in the old order. If the radix does not visibly divide the count, the
// inner loop ends at `min(radix, count - outer * radix)`. Where a symbolic size must be positive and is not proved to
// be, an `if` tests it, and the old loop is kept as its `else` if that may still run.
//
// This pass knows no identity of division. It tries the largest divisors, and keeps the first split under whose facts
// the rules leave the inner variable undivided. It then only substitutes, and cancel_divisions does the rewriting. A
// loop is split once in a run, so three fused loops take two rounds.
namespace tc::egraph {
namespace {

/// Where it has a choice, the split of a parallel loop leaves at least this many trips to share among threads.
constexpr std::int64_t kFewestParallelTrips = 64;

/// The largest body that is copied, to keep the old loop for the sizes at which the split is not right.
constexpr std::size_t kLargestFallback = 500;

constexpr std::size_t kMostTrials = 4;

/// A term that divides the variable of a loop.
struct Division {
  Expr term;
  Expr divisor;
  Product factors;
  std::size_t position;
};

struct Split {
  Digits digits;
  /// Terms that must be at least 1, and are not proved to be.
  std::vector<Expr> open_sizes;
  /// The loop may run although one of them is not positive, so it is kept for that case.
  bool needs_fallback = false;
};

class FusedLoopSplitter : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    const For* loop = stmt.as<For>();
    if (const std::optional<Split> split = loop != nullptr ? choose_split(*loop) : std::nullopt) {
      stmt = split->open_sizes.empty() ? split_fused(context_, std::move(stmt), split->digits)
                                       : split_where_right(std::move(stmt), *split);
      made_now_.insert({split->digits.outer.text(), split->digits.inner.text()});
      ++statistics_.fused_loops_split;
      note_change();
    }
    PassWalk::handle(std::move(stmt), list);
  }

  /// Puts the split loops under a test that the open sizes are positive.
  Stmt split_where_right(Stmt stmt, const Split& split) {
    If choice;
    if (split.needs_fallback) {
      For fallback = std::get<For>(stmt.node);
      fallback.body = duplicate(context_, fallback.body, pass_.names);
      pass_.whole.insert(fallback.var.text());
      choice.otherwise = Block{{made_from(stmt, std::move(fallback))}};
    }
    for (const Expr size : split.open_sizes) {
      const Expr is_positive = context_.binary(Op::Ge, size, context_.integer(size.type(), 1));
      choice.condition = choice.condition ? context_.binary(Op::And, choice.condition, is_positive) : is_positive;
    }
    Stmt whole = made_from(stmt, Block());
    choice.then.stmts.push_back(split_fused(context_, std::move(stmt), split.digits));
    whole.node = std::move(choice);
    return whole;
  }

  /// The divisions of the loop's variable, plus any invariant offset, by an invariant divisor. The largest divisors
  /// come first, since the smaller ones can then split the inner loop in a later round.
  std::vector<Division> divisions_in(const For& loop) {
    NameSet inside;
    std::vector<Division> found;
    for (const Expr e : parts_of(exprs_in(loop.body.stmts))) {
      const Expr divisor = divisor_of(context_, e);
      LinearForm dividend;
      if (!divisor || e.has_load() || !dividend.add(e[0], 1) || dividend.take(loop.var) != 1) continue;
      if (inside.empty()) inside = names_declared_in(loop.body.stmts);
      inside.insert(loop.var.text());
      const std::optional<Product> factors = Product::of(divisor);
      if (!factors || constant_in(divisor) == 1 || mentions_any(divisor, inside)) continue;
      const auto is_outside = [&](const auto& term) { return !mentions_any(term.first, inside); };
      if (std::ranges::all_of(dividend.terms, is_outside)) found.push_back({e, divisor, *factors, found.size()});
    }
    std::ranges::sort(found, std::greater(), [](const Division& each) {
      return std::tuple(each.factors.factors.size(), each.factors.coefficient, each.position);
    });
    return found;
  }

  std::optional<Split> choose_split(const For& loop) {
    const bool is_plain =
        loop.kind != LoopKind::ThreadBind && is_index(loop.var.type()) && constant_in(loop.begin) == 0;
    if (pass_.whole.contains(loop.var.text()) || made_now_.contains(loop.var.text())) return {};
    if (!is_plain || loop.end.has_load() || has_events(loop.end)) return {};
    std::vector<Division> divisions = divisions_in(loop);
    if (divisions.empty() || !is_rearrangeable(loop.body.stmts)) return {};
    if (loop.kind == LoopKind::Parallel) keep_enough_trips(loop, divisions);
    for (std::size_t i = 0; i < std::min(divisions.size(), kMostTrials); ++i) {
      std::optional<Split> split = split_at(loop, divisions[i]);
      if (!split || !cancels(loop, divisions[i], *split) || !can_afford(loop, *split)) continue;
      name_digits(loop, split->digits);
      if (loop.kind == LoopKind::Parallel) pass_.whole.insert(split->digits.outer.text());
      return split;
    }
    return {};
  }

  /// Drops the divisors that may leave the outer loop too few trips. If that is all of them, the smallest stays.
  static void keep_enough_trips(const For& loop, std::vector<Division>& divisions) {
    const std::optional<Product> trips = Product::of(loop.end);
    const Division smallest = divisions.back();
    std::erase_if(divisions, [&](const Division& division) {
      const std::optional<Product> left = trips ? trips->over(division.factors) : std::nullopt;
      return !left || (left->coefficient < kFewestParallelTrips && left->factors.size() < 2);
    });
    if (divisions.empty()) divisions.push_back(smallest);
  }

  /// Plans a split at one divisor. Until it is chosen, the digits have placeholder names that no program can have.
  std::optional<Split> split_at(const For& loop, const Division& division) {
    const Type type = loop.var.type();
    if (!is_index(loop.end.type()) || !holds_all_of(type, loop.end.type())) return {};
    Split split{{.outer = context_.var("$outer", type), .inner = context_.var("$inner", type)}};
    Digits& digits = split.digits;
    std::vector<Expr> sizes;
    const std::optional<Product> trips = Product::of(loop.end);
    if (const std::optional<Product> quotient = trips ? trips->over(division.factors) : std::nullopt) {
      // With positive factors, each part of the product is no larger than the whole, which the input computes.
      digits.inner_end = digits.radix = division.factors.to_expr(context_, type);
      digits.outer_end = quotient->to_expr(context_, type);
      sizes = trips->factors;
    } else {
      const std::optional<std::int64_t> radix = constant_in(division.divisor);
      if (division.divisor.type() > type || !is_safe(division.divisor) || proves(Op::Le, loop.end, division.divisor))
        return {};
      const Expr one = context_.integer(type, 1);
      digits.radix = radix ? context_.integer(type, *radix) : converted(context_, division.divisor, type);
      const Expr last = radix && !proves(Op::Ge, loop.end, 1) ? loop.end : context_.binary(Op::Sub, loop.end, one);
      digits.outer_end = context_.binary(Op::Add, context_.binary(Op::Div, last, digits.radix), one);
      digits.inner_end = short_end(loop, digits);
      if (!radix) sizes = {loop.end, division.divisor};
    }
    for (const Expr size : sizes) {
      if (std::ranges::count(split.open_sizes, size) == 0 && !proves(Op::Ge, size, 1)) split.open_sizes.push_back(size);
    }
    // No fallback is needed if the sizes are positive whenever the loop runs at all.
    const Scope::Nested runs(scope_);
    scope_.assume({context_.binary(Op::Gt, loop.end, loop.begin)});
    split.needs_fallback = std::ranges::any_of(split.open_sizes, [&](Expr size) { return !proves(Op::Ge, size, 1); });
    return split;
  }

  Expr short_end(const For& loop, const Digits& digits) {
    const Expr rest = context_.binary(Op::Sub, loop.end, context_.binary(Op::Mul, digits.outer, digits.radix));
    return context_.binary(Op::Min, digits.radix, rest);
  }

  /// Whether the rules, under the facts of the new loops, leave the inner variable undivided.
  bool cancels(const For& loop, const Division& division, const Split& split) {
    const Digits& digits = split.digits;
    const Scope::Nested nested(scope_);
    const Expr zero = context_.integer(loop.var.type(), 0);
    for (const Expr size : split.open_sizes) scope_.assume({context_.binary(Op::Gt, size, zero)});
    for (const auto& [var, end] :
         {std::pair(digits.outer, digits.outer_end), std::pair(digits.inner, digits.inner_end)}) {
      scope_.assume({context_.binary(Op::Ge, var, zero)});
      scope_.assume({context_.binary(Op::Lt, var, end)});
    }
    const Expr term = substitute(context_, division.term, {{loop.var, joined(context_, digits)}});
    return std::ranges::none_of(parts_of(tried(term)), [&](Expr e) {
      return divisor_of(context_, e) && mentions_any(e, {digits.inner.text()});
    });
  }

  bool can_afford(const For& loop, const Split& split) {
    if (!split.needs_fallback) return true;
    const std::size_t size = printed_size(loop.body.stmts, kLargestFallback);
    if (size == kLargestFallback || size > pass_.growth_left) return false;
    pass_.growth_left -= size;
    return true;
  }

  /// A digit that is split again leaves its name to the outer loop, so the names run in order down the nest.
  void name_digits(const For& loop, Digits& digits) {
    const auto fresh = [&] {
      const Expr var = context_.var(pass_.names.fresh("i"), loop.var.type());
      pass_.digits.insert(var.text());
      return var;
    };
    const bool is_short = digits.inner_end != digits.radix;
    digits.outer = pass_.digits.contains(loop.var.text()) ? loop.var : fresh();
    digits.inner = fresh();
    if (is_short) digits.inner_end = short_end(loop, digits);
  }

  /// The variables of the loops that this run made. They are not split again until their divisions have been cancelled.
  NameSet made_now_;
};

}  // namespace

bool split_fused_loops(PassContext& pass, Program& program) { return FusedLoopSplitter(pass).run(program); }

}  // namespace tc::egraph
