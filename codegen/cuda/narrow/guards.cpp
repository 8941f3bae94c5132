#include <tc/codegen/cuda/narrow/guards.h>

#include <algorithm>

namespace tc::cuda {
namespace {

/// How many parts of one condition are looked at, and how many leads are kept for one expression.
constexpr int kMostParts = 32;

/// Its value depends on its variables alone.
bool is_steady(Expr expr) { return !expr.has_load() && !expr.has_extern(); }

}  // namespace

void Guards::learn(Expr condition, bool truth, const RangeOf& range_of) {
  // Twice, since `n < S0` bounds the magnitude of `n` only once `n >= 0` is known.
  for (int round = 0; round < 2; ++round) {
    int budget = kMostParts;
    learn_parts(condition, truth, range_of, budget);
  }
}

void Guards::learn_parts(Expr condition, bool truth, const RangeOf& range_of, int& budget) {
  const Op op = condition.op();
  if (--budget < 0) return;
  if (op == Op::Not) return learn_parts(condition[0], !truth, range_of, budget);
  if (op == (truth ? Op::And : Op::Or)) {
    for (const Expr part : condition.operands()) learn_parts(part, truth, range_of, budget);
  }
  if (!is_ordering(op) || !is_index(condition[0].type()) || !is_index(condition[1].type())) return;
  const bool smaller_first = (op == Op::Lt || op == Op::Le) == truth;
  const bool is_strict = (op == Op::Lt || op == Op::Gt) == truth;
  learn_order(condition[smaller_first ? 0 : 1], condition[smaller_first ? 1 : 0], is_strict ? 1 : 0, range_of, budget);
}

void Guards::learn_order(Expr smaller, Expr larger, int gap, const RangeOf& range_of, int& budget) {
  if (--budget < 0 || !is_index(smaller.type()) || !is_index(larger.type())) return;
  Range low = refined(smaller, range_of(smaller));
  Range high = refined(larger, range_of(larger));
  low.high = std::min(low.high, high.high - gap);
  high.low = std::max(high.low, low.low + gap);
  if (low.is_natural()) low.most = tighter(low.most, high.most);
  note(smaller, low);
  note(larger, high);
  if (is_steady(smaller) && is_steady(larger)) {
    const std::vector<Lead>* earlier = leads_.find(larger);
    std::vector<Lead> leads = earlier != nullptr && earlier->size() < kMostParts ? *earlier : std::vector<Lead>();
    leads.push_back({epoch_, smaller, gap});
    leads_.add(larger, std::move(leads));
  }
  if (smaller.op() == Op::Max) {
    for (const Expr arm : smaller.operands()) learn_order(arm, larger, gap, range_of, budget);
  }
  if (larger.op() == Op::Min) {
    for (const Expr arm : larger.operands()) learn_order(smaller, arm, gap, range_of, budget);
  }
}

void Guards::note(Expr expr, const Range& range) {
  if (is_steady(expr) && expr.op() != Op::Literal) facts_.add(expr, {epoch_, range});
}

Range Guards::refined(Expr expr, const Range& range) const {
  Range cut = range;
  if (const Fact* fact = facts_.find(expr); fact != nullptr && fact->epoch == epoch_) {
    cut.low = std::max(cut.low, fact->range.low);
    cut.high = std::min(cut.high, fact->range.high);
    cut.most = tighter(cut.most, fact->range.most);
  }
  const std::vector<Lead>* leads = expr.op() == Op::Sub ? leads_.find(expr[0]) : nullptr;
  for (std::size_t i = 0; leads != nullptr && i < leads->size(); ++i) {
    const Lead& lead = (*leads)[i];
    if (lead.epoch == epoch_ && lead.smaller == expr[1]) cut.low = std::max<Wide>(cut.low, lead.gap);
  }
  // An empty range means that the place is never reached.
  return cut.low <= cut.high ? cut : range;
}

}  // namespace tc::cuda
