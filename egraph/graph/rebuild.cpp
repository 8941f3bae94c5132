#include <tc/egraph/graph/rebuild.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include <tc/egraph/graph/analysis.h>
#include <tc/egraph/graph/normal_form.h>

// Restores the normal form and congruence after merges. As in egg this work is deferred, but there are no parent lists
// and nodes never change. A pass goes over all nodes from the oldest, so operands tend to come before their users. A
// node is stale if an operand has been merged away or has a new head. It is then built again from today's operands, its
// class is merged with the result, and the old node retires. A node that is not stale only has its range brought up to
// date.
//
// Once a pass changes nothing, no live node is stale: its operands are roots, and the terms of a sum are sorted atoms.
// Stopping before that leaves some equalities unfound, but none that is wrong.
//
// For example, let the class of `b` be merged into that of `a`. Building `floordiv(b, 4)` again finds `floordiv(a, 4)`
// in the hash table, so those two classes merge. That makes the sum `floordiv(a, 4) - floordiv(b, 4)` stale, and
// building it again gives 0.
namespace tc::egraph {
namespace {

ClassId built_anew(EGraph& graph, const Node& node) {
  if (node.shape.is_sum()) return graph.intern(node.operands);
  boost::container::small_vector<Form, 4> operands;
  for (const Term& operand : node.operands) operands.push_back(graph.form(operand.id));
  return graph.intern(build(graph, node.shape, std::span<const Form>(operands.data(), operands.size())));
}

bool has_merged_operand(const EGraph& graph, const Node& node) {
  return std::any_of(node.operands.begin(), node.operands.end(),
                     [&](const Term& operand) { return graph.find(operand.id) != operand.id; });
}

/// Tightens the node's class by what its operands now say. A class that is left with one value merges with that
/// constant.
void update_range(EGraph& graph, NodeId id) {
  const Node& node = graph.node(id);
  const ClassId owner = node.owner;
  const bool has_news = std::any_of(node.operands.begin(), node.operands.end(),
                                    [&](const Term& operand) { return graph[operand.id].changed_at > node.built_at; });
  if (has_news) graph.tighten(owner, range_of(graph, node));
  graph.mark_fresh(id);
  if (graph[owner].range.is_point() && !graph.is_constant(owner)) {
    graph.merge(owner, graph.intern(value_of(graph, owner)), Prefer::Result);
  }
}

}  // namespace

bool refresh(EGraph& graph, NodeId id) {
  if (graph.node(id).built_at == graph.clock() && !graph[id].range.is_point()) return true;
  if (!graph.is_stale(id)) {
    update_range(graph, id);
    return true;
  }
  const Node node = graph.node(id);
  // A sum that was left unflattened has no normal form to return to.
  if (node.shape.is_linear() && !node.shape.is_sum()) {
    graph.retire(id);
    return false;
  }
  const bool was_head = graph[node.owner].head == id;
  const std::uint32_t size_before = graph.size();
  const ArenaScope scope(graph.scratch());
  try {
    const bool was_flat = !node.shape.is_sum() || graph.flattened(node.operands) == node.operands;
    const ClassId result = built_anew(graph, node);
    // What replaces a head should be the head in its turn.
    const bool was_apart = graph.merge(node.owner, result, was_head ? Prefer::Result : Prefer::Older);
    // If only the head of an operand changed, the node may have built to itself. It then stays live.
    const bool is_replaced = was_apart || graph.size() != size_before || !was_flat || has_merged_operand(graph, node) ||
                             graph.is_constant(result);
    if (!is_replaced) {
      graph.tighten(node.owner, range_of(graph, node));
      graph.mark_fresh(id);
      return true;
    }
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): such a node retires like any other.
  }
  graph.retire(id);
  return false;
}

bool rebuild(EGraph& graph) {
  constexpr int kMostPasses = 16;
  for (int pass = 0; pass < kMostPasses && !graph.is_dead(); ++pass) {
    const std::uint32_t started_at = graph.clock();
    for (NodeId id = 0, count = graph.size(); id < count; ++id) {
      if (!graph.node(id).retired) refresh(graph, id);
    }
    if (graph.clock() == started_at) return true;
  }
  return false;
}

std::string broken_invariant(const EGraph& graph) {
  std::uint32_t listed = 0;
  for (ClassId id = 0; id < graph.size(); ++id) {
    if (graph.find(id) != id) continue;
    const auto fault = [id](const char* what) { return "class " + std::to_string(id) + ": " + what; };
    if (graph.find(graph.head(id).owner) != id) return fault("its head belongs to another class");
    if (graph[id].range.is_empty()) return fault("its range is empty");
    for (NodeId at = graph[id].first; at != kNone; at = graph.node(at).next, ++listed) {
      const Node& node = graph.node(at);
      if (graph.find(node.owner) != id) return fault("it lists another class's node");
      if (node.shape.sort != graph[id].sort) return fault("its nodes differ in sort");
      if (node.retired) continue;
      if (graph.is_stale(at)) return fault("a live node is stale");
      const auto out_of_order = [&](const Term& a, const Term& b) {
        return node.shape.is_sum() ? a.id >= b.id : a.id > b.id;
      };
      const bool is_sorted =
          std::adjacent_find(node.operands.begin(), node.operands.end(), out_of_order) == node.operands.end();
      if ((node.shape.is_sum() || node.shape.commutes()) && !is_sorted) return fault("operands are out of order");
      if (!node.shape.is_sum()) continue;
      for (const Term& term : node.operands) {
        if (term.coefficient == 0) return fault("a coefficient is 0");
        if (graph.head(term.id).shape.is_sum()) return fault("a sum is not flat");
      }
    }
  }
  return listed == graph.size() ? "" : "a node is in no class";
}

}  // namespace tc::egraph
