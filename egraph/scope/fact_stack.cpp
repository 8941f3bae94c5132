#include <tc/egraph/scope/fact_stack.h>

#include <algorithm>
#include <utility>

namespace tc::egraph {

std::uint64_t FactStack::assume(Expr predicate) {
  entries_.push_back({next_number_, {}, {predicate}});
  return next_number_++;
}

void FactStack::retract(std::uint64_t number) noexcept {
  const auto found = std::ranges::lower_bound(entries_, number, {}, &Entry::number);
  leave_to(static_cast<std::size_t>(found - entries_.begin()));
  entries_.erase(found);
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

void FactStack::enter(const Entry& entry) {
  if (entry.var) scope_.declare(entry.var.text(), 0);
  for (const Expr fact : entry.facts) {
    if (entry.var) {
      scope_.define(entry.var, fact);
    } else {
      scope_.assume({fact, true, false});
    }
  }
}

}  // namespace tc::egraph
