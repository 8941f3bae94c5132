#include <tc/egraph/scope/premise_stack.h>

#include <algorithm>

namespace tc::egraph {

std::uint64_t PremiseStack::assume(Expr predicate) {
  premises_.push_back({next_number_, {}, predicate, {}});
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

void PremiseStack::update() {
  while (entered_.size() < premises_.size()) {
    entered_.push_back(std::make_unique<Scope::Nested>(scope_));
    enter(premises_[entered_.size() - 1]);
  }
}

void PremiseStack::enter(const Premise& premise) {
  const auto& [number, var, value, end] = premise;
  if (!var) {
    scope_.assume({value, true, false});
    return;
  }
  scope_.declare(var.text(), 0);
  // A binding outlasts stores that nobody reports, so it may say nothing about memory. And a part that mentions the
  // name means the variable that this one hides.
  const auto is_usable = [&](Expr e) { return !e.has_load() && !scope_.mentions(e, premise.var.text()); };
  if (!end) {
    if (is_usable(value)) scope_.define_as(context_, var, value);
    return;
  }
  if (is_usable(value)) scope_.define(var, context_.binary(Op::Ge, var, value));
  if (is_usable(end)) scope_.define(var, context_.binary(Op::Lt, var, end));
}

}  // namespace tc::egraph
