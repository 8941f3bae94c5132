#include <tc/egraph/decide/graph_facts.h>

#include <algorithm>

#include <tc/egraph/graph/analysis.h>

namespace tc::egraph {
namespace {

Range range_of(Claim claim) { return Range::exactly(claim.truth ? 1 : 0); }

bool bounds_one_leaf(const EGraph& graph, const Node& node, bool truth) {
  if (!node.shape.is_integer_test()) return false;
  const Node& tested = graph.node(graph.origin(node.operands[0].id));
  const bool is_single = tested.shape.is_sum() && tested.operands.size == 1;
  if (graph.founding_leaf(is_single ? tested.operands[0].id : tested.owner) == kNone) return false;
  const Range result = range_of_test(node.shape.op, graph.range(is_single ? tested.operands : node.operands));
  return result == Range::exactly(truth ? 1 : 0);
}

}  // namespace

void GraphFacts::assume(Claim claim) {
  const Node node = graph_.node(graph_.origin(claim.id));
  const bool is_known = graph_[claim.id].range == range_of(claim);
  if (is_known) return;
  if (node.shape.op == Op::Not) {
    assume({node.operands[0].id, !claim.truth});
  } else if (node.shape.op == (claim.truth ? Op::And : Op::Or)) {
    for (const Term& operand : node.operands) assume({operand.id, claim.truth});
  } else {
    constrain(graph_, claim.id, range_of(claim));
    entries_.push_back({claim, graph_[claim.id].support, bounds_one_leaf(graph_, node, claim.truth)});
  }
  graph_.tighten(claim.id, range_of(claim));
}

bool GraphFacts::has_relations() const {
  return std::any_of(entries_.begin(), entries_.end(), [](const Entry& fact) { return !fact.is_in_range; });
}

void GraphFacts::propagate() {
  constexpr int kMostPasses = 3;
  if (!has_relations()) return;
  for (int pass = 0; pass < kMostPasses && !graph_.is_dead(); ++pass) {
    const std::uint32_t started_at = graph_.clock();
    for (NodeId id = 0; id < graph_.size(); ++id) graph_.tighten(id, range_of(graph_, graph_.node(id)));
    for (const Entry& fact : entries_) constrain(graph_, fact.claim.id, range_of(fact.claim));
    if (graph_.clock() == started_at) return;
  }
}

}  // namespace tc::egraph
