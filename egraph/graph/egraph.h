#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <tc/egraph/graph/node.h>

namespace tc::egraph {

inline constexpr ClassId kFalse = 0;
inline constexpr ClassId kTrue = 1;

/// Which side gives a merged class its head. A constant or a variable always does, whatever is asked.
enum class Prefer : std::uint8_t {
  Older,
  /// The result if it is a sum and the other side an atom, so that enclosing sums can cancel against it.
  Sum,
  Result,
};

/// Classes of equal values under one set of facts. Every operation in it is total.
/// The oldest class of a union is its root, so the order of classes is the order of the input.
class EGraph {
 public:
  EGraph() { clear(); }

  /// Empties the graph and keeps its memory.
  void clear();

  ClassId find(ClassId id) const {
    while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
    return id;
  }

  /// The data of the union that holds `id`.
  const Class& operator[](ClassId id) const { return classes_[find(id)]; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  const Node& head(ClassId id) const { return nodes_[(*this)[id].head]; }
  NodeId origin(ClassId id) const { return classes_[id].origin; }

  /// Each node founds one class, so this counts both.
  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }
  std::uint32_t clock() const { return clock_; }

  /// The operators that were built since the last call.
  OpMask take_operators() { return std::exchange(operators_, 0); }

  /// The facts contradict each other. Nothing merges from then on, and nothing should be extracted.
  bool is_dead() const { return dead_; }
  void mark_dead() { dead_ = true; }

  /// Where forms that no node owns are made. It is emptied with the graph.
  FormArena& scratch() const { return scratch_; }

  /// The class of a node that is already in normal form; see normal_form.h.
  ClassId add(const Shape& shape, const Form& operands, std::uint8_t least_level = 0);

  /// The value of a class over today's atoms.
  Form form(ClassId id) const {
    id = find(id);
    const Node& representative = nodes_[classes_[id].head];
    if (!representative.shape.is_sum()) return {classes_[id].self, 1, id, 0};
    if (representative.flat_at < merged_at_ && !is_flat(representative.operands)) {
      Form result = flattened(representative.operands);
      result.id = id;
      return result;
    }
    representative.flat_at = clock_;
    return {representative.operands.terms, representative.operands.size, id, representative.operands.constant};
  }
  Form atom(ClassId id) const { return {(*this)[id].self, 1, find(id), 0}; }
  Form flattened(const Form& form) const;
  ClassId intern(const Form& form);

  bool is_constant(ClassId id) const {
    const Node& representative = head(id);
    return representative.operands.size == 0 && !representative.shape.is_leaf();
  }
  /// A variable or a load, or the number of one.
  bool is_variable(ClassId id) const {
    const Node& representative = head(id);
    return (representative.shape.is_number() ? head(representative.operands[0].id) : representative).shape.is_leaf();
  }
  /// The variable or load that founded the class, or whose number did. Otherwise kNone.
  ClassId founding_leaf(ClassId id) const {
    if (nodes_[origin(id)].shape.is_number()) id = nodes_[origin(id)].operands[0].id;
    return nodes_[origin(id)].shape.is_leaf() ? id : kNone;
  }
  std::optional<Value> constant(ClassId id) const;
  ClassId literal(Value value);

  Range range(const Form& form) const;

  /// Returns whether the range shrank.
  bool tighten(ClassId id, const Range& range);

  /// Returns whether the classes were apart. Nodes that use them stay stale until they are refreshed.
  bool merge(ClassId matched, ClassId result, Prefer prefer);

  void retire(NodeId id) { nodes_[id].retired = true; }
  bool is_stale(NodeId id) const;
  void mark_fresh(NodeId id) { nodes_[id].built_at = clock_; }

 private:
  bool is_flat(const Form& form) const;
  bool result_keeps_head(ClassId matched, ClassId result, Prefer prefer) const;
  bool mentions(ClassId representative, ClassId other) const;
  bool has_form(ClassId id) const;
  NodeId& slot_for(const Shape& shape, const Form& operands, std::uint32_t hash);
  void grow_table();

  std::vector<Node> nodes_;
  std::vector<Class> classes_;
  mutable std::vector<ClassId> parents_;
  /// Open addressing over all nodes, retired ones included.
  std::vector<NodeId> table_;
  FormArena stored_;
  mutable FormArena scratch_;
  std::uint32_t clock_ = 0;
  std::uint32_t merged_at_ = 0;
  std::uint32_t leaves_ = 0;
  OpMask operators_ = 0;
  bool dead_ = false;
};

}  // namespace tc::egraph
