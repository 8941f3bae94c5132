#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <tc/egraph/report/report.h>
#include <tc/egraph/report/text.h>

namespace tc::report {
namespace {

using Node = Trace::Graph::Node;

constexpr std::size_t kLabelWidth = 60;

/// A graph among the others of a document, with its nodes by class.
struct Figure {
  std::size_t number = 0;
  std::string place;
  const NamedTrace* file = nullptr;
  const Trace::Graph* graph = nullptr;
  /// A chosen node comes first in its class, so following each class's first node from the root reads the output.
  std::vector<std::vector<const Node*>> classes;

  std::string class_id(std::size_t eclass) const { return fmt::format("g{}_c{}", number, eclass); }
  std::string node_id(std::size_t eclass, std::size_t i = 0) const {
    return fmt::format("{}_n{}", class_id(eclass), i);
  }
};

std::vector<Figure> figures_of(const std::vector<NamedTrace>& inputs) {
  std::vector<Figure> figures;
  for (const NamedTrace& input : inputs) {
    for (const Trace::Graph& graph : input.trace.graphs) {
      if (graph.nodes.empty()) continue;
      Figure figure{figures.size(), place(input.name, graph.location), &input, &graph};
      figure.classes.resize(std::size_t{std::ranges::max(graph.nodes, {}, &Node::eclass).eclass} + 1);
      for (const bool is_chosen : {true, false}) {
        for (const Node& node : graph.nodes) {
          if (node.is_chosen == is_chosen) figure.classes[node.eclass].push_back(&node);
        }
      }
      figures.push_back(std::move(figure));
    }
  }
  return figures;
}

/// A graph that several statements have is kept once, under all their lines.
std::vector<Figure> without_repeats(std::vector<Figure> figures) {
  std::vector<Figure> kept;
  for (Figure& figure : figures) {
    const auto same = std::ranges::find_if(kept, [&](const Figure& other) {
      return other.file == figure.file && other.graph->input == figure.graph->input &&
             other.graph->nodes == figure.graph->nodes;
    });
    if (same == kept.end()) {
      kept.push_back(std::move(figure));
    } else {
      same->place += fmt::format(", line {}", figure.graph->location.line);
    }
  }
  return kept;
}

std::string applied_sum(const Node& node) {
  std::string text;
  std::size_t from = 0;
  for (std::size_t i = 0; i < node.operand_classes.size(); ++i) {
    const std::string mark = fmt::format("#{}", i);
    const std::size_t at = node.label.find(mark, from);
    if (at == std::string::npos) break;
    text += fmt::format("{}c{}", node.label.substr(from, at - from), node.operand_classes[i]);
    from = at + mark.size();
  }
  return text + node.label.substr(from);
}

/// The node over the names of its operands' classes: `min(c1, c2)`, `c1 / c2`, `A[c1]` or `4*c1 + c2`.
std::string applied(const Node& node) {
  if (node.operand_classes.empty()) return node.label;
  const std::string_view label = node.label;
  if (label.find("#0") != std::string::npos) return applied_sum(node);
  if (label.ends_with("[]")) {
    return fmt::format("{}c{}]", label.substr(0, label.size() - 1), fmt::join(node.operand_classes, ", c"));
  }
  const bool is_operator =
      label.find_first_not_of("+-*/%<>=!&|^") == std::string::npos || label == "and" || label == "or";
  if (is_operator && node.operand_classes.size() > 1) {
    return fmt::format("c{}", fmt::join(node.operand_classes, ' ' + node.label + " c"));
  }
  return fmt::format("{}(c{})", label, fmt::join(node.operand_classes, ", c"));
}

/// Graphviz reads `&lt;` and its kind even in a plain string.
std::string dot_string(std::string_view text) {
  std::string result;
  for (const char c : in_quotes(text)) result += c == '&' ? "&amp;" : std::string(1, c);
  return result;
}

std::string dot_class(const Figure& figure, std::size_t eclass) {
  std::string text = fmt::format(
      "    subgraph cluster_{} {{\n"
      "      graph [label=\"c{}{}\", fontsize=10, style=\"rounded,dashed,filled\", color=gray50, fillcolor=gray96]\n",
      figure.class_id(eclass), eclass, eclass == 0 ? " (root)" : "");
  for (std::size_t i = 0; i < figure.classes[eclass].size(); ++i) {
    const Node& node = *figure.classes[eclass][i];
    text += fmt::format("      {} [label={}, tooltip=\"cost {}\"{}]\n", figure.node_id(eclass, i),
                        dot_string(elided(applied(node), kLabelWidth)), node.cost,
                        node.is_chosen ? ", class=chosen, fillcolor=palegreen, color=darkgreen, penwidth=2" : "");
  }
  return text + "    }\n";
}

/// A node's label names its operands in order, so one edge to each class is enough, and none to its own.
std::string dot_edges(const Figure& figure, const Node& node, const std::string& id) {
  std::string text;
  std::vector<std::uint32_t> reached = {node.eclass};
  for (const std::uint32_t operand : node.operand_classes) {
    if (std::ranges::find(reached, operand) != reached.end()) continue;
    reached.push_back(operand);
    text += fmt::format("    {} -> {} [lhead=cluster_{}{}]\n", id, figure.node_id(operand), figure.class_id(operand),
                        node.is_chosen ? ", color=darkgreen, penwidth=2" : "");
  }
  return text;
}

std::string dot_figure(const Figure& figure) {
  std::string text = fmt::format("  subgraph cluster_g{} {{\n    graph [label={}, color=gray70]\n", figure.number,
                                 dot_string(figure.place + ": " + elided(figure.graph->input, kLabelWidth)));
  for (std::size_t eclass = 0; eclass < figure.classes.size(); ++eclass) text += dot_class(figure, eclass);
  for (std::size_t eclass = 0; eclass < figure.classes.size(); ++eclass) {
    for (std::size_t i = 0; i < figure.classes[eclass].size(); ++i) {
      text += dot_edges(figure, *figure.classes[eclass][i], figure.node_id(eclass, i));
    }
  }
  return text + "  }\n";
}

std::string json_node(const Figure& figure, const Node& node, std::size_t i) {
  std::vector<std::string> children;
  children.reserve(node.operand_classes.size());
  for (const std::uint32_t operand : node.operand_classes) children.push_back(in_quotes(figure.node_id(operand)));
  return fmt::format(R"(    "{}": {{"op": {}, "children": [{}], "eclass": "{}", "cost": {}, "chosen": {}}})",
                     figure.node_id(node.eclass, i), in_quotes(node.label), fmt::join(children, ", "),
                     figure.class_id(node.eclass), node.cost, node.is_chosen);
}

}  // namespace

std::string graphs_as_text(const std::vector<NamedTrace>& inputs) {
  std::string text;
  for (const Figure& figure : figures_of(inputs)) {
    text += fmt::format("{}: {}\n", figure.place, elided(figure.graph->input));
    for (std::size_t eclass = 0; eclass < figure.classes.size(); ++eclass) {
      std::string lead = fmt::format("c{} =", eclass);
      for (const Node* node : figure.classes[eclass]) {
        text += fmt::format("{:>8} {}{}\n", lead, printable(applied(*node)), node->is_chosen ? "  <- chosen" : "");
        lead = "|";
      }
    }
  }
  return text;
}

std::string graphs_as_dot(const std::vector<NamedTrace>& inputs) {
  const std::vector<Figure> figures = without_repeats(figures_of(inputs));
  // A graph is about as tall as wide, so a square grid makes a page that can be viewed.
  const auto columns = std::max(std::lround(std::sqrt(figures.size())), 1L);
  std::string text = fmt::format(
      "digraph egraphs {{\n"
      "  graph [compound=true, fontname=Helvetica, labeljust=l, ranksep=0.4, pack=16, packmode=array_ult{}]\n"
      "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, height=0.35, width=0.5]\n"
      "  edge [color=gray55, arrowsize=0.7, minlen=2]\n",
      columns);
  for (const Figure& figure : figures) text += dot_figure(figure);
  return text + "}\n";
}

std::string graphs_as_json(const std::vector<NamedTrace>& inputs) {
  std::vector<std::string> nodes;
  std::vector<std::string> roots;
  for (const Figure& figure : figures_of(inputs)) {
    roots.push_back(in_quotes(figure.class_id(0)));
    for (const std::vector<const Node*>& members : figure.classes) {
      for (std::size_t i = 0; i < members.size(); ++i) nodes.push_back(json_node(figure, *members[i], i));
    }
  }
  return fmt::format("{{\n  \"nodes\": {{\n{}\n  }},\n  \"root_eclasses\": [{}]\n}}\n", fmt::join(nodes, ",\n"),
                     fmt::join(roots, ", "));
}

}  // namespace tc::report
