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
#include <set>

#include <tc/ir/smt/verify/comparison.h>
#include <tc/ir/smt/verify/conflicts.h>
#include <tc/ir/smt/verify/lookahead.h>
#include <tc/ir/smt/verify/nest.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {
namespace {

using Access = Nest::Access;
using Site = Nest::Site;

constexpr std::size_t kMostAccesses = 2000;
constexpr std::size_t kMostReorderingQuestions = 500;

bool has_body(const Stmt& stmt) { return stmt.as<For>() != nullptr || stmt.as<If>() != nullptr; }

std::multiset<std::uint32_t> origins_of_leaves(const std::vector<Stmt>& stmts) {
  std::multiset<std::uint32_t> origins;
  walk(stmts, [&](const Stmt& stmt) {
    if (!has_body(stmt)) origins.insert(stmt.origin);
  });
  return origins;
}

class Reordering {
 public:
  Reordering(Obligations& shared, const std::vector<Stmt>& before, const std::vector<Stmt>& after)
      : shared_(shared),
        context_(shared.context),
        stmts_(before),
        before_(shared, shared.first, before),
        after_(shared, shared.second, after, &before_) {}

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
    const auto use = [&](const Access& access) {
      return Conflicts::Use{access.cell, before_.sites()[access.site].domain};
    };
    const auto [meet, equal] = conflicts_.meeting_of(use(first), use(second));
    const Order was(before_, first.site, second.site, equal);
    const Order is(after_, places_.at(first.site), places_.at(second.site), equal);
    if (was == is && std::ranges::none_of(is.levels, &Order::Level::is_parallel)) return true;
    if (was.levels.empty() && !was.is_first_earlier) return true;
    if (is.levels.empty() && !is.is_second_earlier) return true;
    const Expr swap = conjoin(context_, conflicts_.allows(was, Op::Lt), conflicts_.allows(is, Op::Gt));
    return conflicts_.is_impossible(conjoin(context_, meet, swap));
  }

  Obligations& shared_;
  Context& context_;
  const std::vector<Stmt>& stmts_;
  const Nest before_;
  const Nest after_;
  /// For each site of `after_`, the one of `before_` that it was.
  std::vector<std::size_t> models_;
  /// The way back, for the sites that have no copies.
  std::map<std::size_t, std::size_t> places_;
  Conflicts conflicts_{shared_, before_, kMostReorderingQuestions};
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
