#include <tc/egraph/scope/fact_stack.h>

#include <algorithm>
#include <utility>

namespace tc::egraph {

std::uint64_t PremiseStack::assume(Expr predicate) {
  premises_.push_back({next_number_, {}, {predicate}});
  return next_number_++;
}

void PremiseStack::retract(std::uint64_t number) noexcept {
  const auto found = std::ranges::lower_bound(premises_, number, {}, &Premise::number);
  leave_to(static_cast<std::size_t>(found - premises_.begin()));
  premises_.erase(found);
}

void PremiseStack::leave_to(std::size_t count) noexcept {
  while (entered_.size() > count) entered_.pop_back();
}

void PremiseStack::suspend_loads() {
  lacks_loads_ |= scope_.has_facts_on_loads();
  scope_.forget_loads([](Expr) { return true; });
}

void PremiseStack::update() {
  if (std::exchange(lacks_loads_, false)) leave_to(0);
  while (entered_.size() < premises_.size()) {
    entered_.push_back(std::make_unique<Scope::Nested>(scope_));
    enter(premises_[entered_.size() - 1]);
  }
}

void PremiseStack::enter(const Premise& premise) {
  if (premise.var) scope_.declare(premise.var.text(), 0);
  for (const Expr fact : premise.facts) {
    if (premise.var) {
      scope_.define(premise.var, fact);
    } else {
      scope_.assume({fact, true, false});
    }
  }
}

}  // namespace tc::egraph
