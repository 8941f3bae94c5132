#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <string_view>
#include <tuple>
#include <vector>

#include <tc/egraph/graph/egraph.h>
#include <tc/egraph/graph/id_map.h>
#include <tc/ir/analysis/mixed_types.h>
#include <tc/ir/context.h>

namespace tc::egraph {

/// The depth of the innermost loop whose trips change a variable or a load.
using LevelOf = std::function<std::uint8_t(Expr leaf)>;

/// Puts pure scalar expressions into the graph, and remembers the class of each.
class Loader {
 public:
  explicit Loader(EGraph& graph) : graph_(graph) {}

  /// Call with EGraph::clear. `level_of` must outlive the loading.
  void clear(const LevelOf& level_of);

  /// Call before loading a call of a defined function, which joins the class of its body. `context` is the call's.
  void expand_calls_in(Context& context) { context_ = &context; }

  /// Whether an operation that `depends_on_back_end` is kept from the rules, which know only our meaning of it.
  void hide_back_end_differences(bool hides) { hides_back_end_differences_ = hides; }

  /// Until this is called, what is loaded is taken to be a fact or a question, which no rule will rewrite.
  void start_subject() { is_for_reasoning_ = false; }

  ClassId load(Expr e);

  /// The body that was loaded with such a call.
  Expr expansion(Expr call) const { return *expansions_.find(call.id()); }

  /// `e` as a condition, of sort bool.
  ClassId load_truth(Expr e);

  /// The operands of the expressions that stand for themselves. No node leads to them.
  const std::vector<ClassId>& hidden_operands() const { return hidden_operands_; }

  bool has_loaded(Expr e) const { return classes_.find(e.id()) != nullptr; }

  /// For an expression that was loaded, or lies under one.
  ClassId class_of(Expr e) const { return graph_.find(*classes_.find(e.id())); }

  /// An expression with the name and type that a Var or Load node's payload stands for.
  Expr symbol(std::uint64_t payload) const { return symbols_[payload]; }

 private:
  ClassId load_part(Expr e);
  ClassId load_leaf(Expr e);
  ClassId load_linear(Expr e);
  ClassId load_operator(Expr e);
  ClassId arithmetic_twin(Expr e, std::span<const Form> operands);
  ClassId as_itself(Expr e);
  ClassId load_defined_call(Expr e);
  ClassId unflattened(Expr e, const Form& a, const Form& b);
  void flatten(ClassId id);

  EGraph& graph_;
  const LevelOf* level_of_ = nullptr;
  Context* context_ = nullptr;
  IdMap<ClassId> classes_;
  IdMap<Expr> expansions_;
  std::vector<Expr> symbols_;
  std::vector<ClassId> hidden_operands_;
  MixedTypes shares_;
  bool is_for_reasoning_ = true;
  bool hides_back_end_differences_ = false;
  boost::unordered_flat_map<std::tuple<Op, std::string_view, Type>, std::uint64_t> buffers_;
};

}  // namespace tc::egraph
