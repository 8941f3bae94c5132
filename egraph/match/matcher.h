#pragma once

#include <functional>
#include <span>
#include <vector>

#include <tc/egraph/saturate/observer.h>

namespace tc::egraph {

/// Runs a MatchProgram on a node. It adds the nodes of the results, and merges nothing.
class Matcher {
 public:
  Matcher(EGraph& graph, Ladder& ladder, Statistics& statistics)
      : graph_(graph), ladder_(ladder), statistics_(statistics) {}

  /// The classes that the rule says the node equals. A Final rule stops at its first result that is of use.
  std::span<const ClassId> match(const MatchProgram& program, NodeId id);

  /// Runs a program that ends in a Report, and calls `on_report` each time it gets there.
  void probe(const MatchProgram& program, NodeId id, std::function<void(const Form&)> on_report) {
    on_report_ = std::move(on_report);
    match(program, id);
  }

  /// Matching takes from `steps`, and finds nothing once they are spent. `observer` may be null.
  void start(std::int64_t steps, Observer* observer) {
    steps_left_ = steps;
    observer_ = observer;
  }
  bool is_spent() const { return steps_left_ < 0; }

 private:
  // Each returns whether to stop searching.
  bool run(const Instruction* step);
  bool conclude();
  bool each_node(const Instruction* step);
  bool each_operand(const Instruction* step);
  bool each_sum(const Instruction* step);
  bool each_term(const Instruction* step);
  bool each_factor(const Instruction* step);
  bool each_coefficient(const Instruction* step);

  /// Performs a step that has one outcome. Returns whether it succeeded.
  bool perform(const Instruction& step);

  void load_operands(const Instruction* step, NodeId id);
  bool is_visible(const Node& node) const { return !node.retired || program_->sees_replaced_nodes; }
  bool has_any(ClassId id, OpMask ops) const;
  Form join(const Shape& shape, const Form& list, const Form* extra = nullptr);
  Instance instance() { return {graph_, ladder_, *program_, registers_}; }

  EGraph& graph_;
  Ladder& ladder_;
  Statistics& statistics_;
  const MatchProgram* program_ = nullptr;
  Observer* observer_ = nullptr;
  std::function<void(const Form&)> on_report_;
  NodeId root_ = kNone;
  Registers registers_;
  std::vector<ClassId> results_;
  std::int64_t steps_left_ = 0;
};

}  // namespace tc::egraph
