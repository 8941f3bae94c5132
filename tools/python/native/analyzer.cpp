// The extension's side of tc_rewrite.Analyzer.
#include <nanobind/stl/optional.h>

#include <array>

#include <tc/ir/substitute.h>
#include <tc/ir/transform/copier.h>
#include <tc/tools/python/native/bindings.h>
#include <tc/tools/python/native/shared_analyzer.h>
#include <tc/tools/python/native/workspace.h>

namespace tc::python {
namespace {

using Session = SharedAnalyzer::Session;

/// The GIL goes first: a thread that waited for the analyzer with it would stop all others.
template <class Question>
auto ask(SharedAnalyzer& analyzer, const Question& question) {
  return without_gil([&] { return analyzer.ask(question); });
}

std::uint64_t tell(SharedAnalyzer& analyzer, const nb::args& given) {
  std::vector<Node> parts;
  for (const nb::handle part : given) {
    // A bound has a type of its own, since the end of a range may lie past the variable's.
    const bool takes_type = !parts.empty() && is_float(parts[0].expr.type());
    parts.push_back(node_from(part, takes_type ? parts[0].expr.type() : Type::Unknown));
  }
  return without_gil([&] { return analyzer.tell(parts); });
}

/// Holds the session's context for as long as an answer that points into it is read.
template <class Value>
struct Answer {
  std::shared_ptr<const Tree> tree;
  Value value;

  nb::object expr(Expr e) const { return e ? nb::cast(detached({tree, e})) : nb::none(); }
  nb::tuple bounds(const SymbolicBounds& both) const { return nb::make_tuple(expr(both.min), expr(both.max)); }
  nb::tuple region(const Region& axes) const {
    return tuple_of(axes, [this](const SymbolicBounds& axis) { return bounds(axis); });
  }
};

/// Calls `Member` with `arguments`, each a node or several.
template <auto Member, class... Arguments>
auto answer(SharedAnalyzer& analyzer, const Arguments&... arguments) {
  return ask(analyzer, [&](Session& session) {
    auto value = (session.analyzer.*Member)(session.in(arguments)...);
    return Answer<decltype(value)>{session.tree, std::move(value)};
  });
}

nb::tuple regions(SharedAnalyzer& analyzer, const Unit& unit) {
  const auto found = ask(analyzer, [&](Session& session) {
    Block nest{unit.program.stmts};
    Copier(session.tree->context).copy(nest.stmts);
    return Answer<BufferRegions>{session.tree, session.analyzer.regions(Stmt{std::move(nest)})};
  });
  const auto by_buffer = [&](const std::map<std::string, Region>& all) {
    nb::dict made;
    for (const auto& [name, region] : all) made[to_python(name)] = found.region(region);
    return made;
  };
  return nb::make_tuple(by_buffer(found.value.reads), by_buffer(found.value.writes), found.value.is_complete);
}

nb::object inverse(SharedAnalyzer& analyzer, nb::handle indices, nb::handle variables, nb::handle outputs) {
  const auto found =
      answer<&Analyzer::inverse>(analyzer, nodes_from(indices), nodes_from(variables), nodes_from(outputs));
  if (!found.value) return nb::none();
  return tuple_of(*found.value, [&](Expr e) { return found.expr(e); });
}

nb::tuple decide(SharedAnalyzer& analyzer, nb::handle predicate) {
  constexpr std::array kTruths = {"unknown", "always", "never"};
  const auto found = answer<&Analyzer::decide>(analyzer, node_from(predicate));
  const char* truth = kTruths.at(static_cast<std::size_t>(found.value.truth));
  if (!found.value.counterexample) return nb::make_tuple(truth, nb::none());
  nb::dict values;
  for (const auto& [var, value] : *found.value.counterexample) values[found.expr(var)] = to_python(value);
  return nb::make_tuple(truth, values);
}

nb::tuple explain(SharedAnalyzer& analyzer, nb::handle expr) {
  const auto found = answer<&Analyzer::explain>(analyzer, node_from(expr));
  const auto text = [](const std::string& each) { return to_python(each); };
  const auto fields = [&](const RewriteStep& step) {
    return nb::make_tuple(text(step.before), text(step.after), text(step.rule), text(step.file), step.line,
                          text(step.condition), text(step.settled_by), tuple_of(step.facts, text));
  };
  return nb::make_tuple(found.expr(found.value.result), tuple_of(found.value.steps, fields),
                        tuple_of(found.value.facts, text));
}

Node substituted(nb::handle expr, const nb::dict& given) {
  const Node subject = node_from(expr);
  std::vector<std::pair<Node, Node>> pairs;
  for (const auto [key, value] : given) {
    const Node var = node_from(key);
    pairs.emplace_back(var, node_from(value, var.expr.type()));
  }
  Workspace& workspace = Workspace::open();
  std::vector<Expr> variables;
  std::vector<Expr> values;
  for (const auto& [var, value] : pairs) {
    variables.push_back(workspace.adopt(var));
    values.push_back(workspace.adopt(value));
  }
  return workspace.node(substitute(workspace.adopt(subject), variables, values));
}

void bind_scheduling_questions(nb::class_<SharedAnalyzer>& analyzer) {
  analyzer
      .def("bounds_over",
           [](SharedAnalyzer& self, nb::handle expr, nb::handle variables) {
             const auto found = answer<&Analyzer::bounds_over>(self, node_from(expr), nodes_from(variables));
             return found.bounds(found.value);
           })
      .def("region",
           [](SharedAnalyzer& self, nb::handle access, nb::handle variables) {
             const auto found = answer<&Analyzer::region>(self, node_from(access), nodes_from(variables));
             return found.region(found.value);
           })
      .def("alignment",
           [](SharedAnalyzer& self, nb::handle expr) {
             const Alignment found = answer<&Analyzer::alignment>(self, node_from(expr)).value;
             return nb::make_tuple(found.modulus, found.remainder);
           })
      .def("known_bits",
           [](SharedAnalyzer& self, nb::handle expr) {
             const KnownBits found = answer<&Analyzer::known_bits>(self, node_from(expr)).value;
             return nb::make_tuple(found.zeros, found.ones);
           })
      .def("stride",
           [](SharedAnalyzer& self, nb::handle expr, nb::handle var) {
             const auto found = answer<&Analyzer::stride>(self, node_from(expr), node_from(var));
             return found.expr(found.value);
           })
      .def("is_one_to_one",
           [](SharedAnalyzer& self, nb::handle indices, nb::handle variables) {
             return answer<&Analyzer::is_one_to_one>(self, nodes_from(indices), nodes_from(variables)).value;
           })
      .def("regions", regions)
      .def("inverse", inverse);
}

}  // namespace

void bind_analyzer(nb::module_& module) {
  module.def("substitute", substituted);
  nb::class_<SharedAnalyzer> analyzer(module, "Analyzer", nb::is_final());
  bind_scheduling_questions(analyzer);
  analyzer.def(nb::init<const Settings&>())
      .def("tell", tell)
      .def("retract", [](SharedAnalyzer& self, std::uint64_t number) { without_gil([&] { self.retract(number); }); })
      .def("size", [](SharedAnalyzer& self) { return without_gil([&] { return self.size(); }); })
      .def("decide", decide)
      .def("explain", explain)
      .def("simplify",
           [](SharedAnalyzer& self, nb::handle expr) {
             const auto found = answer<&Analyzer::simplify>(self, node_from(expr));
             return found.expr(found.value);
           })
      .def("can_prove",
           [](SharedAnalyzer& self, nb::handle predicate) {
             return answer<&Analyzer::can_prove>(self, node_from(predicate)).value;
           })
      .def("bounds", [](SharedAnalyzer& self, nb::handle expr) {
        const IntegerBounds bounds = answer<&Analyzer::bounds>(self, node_from(expr)).value;
        return nb::make_tuple(bounds.min, bounds.max);
      });
}

}  // namespace tc::python
