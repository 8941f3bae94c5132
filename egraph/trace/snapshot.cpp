#include <tc/egraph/trace/replay.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include <tc/egraph/extract/sum_layout.h>
#include <tc/egraph/graph/normal_form.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/text/printer.h>

namespace tc::egraph {
namespace {

std::string sum_label(const Form& sum) {
  std::string label;
  const auto append = [&](std::int64_t value, const std::string& operand) {
    const std::string digits = std::to_string(value).substr(value < 0 ? 1 : 0);
    label += label.empty() ? (value < 0 ? "-" : "") : (value < 0 ? " - " : " + ");
    label += operand.empty() ? digits : (digits == "1" ? operand : digits + '*' + operand);
  };
  for (std::size_t i = 0; i < sum.size; ++i) append(sum[i].coefficient, '#' + std::to_string(i));
  if (sum.constant != 0 || sum.is_constant()) append(sum.constant, "");
  return label;
}

/// The operator as the printer writes it, found by printing the node on operands without names.
std::string operator_label(const Replay& replay, TermWriter& writer, const Node& node) {
  const Expr spelled = writer.of_node(node);
  const Expr blank = replay.context.var("", spelled.operands().empty() ? kInt : node.shape.domain);
  std::string label = to_string(replay.context.with_operands(spelled, std::vector(spelled.operands().size(), blank)));
  std::erase_if(label, [](char c) { return c == '(' || c == ')' || c == ',' || c == ' '; });
  return label.starts_with("cinn_m") ? label.substr(label.find('_') + 1) : label;
}

std::string label_of(const Replay& replay, TermWriter& writer, const Node& node) {
  const Shape& shape = node.shape;
  if (shape.is_linear()) return sum_label(node.operands);
  if (shape.is_integer_test()) return shape.op == Op::Ge ? ">= 0" : (shape.op == Op::Eq ? "== 0" : "!= 0");
  if (shape.op == Op::Cast) return std::string(type_name(shape.exact));
  if (const Expr symbol = shape.op == Op::Load ? replay.engine.loader().symbol(shape.payload) : Expr())
    return std::string(symbol.text()) + (symbol.is_pure_call() ? "" : "[]");
  return node.operands.size == 0 ? describe(writer.of_node(node)) : operator_label(replay, writer, node);
}

std::int64_t cost_of(const Replay& replay, const Node& node) {
  const EGraph& graph = replay.engine.graph();
  const CostModel& model = replay.engine.model();
  if (node.shape.is_linear())
    return node.operands.is_constant() ? 0 : SumLayout(graph, node.operands).cost_as_value(model);
  return model.node(graph, node) * model.weight(graph[node.owner].level);
}

class Snapshot {
 public:
  explicit Snapshot(const Replay& replay)
      : replay_(replay), graph_(replay.engine.graph()), written_(written_classes(replay)) {}

  Trace::Graph take() && {
    const std::vector<ClassId> classes = classes_under_root(replay_);
    boost::unordered_flat_map<ClassId, std::uint32_t> numbers;
    for (const ClassId id : classes) numbers.emplace(id, numbers.size());
    if (choose(classes.front())) mark(classes.front());

    TermWriter writer = replay_.writer();  // One for all nodes, so that each class is spelled once.
    Trace::Graph picture{.input = describe(replay_.input)};
    for (const ClassId id : classes) {
      const auto first = static_cast<std::ptrdiff_t>(picture.nodes.size());
      for (NodeId at = graph_[id].first; at != kNone; at = graph_.node(at).next) {
        const Node& node = graph_.node(at);
        Trace::Graph::Node shown{
            label_of(replay_, writer, node), {}, numbers[id], cost_of(replay_, node), chosen_.contains(at)};
        for (const Term& operand : node.operands) shown.operand_classes.push_back(numbers[graph_.find(operand.id)]);
        // A node that was built anew after a merge has a twin that differs only in stale ids.
        const auto twin =
            std::find_if(picture.nodes.begin() + first, picture.nodes.end(), [&](const Trace::Graph::Node& other) {
              return other.label == shown.label && other.operand_classes == shown.operand_classes;
            });
        if (twin == picture.nodes.end()) {
          picture.nodes.push_back(std::move(shown));
        } else {
          twin->is_chosen |= shown.is_chosen;
        }
      }
    }
    return picture;
  }

 private:
  /// Partial sums, what a comparison tests and implicit conversions have classes that the output does not spell out.
  bool is_implied(const Node& node) const {
    return node.shape.is_linear() || node.shape.op == Op::Literal || node.shape.op == Op::Cast || node.shape.is_flat();
  }

  bool agrees(const Node& node, Expr e) const {
    if (e.op() == Op::Literal) return node.operands.size == 0 && !node.shape.is_leaf();
    if (e.op() == Op::Var) return node.shape.op == Op::Var;
    if (e.op() == Op::Load || e.is_pure_call()) return node.shape.op == Op::Load;
    const bool is_arithmetic = is_index(e.type()) && is_ring_operation(e.op());
    return (is_arithmetic && node.shape.is_sum()) || node.shape.op == shape_of(e).op;
  }

  /// Finds a node of the class that the output is made of, down to its leaves.
  bool choose(ClassId id) {
    id = graph_.find(id);
    if (const auto [known, is_new] = choices_.try_emplace(id, kNone); !is_new) return known->second != kNone;
    const auto written = written_.find(id);
    for (NodeId at = graph_[id].first; at != kNone; at = graph_.node(at).next) {
      const Node& node = graph_.node(at);
      if (written != written_.end() ? !agrees(node, written->second) : !is_implied(node)) continue;
      if (std::ranges::all_of(node.operands, [this](const Term& operand) { return choose(operand.id); })) {
        choices_[id] = at;
        return true;
      }
    }
    return false;
  }

  void mark(ClassId id) {
    const NodeId choice = choices_[graph_.find(id)];
    if (!chosen_.insert(choice).second) return;
    for (const Term& operand : graph_.node(choice).operands) mark(operand.id);
  }

  const Replay& replay_;
  const EGraph& graph_;
  boost::unordered_flat_map<ClassId, Expr> written_;
  boost::unordered_flat_map<ClassId, NodeId> choices_;
  boost::unordered_flat_set<NodeId> chosen_;
};

}  // namespace

std::vector<ClassId> classes_under_root(const Replay& replay) {
  const EGraph& graph = replay.engine.graph();
  std::vector<ClassId> classes = {replay.engine.loader().class_of(replay.input)};
  boost::unordered_flat_set<ClassId> seen = {classes.front()};
  for (std::size_t i = 0; i < classes.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    for (NodeId at = graph[classes[i]].first; at != kNone; at = graph.node(at).next) {
      for (const Term& operand : graph.node(at).operands) {
        if (seen.insert(graph.find(operand.id)).second) classes.push_back(graph.find(operand.id));
      }
    }
  }
  return classes;
}

boost::unordered_flat_map<ClassId, Expr> written_classes(const Replay& replay) {
  const Loader& loader = replay.engine.loader();
  const std::vector<Expr> in_order = parts_of(replay.output);
  const boost::unordered_flat_set<Expr> parts(in_order.begin(), in_order.end());
  boost::unordered_flat_map<ClassId, Expr> written;
  for (const Expr e : in_order) {
    if (loader.has_loaded(e)) written.try_emplace(loader.class_of(e), e);
  }
  for (const ClassId id : classes_under_root(replay)) {
    if (const Expr e = replay.engine.extractor().written(id); e && parts.contains(e)) written.try_emplace(id, e);
  }
  written.try_emplace(loader.class_of(replay.input), replay.output);
  return written;
}

Trace::Graph snapshot(const Replay& replay) { return Snapshot(replay).take(); }

}  // namespace tc::egraph
