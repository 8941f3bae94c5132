#include <algorithm>
#include <tuple>

#include <tc/egraph/extract/sum_writer.h>
#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/split.h>

// Index-set splitting. A comparison or clamp that is linear in a loop's variable changes its outcome at one point, so
// the loop is cut there. This pass only cuts: `simplify` then folds the guard in each piece, from the piece's bounds.
//
//   for (i, 0, 64) y[i] = select(i > 0, x[i - 1], 0)      becomes, once simplified,
//   for (i, 0, 1)  y[i] = 0
//   for (i, 1, 64) y[i] = x[i - 1]
//
// The pieces run exactly the old trips in the old order, wherever the points lie, because `split_range` clamps them to
// the range and to each other. So a badly chosen point costs only code size. The one thing to prove is that computing
// a point is defined. A guard that also depends on a short inner loop gives a point for each end of that loop, which
// leaves the interior of a padded window without guards.
namespace tc::egraph {
namespace {

// The bounds on growth: for one loop, for it with the loops inside, and in operations.
constexpr std::size_t kMostPoints = 4;
constexpr std::size_t kMostCopies = 12;
constexpr std::size_t kLargestResult = 4000;

/// The back ends unroll a loop this short, and its guards then fold anyway.
constexpr std::int64_t kUnrolledTrips = 4;

/// A loop this short is a window. Its guards are settled by splitting the loops that move it.
constexpr std::int64_t kWindowTrips = 16;

/// Each guard costs several proofs, and a body with more would have too many points anyway.
constexpr std::size_t kMostGuards = 48;

/// Each minimum or maximum in a guard doubles its cases.
constexpr std::size_t kMostCases = 8;

/// The least and greatest value of the variable of each inner loop with constant bounds.
using InnerRanges = std::unordered_map<Expr, std::pair<std::int64_t, std::int64_t>>;

InnerRanges inner_ranges(const Block& body) {
  InnerRanges ranges;
  const auto visit = [&](const Stmt& stmt) {
    const For* loop = stmt.as<For>();
    const std::int64_t trips = loop != nullptr ? trips_of(*loop).value_or(0) : 0;
    const std::optional<std::int64_t> begin = trips > 0 ? constant_in(loop->begin) : std::nullopt;
    if (!begin) return;
    auto& [least, greatest] = ranges.try_emplace(loop->var, *begin, *begin).first->second;
    least = std::min(least, *begin);
    greatest = std::max(greatest, *begin + trips - 1);
  };
  walk(body.stmts, visit);
  return ranges;
}

bool is_absolute(Expr e) { return e.op() == Op::Call && e.function() == Function::Abs; }

/// The amounts `k` for which the outcome of `e` changes where `e[0] - e[1] >= k` does. For `abs`, `e[1]` counts as 0.
std::vector<std::int64_t> edges_of(Expr e) {
  if (e.op() == Op::Lt || e.op() == Op::Ge || e.op() == Op::Min || e.op() == Op::Max || is_absolute(e)) return {0};
  if (e.op() == Op::Le || e.op() == Op::Gt) return {1};
  return is_comparison(e.op()) ? std::vector<std::int64_t>{0, 1} : std::vector<std::int64_t>{};
}

/// A test of `difference >= k`, for each `k` among `edges`.
struct Guard {
  LinearForm difference;
  std::vector<std::int64_t> edges;
};

/// Adds a guard for each choice among the operands of the minima and maxima in `guard`, which go into `opened`.
void add_cases(Guard guard, std::size_t cases, std::vector<Guard>& guards, std::vector<Expr>& opened) {
  const auto chooses = [](const auto& term) {
    return term.first.op() == Op::Min || term.first.op() == Op::Max || is_absolute(term.first);
  };
  const auto found = std::ranges::find_if(guard.difference.terms, chooses);
  if (found == guard.difference.terms.end() || 2 * cases > kMostCases) {
    guards.push_back(std::move(guard));
    return;
  }
  const Expr choice = found->first;
  const std::int64_t scale = guard.difference.take(choice);
  opened.push_back(choice);
  for (const std::size_t side : {0, 1}) {
    Guard one = guard;
    const bool is_negated = is_absolute(choice) && side == 1;
    if (one.difference.add(choice[is_negated ? 0 : side], is_negated ? -scale : scale))
      add_cases(std::move(one), 2 * cases, guards, opened);
  }
}

/// A minimum that is only compared is no clamp: which of its operands is less does not matter.
std::vector<Guard> guards_in(const Block& body) {
  std::vector<Guard> guards;
  std::vector<Expr> opened;
  const std::vector<Expr> parts = parts_of(exprs_in(body.stmts));
  for (auto part = parts.rbegin(); part != parts.rend() && guards.size() <= kMostGuards; ++part) {
    Guard guard{.edges = edges_of(*part)};
    if (guard.edges.empty() || part->has_load() || std::ranges::count(opened, *part) > 0) continue;
    if (!guard.difference.add((*part)[0], 1) || (!is_absolute(*part) && !guard.difference.add((*part)[1], -1)))
      continue;
    std::vector<Expr> clamps;
    add_cases(std::move(guard), 1, guards, is_comparison(part->op()) ? opened : clamps);
  }
  return guards;
}

/// Whether the back ends unroll each loop that `stmt` is or holds.
bool is_unrolled(const Stmt& stmt) {
  bool is_short = true;
  walk(stmt, [&](const Stmt& inner) {
    if (const For* loop = inner.as<For>()) is_short &= trips_of(*loop).value_or(kWindowTrips) <= kUnrolledTrips;
  });
  return is_short;
}

std::size_t stores_in(const Stmt& stmt) {
  std::size_t count = 0;
  walk(stmt, [&](const Stmt& inner) { count += inner.as<Store>() != nullptr ? 1 : 0; });
  return count;
}

/// Splitting such a loop copies nothing that stays.
bool is_one_guard(const Block& body) {
  const If* branch = body.stmts.size() == 1 ? body.stmts.front().as<If>() : nullptr;
  return branch != nullptr && !branch->otherwise;
}

class RangeSplitter : public PassWalk {
 public:
  using PassWalk::PassWalk;

 private:
  /// Inner loops run more often, so they have the first claim on the growth that is allowed.
  void handle(Stmt stmt, StatementList& list) override {
    const For* loop = stmt.as<For>();
    const std::vector<Expr> points = loop != nullptr ? points_for(*loop) : std::vector<Expr>();
    const std::size_t stores_before = points.empty() ? 0 : stores_in(stmt);
    visit(stmt);
    const std::size_t size = points.empty() ? 0 : printed_size(loop->body.stmts, kLargestResult);
    const std::size_t growth = size * points.size();
    if (growth == 0 || size + growth > kLargestResult || growth > pass_.growth_left ||
        stores_in(stmt) * (points.size() + 1) > kMostCopies * stores_before) {
      list.add(std::move(stmt));
      return;
    }
    pass_.growth_left -= growth;
    for (Stmt& piece : split_range(context_, std::move(stmt), points, pass_.names)) list.add(std::move(piece));
    ++statistics_.ranges_split;
    note_change();
  }

  bool may_split(const For& loop) const {
    const auto is_plain = [](Expr e) { return !e.has_load() && !has_events(e); };
    if (loop.kind == LoopKind::ThreadBind || !holds_its_bounds(loop) || !is_plain(loop.begin) || !is_plain(loop.end)) {
      return false;
    }
    if (pass_.whole.contains(loop.var.text())) return false;
    const bool is_short = trips_of(loop).value_or(kWindowTrips) <= kUnrolledTrips;
    return !is_short || is_one_guard(loop.body) || !std::ranges::all_of(loop.body.stmts, is_unrolled);
  }

  /// In rising order, as far as that can be told.
  std::vector<Expr> points_for(const For& loop) {
    if (!may_split(loop)) return {};
    const std::vector<Guard> guards = guards_in(loop.body);
    if (guards.empty() || guards.size() > kMostGuards || !is_rearrangeable(loop.body.stmts)) return {};
    NameSet inside = names_declared_in(loop.body.stmts);
    inside.insert(loop.var.text());
    const InnerRanges ranges = inner_ranges(loop.body);
    // The input computes both bounds here, so a point that lies between them, or is a part of one, is safe.
    const Scope::Nested nested(scope_);
    for (const Expr bound : {loop.begin, loop.end}) scope_.assume({context_.binary(Op::Eq, bound, bound)});
    std::vector<Expr> points;
    for (const Guard& guard : guards) {
      for (const Expr point : points_of(guard, loop, inside, ranges)) add_point(point, loop, points);
    }
    return points.size() <= kMostPoints && (points.empty() || folds_choices()) ? points : std::vector<Expr>();
  }

  /// The first values of the loop's variable from which `guard` has another outcome, at either end of the inner loops.
  std::vector<Expr> points_of(const Guard& guard, const For& loop, const NameSet& inside, const InnerRanges& ranges) {
    LinearForm rest = guard.difference;
    const std::int64_t slope = rest.take(loop.var);
    if (slope == 0) return {};
    LinearForm least;
    LinearForm greatest;
    for (const auto& [term, scale] : std::vector(rest.terms)) {
      if (!mentions_any(term, inside)) continue;
      const auto range = ranges.find(term);
      if (range == ranges.end()) return {};
      const auto [low, high] = scale > 0 ? range->second : std::pair(range->second.second, range->second.first);
      if (!least.add(context_.integer(Type::Int64, low), scale) ||
          !greatest.add(context_.integer(Type::Int64, high), scale))
        return {};
      rest.take(term);
    }
    if ((greatest.constant - least.constant) / std::abs(slope) > kWindowTrips) return {};
    const bool is_window = trips_of(loop).value_or(kWindowTrips + 1) <= kWindowTrips;
    if (is_window && !rest.terms.empty() && !is_one_guard(loop.body)) return {};
    std::vector<Expr> points;
    for (const std::int64_t edge : guard.edges) {
      for (const std::int64_t shift : {least.constant, greatest.constant}) {
        LinearForm shifted = rest;
        shifted.constant += shift - edge;
        // A cast back to the loop's type would hide from its body what the point is.
        const Expr narrow = turning_point(slope, shifted, loop.var.type());
        points.push_back(narrow.type() == Type::Int64 || is_safe(narrow) ? narrow
                                                                         : turning_point(slope, shifted, Type::Int64));
      }
    }
    return points;
  }

  /// The least `x` at which `slope * x + rest >= 0` has the truth that it keeps from then on.
  Expr turning_point(std::int64_t slope, LinearForm rest, Type type) {
    const std::int64_t step = std::abs(slope);
    if (slope > 0) {
      for (auto& term : rest.terms) term.second = -term.second;
      rest.constant = -rest.constant - 1;
    }
    rest.constant += step;
    const Expr sum = rest.to_expr(context_, type);
    return step == 1 ? sum : context_.binary(Op::FloorDiv, sum, integer_literal(context_, step, sum.type()));
  }

  void add_point(Expr point, const For& loop, std::vector<Expr>& points) {
    if (std::ranges::count(points, point) > 0 || proves(Op::Le, point, loop.begin) || proves(Op::Ge, point, loop.end))
      return;
    if (std::ranges::any_of(points, [&](Expr other) { return proves(Op::Eq, point, other); })) return;
    if (!is_safe(point)) {
      // The rules may find a form that is, such as `n / 4` for `floordiv(n + 4, 4) - 1`.
      point = tried(point);
      if (!is_safe(point)) return;
    }
    // A constant is taken to lie before a point that follows a size.
    const auto is_later = [&](Expr other) {
      if (proves(Op::Ge, point, other)) return false;
      return proves(Op::Le, point, other) || (!has_variables(point) && has_variables(other));
    };
    points.insert(std::ranges::find_if(points, is_later), point);
  }

  static bool has_variables(Expr e) { return std::ranges::count(parts_of(e), Op::Var, &Expr::op) > 0; }

  /// With rules that keep a `select` whose condition is known, a split would gain nothing.
  bool folds_choices() {
    const Expr arm = context_.var("$arm", Type::Int32);
    return tried(context_.select(context_.boolean(true), arm, context_.var("$other", Type::Int32))) == arm;
  }
};

}  // namespace

bool split_ranges(PassContext& pass, Program& program) {
  // The length of a loop that starts elsewhere may not fit its type, and its pieces could then not be shifted.
  const auto keep_whole = [&](const Stmt& stmt) {
    if (const For* loop = stmt.as<For>(); loop != nullptr && constant_in(loop->begin) != 0)
      pass.whole.insert(loop->var.text());
  };
  if (pass.options.portable) walk(program.stmts, keep_whole);
  return RangeSplitter(pass).run(program);
}

}  // namespace tc::egraph
