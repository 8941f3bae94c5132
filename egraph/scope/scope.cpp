#include <tc/egraph/scope/scope.h>

#include <algorithm>
#include <utility>

#include <tc/egraph/budget.h>
#include <tc/ir/analysis/guards.h>

namespace tc::egraph {

void Scope::collect_leaves(Expr e, std::vector<Expr>& leaves) {
  if (e.op() == Op::Literal || std::exchange(seen_[e.id()], true)) return;
  if (e.op() == Op::Var || e.op() == Op::Load || e.is_pure_call()) leaves.push_back(e);
  for (const Expr operand : e.operands()) collect_leaves(operand, leaves);
}

std::vector<Expr> Scope::leaves_of(Expr e) {
  std::vector<Expr> leaves;
  seen_.clear();
  collect_leaves(e, leaves);
  return leaves;
}

bool Scope::mentions(Expr e, std::string_view name) {
  const std::vector<Expr> leaves = leaves_of(e);
  return std::any_of(leaves.begin(), leaves.end(), [name](Expr leaf) { return leaf.text() == name; });
}

void Scope::assume(Fact fact) {
  const Expr condition = fact.condition;
  // A call in one part may change what another part read.
  if (condition.has_extern() && condition.has_load()) return;
  for_each_conjunct(condition, fact.truth, [&](Expr part, bool truth) { add({part, truth, fact.is_evaluated}, {}); });
}

void Scope::define(Expr variable, Expr condition) { add({condition}, variable.text()); }

void Scope::add(Fact fact, std::string_view subject) {
  if (fact.condition.has_extern() || fact.condition.has_verbatim() || fact.condition.has_opaque()) return;
  const auto index = static_cast<std::uint32_t>(facts_.size());
  facts_.push_back({fact, leaves_of(fact.condition), subject});
  if (fact.condition.has_load()) facts_on_loads_.push_back(index);
  for (const Expr leaf : facts_.back().leaves) {
    if (subject.empty() || leaf.text() == subject) names_[leaf.text()].facts.push_back(index);
  }
}

void Scope::retract(std::size_t first, std::size_t end) noexcept {
  const auto erase_from = [&](std::vector<std::uint32_t>& indices) {
    indices.erase(std::ranges::lower_bound(indices, first), std::ranges::lower_bound(indices, end));
  };
  erase_from(facts_on_loads_);
  for (std::size_t index = first; index < end; ++index) {
    for (const Expr leaf : std::exchange(facts_[index].leaves, {})) erase_from(names_.find(leaf.text())->second.facts);
  }
}

void Scope::declare(std::string_view name, std::uint8_t level) {
  Name& declared = names_[name];
  declarations_.push_back({name, declared.first_valid_fact, declared.level});
  declared.first_valid_fact = static_cast<std::uint32_t>(facts_.size());
  declared.level = level;
}

void Scope::enter_loop() {
  constexpr std::uint8_t kDeepestLevel = 16;
  if (level_ < kDeepestLevel) ++level_;
}

std::uint8_t Scope::level_of(Expr e) {
  if (level_ == 0 || e.has_load() || e.has_extern() || e.has_verbatim()) return level_;
  const auto level_of_variable = [this](Expr variable) {
    const auto found = names_.find(variable.text());
    return found == names_.end() ? std::uint8_t{0} : found->second.level;
  };
  if (e.op() == Op::Var) return level_of_variable(e);
  std::uint8_t deepest = 0;
  for (const Expr leaf : leaves_of(e)) deepest = std::max(deepest, level_of_variable(leaf));
  return deepest;
}

void Scope::leave(std::size_t facts, std::size_t declarations, std::uint8_t level) {
  for (; facts_.size() > facts; facts_.pop_back()) {
    const Entry& entry = facts_.back();
    for (const Expr leaf : entry.leaves) {
      if (entry.subject.empty() || leaf.text() == entry.subject) names_[leaf.text()].facts.pop_back();
    }
  }
  while (!facts_on_loads_.empty() && facts_on_loads_.back() >= facts) facts_on_loads_.pop_back();
  for (; declarations_.size() > declarations; declarations_.pop_back()) {
    Name& name = names_[declarations_.back().name];
    name.first_valid_fact = declarations_.back().first_valid_fact;
    name.level = declarations_.back().level;
  }
  // The names view the input's text, which the caller may free once the outermost scope is left.
  if (facts_.empty() && declarations_.empty() && !names_.empty()) names_.clear();
  level_ = level;
}

void Scope::forget_loads(const std::function<bool(Expr load)>& is_changed) {
  // The newest few are checked and all others go, so that a store takes constant time.
  constexpr std::size_t kMostKept = 32;
  std::size_t remaining = facts_on_loads_.size();
  std::erase_if(facts_on_loads_, [&](std::uint32_t index) {
    Entry& entry = facts_[index];
    const auto is_stale = [&](Expr leaf) { return leaf.op() == Op::Load && is_changed(leaf); };
    return entry.is_forgotten =
               remaining-- > kMostKept || std::any_of(entry.leaves.begin(), entry.leaves.end(), is_stale);
  });
}

bool Scope::is_valid(std::uint32_t index) {
  const Entry& entry = facts_[index];
  const auto keeps_meaning = [&](std::string_view name) {
    const auto found = names_.find(name);
    return found == names_.end() || found->second.first_valid_fact <= index;
  };
  // The empty name stands for all names.
  return !entry.is_forgotten && keeps_meaning({}) &&
         std::all_of(entry.leaves.begin(), entry.leaves.end(), [&](Expr leaf) { return keeps_meaning(leaf.text()); });
}

const std::vector<Fact>& Scope::facts_about(Expr e) {
  selected_.clear();
  if (facts_.empty()) return selected_;

  std::vector<Expr> pending = leaves_of(e);
  const std::size_t direct = pending.size();
  std::vector<std::uint32_t> chosen;
  std::size_t limit = ~std::size_t{0};
  seen_.clear();
  for (std::size_t i = 0; i < pending.size() && chosen.size() < limit; ++i) {
    if (i == direct) limit = chosen.size() + kMostIndirectFacts;
    const auto found = names_.find(pending[i].text());
    if (found == names_.end()) continue;
    // The oldest facts are the bounds of the name, and the newest are the nearest guards.
    const std::vector<std::uint32_t>& all = found->second.facts;
    const auto first = static_cast<std::size_t>(
        std::lower_bound(all.begin(), all.end(), found->second.first_valid_fact) - all.begin());
    for (std::size_t at = first; at < all.size(); ++at) {
      if (at == first + (kMostFactsPerName / 2)) at = std::max(at, all.size() - (kMostFactsPerName / 2));
      if (std::exchange(seen_[all[at]], true) || !is_valid(all[at])) continue;
      chosen.push_back(all[at]);
      pending.insert(pending.end(), facts_[all[at]].leaves.begin(), facts_[all[at]].leaves.end());
    }
  }
  std::sort(chosen.begin(), chosen.end());
  for (const std::uint32_t index : chosen) selected_.push_back(facts_[index].fact);
  return selected_;
}

}  // namespace tc::egraph
