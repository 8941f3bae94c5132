#pragma once

#include <vector>

#include <tc/egraph/decide/graph_facts.h>
#include <tc/egraph/decide/problem.h>
#include <tc/egraph/graph/id_map.h>

namespace tc::egraph {

inline constexpr Wide kWideBound = Wide{1} << 30;

/// Says in a Problem what classes mean. It only reads the graph.
class Encoder {
 public:
  Encoder(const EGraph& graph, Problem& problem) : graph_(graph), problem_(problem) {}

  /// Call with Problem::clear. Bounds as wide as a type's are left out unless `with_wide_bounds`: they seldom decide
  /// anything but overflow, and they slow every elimination.
  void clear(bool with_wide_bounds);

  FormulaId goal(Claim claim);
  FormulaId fact(Claim claim);

  /// `lo <= value`, `value <= hi`.
  FormulaId at_least(ClassId value, Wide lo);
  FormulaId at_most(ClassId value, Wide hi);

  /// Whether something was taken as a free unknown although it has a meaning, such as a bit operation or a product.
  bool is_beyond_linear() const { return has_opaque_ || problem_.products() != 0; }
  /// That, or a class was met inside its own definition.
  bool is_approximate() const { return has_cycle_ || is_beyond_linear(); }

  bool has_quotients() const { return !quotients_.empty(); }

  /// The integer variables and loads met so far, and their unknowns.
  const std::vector<std::pair<ClassId, int>>& leaves() const { return leaves_; }

 private:
  struct Quotient {
    ClassId dividend;
    ClassId divisor;
    bool is_floor;
    int unknown;
  };

  NodeId defining_node(ClassId id) const;
  const Row& value(ClassId id);
  const Row& node_value(const Node& node);
  const Row& sum(const Form& form);
  Row& multiply(const Row& a, const Row& b);
  const Row& extremum(const Node& node);
  const Row& choice(ClassId condition, const Row& then, const Row& otherwise, const Range& range);
  bool is_multiple(const Row& dividend, const Row& divisor);
  const Row& division(const Node& node);
  int quotient(const Node& node, const Row& dividend, const Row& divisor);
  const Row& absolute(const Node& node);
  const Row& free_value(const Range& range);
  int add_unknown(const Range& range);
  void restrict(int unknown, FormulaId ceiling, FormulaId floor);
  Row& row_of(int unknown);
  FormulaId no_less(const Row& a, const Row& b, Wide margin = 0);

  FormulaId formula(ClassId id, bool truth);
  FormulaId node_formula(NodeId id, bool truth);
  FormulaId test(const Node& node, bool truth);

  const EGraph& graph_;
  Problem& problem_;
  /// By node. Null while the node is being encoded.
  IdMap<const Row*> values_;
  /// By node and truth.
  IdMap<FormulaId> formulas_;
  std::vector<Quotient> quotients_;
  std::vector<std::pair<ClassId, int>> leaves_;
  int depth_ = 0;
  bool in_fact_ = false;
  bool with_wide_bounds_ = false;
  bool has_opaque_ = false;
  bool has_cycle_ = false;
};

}  // namespace tc::egraph
