#include <tc/egraph/scope/fact_stack.h>

#include <algorithm>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/measures.h>

namespace tc::egraph {

std::uint64_t FactStack::assume(Expr predicate) {
  entries_.push_back({next_number_, {}, {predicate}});
  return next_number_++;
}

void FactStack::retract(std::uint64_t number) noexcept {
  const auto found = std::ranges::lower_bound(entries_, number, {}, &Entry::number);
  if (std::cmp_less(found - entries_.begin(), entered_.size())) scope_.retract(found->first, found->end);
  found->facts.clear();
  found->is_gap = true;
  for (++gaps_; !entries_.empty() && entries_.back().is_gap; --gaps_) entries_.pop_back();
  leave_to(entries_.size());
  if (2 * gaps_ <= entries_.size()) return;
  leave_to(0);
  gaps_ -= std::erase_if(entries_, [](const Entry& entry) { return entry.is_gap; });
}

void FactStack::leave_to(std::size_t count) noexcept {
  while (entered_.size() > count) entered_.pop_back();
}

void FactStack::suspend_loads() {
  lacks_loads_ |= scope_.has_facts_on_loads();
  scope_.forget_loads([](Expr) { return true; });
}

void FactStack::update() {
  if (std::exchange(lacks_loads_, false)) leave_to(0);
  while (entered_.size() < entries_.size()) {
    entered_.push_back(std::make_unique<Scope::Nested>(scope_));
    enter(entries_[entered_.size() - 1]);
  }
}

std::vector<Fact> FactStack::all_about(Expr e) const {
  // The newest first, each with the variable that it defines, if any.
  std::vector<std::pair<Fact, Expr>> valid;
  NameSet hidden;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    for (const Expr fact : entry->facts) {
      for_each_conjunct(fact, true, [&](Expr part, bool truth) {
        if (!has_events(fact) && !mentions_any(part, hidden)) valid.push_back({{part, truth, false}, entry->var});
      });
    }
    if (entry->var) hidden.insert(entry->var.text());
  }
  NameSet reached;
  const auto reach = [&](Expr root) {
    for (const Expr part : parts_of(root)) {
      if (part.op() == Op::Var || part.op() == Op::Load) reached.insert(part.text());
    }
  };
  reach(e);
  std::vector<Fact> linked;
  const auto take = [&](const std::pair<Fact, Expr>& each) {
    const auto& [fact, var] = each;
    if (!mentions_any(var ? var : fact.condition, reached)) return false;
    reach(fact.condition);
    linked.push_back(fact);
    return true;
  };
  while (std::erase_if(valid, take) > 0) {
  }
  return linked;
}

void FactStack::enter(Entry& entry) {
  ++times_entered_;
  entry.first = scope_.size();
  if (entry.var) scope_.declare(entry.var.text(), 0);
  for (const Expr fact : entry.facts) {
    if (entry.var) {
      scope_.define(entry.var, fact);
    } else {
      scope_.assume({fact, true, false});
    }
  }
  entry.end = scope_.size();
}

}  // namespace tc::egraph
