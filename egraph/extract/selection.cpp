#include <tc/egraph/budget.h>
#include <tc/egraph/extract/selection.h>

#include <algorithm>

// Picks one choice for each class. Finding the cheapest DAG in an e-graph is NP-hard, so this is a local search. It
// starts from the cheapest trees, found by iterating to a fixed point as egg's extractor does. It then swaps one pick
// at a time while the cost of the DAG falls. Reference counts give the price of a swap: a class is paid for when it
// gains its first user, and refunded when it loses its last.
//
// The picks never form a cycle. Among the trees that holds because a choice costs more than each of its operands, and a
// swap is refused if the new choice reaches its own class.
//
// For example, let an addition cost 1, and let the root need both `t = a + b + c + 1` and `u = a + b + c + d`. As a
// tree, `u` costs 3 when it is written flat and 5 as `t + d - 1`, so the flat sum is picked first. But `t` already has
// a user, so the second choice adds only 2 to the DAG, and the swap is made.
namespace tc::egraph {

std::int64_t Selection::tree_cost(const Choice& choice) {
  // A tree's cost can double with each level, and must not come to look impossible by that.
  constexpr std::int64_t kHuge = kImpossible / 4;
  if (choice.is_banned) return kImpossible;
  std::int64_t total = choice.cost;
  std::int64_t dearest = 0;
  for (const Term& operand : choice.operands) {
    const std::int64_t cost = states_[operand.id].tree_cost;
    if (cost == kImpossible) return kImpossible;
    total = std::min(total + cost, kHuge);
    dearest = std::max(dearest, cost);
  }
  // A choice must cost more than each operand, even if it is free or the total is capped, or picks could form a cycle.
  return choice.operands.size == 0 ? total : std::max(total, dearest + 1);
}

void Selection::pick_cheapest_trees() {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const ClassId id : choices_.classes()) {
      for (Choice& choice : choices_.of(id)) {
        if (choice.cost >= states_[id].tree_cost) continue;
        const std::int64_t cost = tree_cost(choice);
        if (cost >= states_[id].tree_cost) continue;
        states_[id] = {&choice, cost};
        has_changed = true;
      }
    }
  }
}

/// Counts one more or one fewer user of the choice's operands. Returns the cost that comes or goes with it.
std::int64_t Selection::use(const Choice& choice, int change) {
  std::int64_t total = choice.cost;
  for (const Term& operand : choice.operands) {
    State& state = states_[operand.id];
    state.users += change;
    if (state.users == (change > 0 ? 1 : 0)) total += use(*state.pick, change);
  }
  return total;
}

/// Whether `target` lies below the choice under the present picks. The caller starts a search by raising `searches_`.
bool Selection::reaches(const Choice& choice, ClassId target) {
  return std::any_of(choice.operands.begin(), choice.operands.end(), [&](const Term& operand) {
    State& state = states_[operand.id];
    return operand.id == target ||
           (std::exchange(state.visited_in, searches_) != searches_ && reaches(*state.pick, target));
  });
}

/// Returns what that saves. The new choice is counted first, so that what both need is never walked.
std::int64_t Selection::swap_users(const Choice& from, const Choice& to) {
  const std::int64_t added = use(to, 1);
  return use(from, -1) - added;
}

bool Selection::improve_class(ClassId id) {
  const std::span<Choice> all = choices_.of(id);
  Choice* const before = states_[id].pick;
  if (all.size() < 2) return false;
  Choice* best = before;
  std::int64_t best_gain = 0;
  for (Choice& choice : all) {
    if (&choice == before || tree_cost(choice) == kImpossible) continue;
    const std::int64_t gain = swap_users(*before, choice);
    swap_users(choice, *before);
    if (gain <= best_gain) continue;
    ++searches_;
    if (reaches(choice, id)) continue;
    best = &choice;
    best_gain = gain;
  }
  if (best == before) return false;
  swap_users(*before, *best);
  states_[id].pick = best;
  return true;
}

/// Swaps single picks, from the root down, while that lowers the cost of the DAG. Returns that cost.
std::int64_t Selection::improve(ClassId root, int passes) {
  const std::span<const ClassId> classes = choices_.classes();
  states_[root].users = 1;
  use(*pick(root), 1);
  bool has_changed = true;
  for (int pass = 0; pass < passes && has_changed; ++pass) {
    has_changed = false;
    for (auto id = classes.rbegin(); id != classes.rend(); ++id)
      has_changed |= states_[*id].users > 0 && improve_class(*id);
  }
  return use(*pick(root), -1);
}

bool Selection::select(ClassId root, int passes) {
  const std::span<const ClassId> classes = choices_.classes();
  states_.assign(std::ranges::max(classes) + 1, {});
  pick_cheapest_trees();
  if (pick(root) == nullptr) return false;
  if (passes == 0 || classes.size() > kMostClassesForSwaps) return true;
  const std::int64_t from_trees = improve(root, passes);
  if (!choices_.has_sharing()) return true;

  // The cheapest trees may give up sharing that the input has, so the input's picks are a second start.
  saved_.clear();
  for (const ClassId id : classes) saved_.push_back(pick(id));
  for (const ClassId id : classes) {
    const std::span<Choice> all = choices_.of(id);
    if (all.empty() || all[0].kind != Choice::Kind::Source || pick(id) == all.data() ||
        tree_cost(all[0]) == kImpossible)
      continue;
    ++searches_;
    if (!reaches(all[0], id)) states_[id].pick = all.data();
  }
  if (improve(root, passes) >= from_trees) {
    for (std::size_t i = 0; i < classes.size(); ++i) states_[classes[i]].pick = saved_[i];
  }
  return true;
}

}  // namespace tc::egraph
