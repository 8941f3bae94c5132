#include <tc/egraph/scope/call_order.h>

#include <algorithm>
#include <string>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/definition.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {

bool CallOrder::is_open(Expr e) {
  if (e.op() == Op::Load || is_foreign(e.op()) || is_lazy(e.op()) || is_defined_call(e)) return false;
  const bool may_trap = is_dividing(e) && !is_float(e.type()) && e[1].op() != Op::Literal;
  return (has_events(e) || !may_trap) && is_known(e.type()) && std::ranges::all_of(e.operands(), is_known, &Expr::type);
}

Expr CallOrder::hide(Expr e, int depth) {
  // Each operation above a call is tried in turn, which without this limit would take quadratic time.
  constexpr int kDeepest = 16;
  constexpr std::size_t kLongestName = 40;
  if (is_literal_or_var(e.op())) return e;
  if (const auto found = seen_.find(e); found != seen_.end()) return found->second;
  const bool is_call = has_events(e);
  Expr made;
  if (is_open(e) && !(is_call && (depth == kDeepest || sealed_.contains(e)))) {
    std::vector<Expr> operands;
    for (const Expr operand : e.operands()) operands.push_back(hide(operand, depth + 1));
    made = context_.with_operands(e, operands);
  } else {
    // `--explain` shows the name.
    made = context_.var(abridged(e, kLongestName) + '#' + std::to_string(places_.size() + 1), e.type());
    scope_.declare(made.text(), scope_.level_of(e));
    originals_.emplace(made, e);
    places_.emplace(made, Place{calls_, is_call});
    calls_ += is_call ? 1 : 0;
    if (is_call) seen_.clear();
  }
  return is_call ? made : seen_[e] = made;
}

bool CallOrder::keeps_order(Expr e, bool is_certain, bool is_portable) {
  if (seen_.contains(e)) return true;
  const int calls_before = calls_;
  if (const auto found = places_.find(e); found != places_.end()) {
    const Place place = found->second;
    if (place.calls_before != calls_ || (place.is_call && !is_certain)) return false;
    calls_ += place.is_call ? 1 : 0;
    if (place.is_call) seen_.clear();
  }
  is_certain = is_certain && !is_defined_call(e) && !(is_portable && is_dividing(e));
  for (std::size_t i = 0; i < e.operands().size(); ++i) {
    if (!keeps_order(e[i], is_certain && !is_guarded(e, i), is_portable)) return false;
  }
  if (calls_ == calls_before) seen_.emplace(e, e);
  return true;
}

Expr CallOrder::restore(Expr e, bool is_portable) {
  const int all_calls = std::exchange(calls_, 0);
  seen_.clear();
  return keeps_order(e, true, is_portable) && calls_ == all_calls ? substitute(context_, e, originals_) : Expr();
}

}  // namespace tc::egraph
