// Follows a loop whose statements now run in another order, or at once: fission, interchange, unroll-and-jam, and a
// loop that has become parallel.
//
// Each statement keeps its expressions and its set of loops and guards, so both programs have the same instances of it.
// If every two instances that meet in a cell, one of them to store, also keep their order, then each load sees the
// store that it saw before. By induction each instance computes what it did, and is defined if it was.
//
//   for (i, 0, n) { A[i] = ..; B[i] = A[i + 1] }   =>   for (i, 0, n) A[i] = ..;  for (i, 0, n) B[i] = A[i + 1]
//   asked: can the load in trip i come first, i < i', and meet the store in trip i', i + 1 == i'?   It can: undecided
//
// A reversed pair may still give the same bits, as in an integer sum, so nothing is refuted here.
#include <algorithm>
#include <optional>
#include <set>

#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/smt/verify/comparison.h>
#include <tc/ir/smt/verify/definedness.h>
#include <tc/ir/smt/verify/lookahead.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/smt/verify/nest.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {
namespace {

using Access = Nest::Access;
using Site = Nest::Site;
using Variables = std::unordered_set<Expr>;
/// Pairs of terms that are equal if two accesses meet.
using Coordinates = std::vector<std::pair<Expr, Expr>>;

struct Division {
  Expr quotient;
  Expr remainder;
};

constexpr std::size_t kMostAccesses = 2000;
constexpr std::size_t kMostQuestions = 500;

bool has_body(const Stmt& stmt) { return stmt.as<For>() != nullptr || stmt.as<If>() != nullptr; }

std::multiset<std::uint32_t> origins_of_leaves(const std::vector<Stmt>& stmts) {
  std::multiset<std::uint32_t> origins;
  walk(stmts, [&](const Stmt& stmt) {
    if (!has_body(stmt)) origins.insert(stmt.origin);
  });
  return origins;
}

/// The order of two statements' instances: by the counters of the loops that they share, and then by the text.
struct Order {
  struct Level {
    Expr counter;
    bool is_parallel;

    bool operator==(const Level&) const = default;
  };

  /// Leaves out the counters that are `equal` in the two.
  Order(const Nest& nest, std::size_t first, std::size_t second, const Variables& equal)
      : is_first_earlier(first < second), is_second_earlier(second < first) {
    const auto& around = nest.sites()[first].around;
    const auto& other = nest.sites()[second].around;
    for (std::size_t i = 0; i < std::min(around.size(), other.size()) && around[i] == other[i]; ++i) {
      const Site& site = nest.sites()[around[i].site];
      if (site.stmt->as<For>() != nullptr && !equal.contains(site.declared))
        levels.push_back({site.declared, is_parallel_loop(*site.stmt)});
    }
  }

  bool operator==(const Order&) const = default;

  std::vector<Level> levels;
  bool is_first_earlier;
  bool is_second_earlier;
};

class Reordering {
 public:
  Reordering(Obligations& shared, const std::vector<Stmt>& before, const std::vector<Stmt>& after)
      : shared_(shared),
        context_(shared.context),
        stmts_(before),
        before_(shared, shared.first, before),
        after_(shared, shared.second, after, &before_) {
    for (const Expr var : before_.variables()) primes_[var] = context_.var(std::string(var.text()) + "'", var.type());
  }

  bool is_proved() { return has_same_instances() && keeps_dependences(); }

 private:
  /// The loops and guards around a site of `after_`, as the sites of `before_` that they were.
  std::vector<Nest::Enclosure> enclosures_of(const Site& site) const {
    std::vector<Nest::Enclosure> around = site.around;
    for (Nest::Enclosure& enclosure : around) enclosure.site = models_[enclosure.site];
    std::ranges::sort(around);
    return around;
  }

  bool has_same_instances() {
    // A loop or branch that reads no memory may be copied and moved. All else runs just as often as it did.
    std::vector<bool> is_fixed;
    for (const Site& site : before_.sites()) is_fixed.push_back(!has_body(*site.stmt));
    for (const Access& access : before_.accesses()) is_fixed[access.site] = true;

    for (const Site& site : after_.sites()) {
      const Site* model = before_.site_from(site.stmt->origin);
      if (model == nullptr || model->stmt->node.index() != site.stmt->node.index()) return false;
      if (model->declared != site.declared || model->terms != site.terms) return false;
      const std::size_t number = model - before_.sites().data();
      const std::vector<Nest::Enclosure> around = enclosures_of(site);
      if (std::ranges::count(around, number, &Nest::Enclosure::site) > 0) return false;
      if (is_fixed[number]) {
        if (around != model->around || !places_.emplace(number, models_.size()).second) return false;
      } else if (!std::ranges::includes(around, model->around) && !is_defined(site)) {
        return false;
      }
      models_.push_back(number);
    }
    return std::ssize(places_) == std::ranges::count(is_fixed, true);
  }

  /// For the bounds or the condition of a statement that has left a loop or a guard.
  bool is_defined(const Site& site) {
    if (std::ranges::all_of(site.values, is_literal_or_var, &Expr::op)) return true;
    const Facts::Nested nested(shared_.facts);
    for (const Expr term :
         certain_terms(context_, Cursor(stmts_), shared_.first, shared_.memory, EvaluatedBy::ThisThread))
      shared_.facts.add({Fact::Kind::Evaluated, term});
    shared_.facts.add({Fact::Kind::Given, site.domain});
    return std::ranges::all_of(site.values, [&](Expr value) { return shared_.proves({}, value); });
  }

  bool keeps_dependences() {
    if (before_.accesses().size() > kMostAccesses) return false;
    for (const Access& first : before_.accesses()) {
      for (const Access& second : before_.accesses()) {
        const bool may_conflict = (first.is_store || second.is_store) && before_.may_alias(first.cell, second.cell);
        if (may_conflict && !stays_before(first, second)) return false;
      }
    }
    return true;
  }

  /// Whether an instance of `first` stays before each later one of `second` that it meets.
  bool stays_before(const Access& first, const Access& second) {
    const Coordinates coordinates = coordinates_of(first, second);
    const Variables equal = equal_where_they_meet(coordinates);
    const Order was(before_, first.site, second.site, equal);
    const Order is(after_, places_.at(first.site), places_.at(second.site), equal);
    if (was == is && std::ranges::none_of(is.levels, &Order::Level::is_parallel)) return true;
    if (was.levels.empty() && !was.is_first_earlier) return true;
    if (is.levels.empty() && !is.is_second_earlier) return true;

    Expr question = both(is_made(first), primed_(is_made(second)));
    for (const auto& [own, other] : coordinates)
      question = both(question, context_.binary(Op::Eq, own, primed_(other)));
    return is_impossible(both(question, both(differ_first(was, Op::Lt), differ_first(is, Op::Gt))));
  }

  /// With `Op::Lt`, that the first instance may run before the second, whose variables are primed. With `Op::Gt`,
  /// after.
  Expr differ_first(const Order& order, Op op) {
    Expr holds = context_.boolean(op == Op::Lt ? order.is_first_earlier : order.is_second_earlier);
    for (std::size_t i = order.levels.size(); i-- > 0;) {
      const auto& [counter, is_parallel] = order.levels[i];
      const Expr other = primed_(counter);
      holds = context_.binary(Op::Or, context_.binary(is_parallel ? Op::Ne : op, counter, other),
                              both(context_.binary(Op::Eq, counter, other), holds));
    }
    return holds;
  }

  /// The bound of a single index is left out: it seldom helps, and is often a product.
  Expr is_made(const Access& access) {
    const Expr domain = before_.sites()[access.site].domain;
    if (access.cell.operands().size() == 1) return domain;
    return both(domain, Definedness(context_, shared_.buffers).in_bounds(access.cell));
  }

  /// The counters of the loops that declare the buffer of `cell` anew in each trip.
  std::vector<Expr> owners_of(Expr cell) const {
    std::vector<Expr> counters;
    if (const Site* declaration = before_.declaration_of(cell)) {
      for (const Nest::Enclosure& enclosure : declaration->around) {
        if (const Expr counter = before_.sites()[enclosure.site].declared) counters.push_back(counter);
      }
    }
    return counters;
  }

  Coordinates coordinates_of(const Access& first, const Access& second) {
    const Expr a = first.cell;
    const Expr b = second.cell;
    Coordinates pairs;
    if (a.text() != b.text() || a.type() != b.type()) return pairs;
    for (const Expr counter : owners_of(a)) pairs.emplace_back(counter, counter);
    if (a.operands().size() == b.operands().size() && a.operands().size() != 1) {
      for (std::size_t i = 0; i < a.operands().size(); ++i) pairs.emplace_back(a[i], b[i]);
    } else if (const Expr left = offset_of(a), right = offset_of(b); left && right) {
      add_digits(first, left, second, right, pairs);
    }
    std::erase_if(pairs,
                  [](const auto& pair) { return !is_index(pair.first.type()) || !is_index(pair.second.type()); });
    return pairs;
  }

  /// Takes two offsets apart at the symbolic extents, since Z3 is slow to see that such rows do not overlap.
  void add_digits(const Access& first, Expr left, const Access& second, Expr right, Coordinates& pairs) {
    std::vector<Expr> extents = inner_extents_of(first.cell);
    for (Expr row; !extents.empty(); extents.pop_back()) {
      row = row ? context_.binary(Op::Mul, converted(context_, row, Type::Int64), extents.back()) : extents.back();
      const std::optional<Product> stride = Product::of(row);
      if (!stride || stride->factors.empty()) continue;
      const std::optional<Division> one = divided(first, left, *stride);
      const std::optional<Division> other = one ? divided(second, right, *stride) : std::nullopt;
      if (!other) continue;
      pairs.emplace_back(one->remainder, other->remainder);
      left = one->quotient;
      right = other->quotient;
      row = {};
    }
    pairs.emplace_back(left, right);
  }

  /// All but the first. Without several dimensions, they are read off the index: `m` and `n` in `(i * m + j) * n + k`.
  std::vector<Expr> inner_extents_of(Expr cell) const {
    if (const std::span<const Expr> shape = shape_of(cell); shape.size() > 1) return {shape.begin() + 1, shape.end()};
    const auto varies = [&](Expr e) {
      return std::ranges::any_of(parts_of(e), [&](Expr part) { return primes_.contains(part); });
    };
    std::vector<Expr> extents;
    for (const Expr part : parts_of(cell)) {
      if (part.op() == Op::Mul && varies(part[0]) != varies(part[1])) extents.push_back(part[varies(part[0]) ? 1 : 0]);
    }
    return extents;
  }

  /// Empty if none is declared.
  std::span<const Expr> shape_of(Expr cell) const {
    const auto buffer = shared_.buffers.find(without_version(cell.text()));
    return buffer == shared_.buffers.end() ? std::span<const Expr>() : buffer->second.shape;
  }

  /// `i * n + j` over `n` is `i` and `j`, if it is proved that `0 <= j < n` wherever the access is made.
  std::optional<Division> divided(const Access& access, Expr offset, const Product& stride) {
    LinearForm sum;
    if (!sum.add(offset, 1)) return std::nullopt;
    LinearForm high;
    LinearForm low{.constant = sum.constant};
    for (const auto& [term, coefficient] : sum.terms) {
      const Expr scale = context_.integer(Type::Int64, std::abs(coefficient));
      std::optional<Product> part = Product::of(context_.binary(Op::Mul, term, scale));
      if (part) part = part->over(stride);
      if (!(part ? high.add(part->to_expr(context_, Type::Int64), coefficient > 0 ? 1 : -1)
                 : low.add(term, coefficient)))
        return std::nullopt;
    }
    const Division division{high.to_expr(context_, Type::Int64), low.to_expr(context_, Type::Int64)};
    const Expr is_digit = is_between(context_, context_.integer(Type::Int64, 0), division.remainder,
                                     stride.to_expr(context_, Type::Int64));
    return is_impossible(both(is_made(access), context_.unary(Op::Not, is_digit))) ? std::optional(division)
                                                                                   : std::nullopt;
  }

  bool is_impossible(Expr question) {
    const auto [answer, is_new] = answers_.emplace(question, false);
    if (is_new && answers_.size() <= kMostQuestions) answer->second = shared_.is_impossible(question);
    return answer->second;
  }

  /// Null without a shape that fits.
  Expr offset_of(Expr cell) const {
    if (cell.operands().size() == 1) return cell[0];
    const std::span<const Expr> shape = shape_of(cell);
    if (shape.size() != cell.operands().size()) return {};
    return flat_offset(context_, cell.operands(), {shape.data(), shape.size()});
  }

  /// Settles most pairs without Z3: `t * 8 + l` is the same in two instances with one `t` only if `l` is.
  Variables equal_where_they_meet(const Coordinates& coordinates) const {
    Variables equal;
    const auto may_differ = [&](const std::pair<Expr, std::int64_t>& term) {
      return std::ranges::any_of(parts_of(term.first),
                                 [&](Expr part) { return primes_.contains(part) && !equal.contains(part); });
    };
    for (const auto& [first, second] : coordinates) {
      LinearForm form;
      if (first != second || !form.add(first, 1) || std::ranges::count_if(form.terms, may_differ) != 1) continue;
      equal.insert(std::ranges::find_if(form.terms, may_differ)->first);
    }
    return equal;
  }

  Expr both(Expr a, Expr b) const { return conjoin(context_, a, b); }

  Obligations& shared_;
  Context& context_;
  const std::vector<Stmt>& stmts_;
  const Nest before_;
  const Nest after_;
  /// For each site of `after_`, the one of `before_` that it was.
  std::vector<std::size_t> models_;
  /// The way back, for the sites that have no copies.
  std::map<std::size_t, std::size_t> places_;
  std::unordered_map<Expr, Expr> primes_;
  Rebuilder primed_ = substitution(context_, primes_);
  std::unordered_map<Expr, bool> answers_;
};

}  // namespace

bool Comparison::follow_reordering(Cursor& before, Cursor& after) {
  const Stmt* first = before.peek();
  const Stmt* second = after.peek();
  if (before.peek_as<For>() == nullptr || second == nullptr) return false;
  std::unordered_set<std::uint32_t> origins;
  walk(*first, [&](const Stmt& stmt) { origins.insert(stmt.origin); });
  origins.erase(0);
  Cursor rest = after;
  std::vector<const Stmt*> pieces;
  bool keeps_loop = false;
  for (; rest.peek() != nullptr && origins.contains(rest.peek()->origin); rest.advance()) {
    pieces.push_back(rest.peek());
    walk(*rest.peek(), [&](const Stmt& stmt) { keeps_loop |= stmt.origin == first->origin; });
  }
  const bool gains_threads = is_parallel_loop(*second) && !is_parallel_loop(*first);
  if (!keeps_loop || (pieces.size() == 1 && second->origin == first->origin && !gains_threads)) return false;

  const std::vector<Stmt> old_nest = {*first};
  std::vector<Stmt> new_nest;
  new_nest.reserve(pieces.size());
  for (const Stmt* piece : pieces) new_nest.push_back(*piece);
  // The pieces of a range each have all the statements.
  const std::multiset<std::uint32_t> leaves = origins_of_leaves(old_nest);
  if (leaves != origins_of_leaves(new_nest) || (leaves.empty() && !gains_threads)) return false;
  if (!only_computes(old_nest) || !only_computes(new_nest)) shared_.diverge();

  shared_.count(Reordering(shared_, old_nest, new_nest).is_proved());
  shared_.first.apply_effects(old_nest, shared_.memory);
  before.advance();
  after = rest;
  return true;
}

}  // namespace tc::smt
