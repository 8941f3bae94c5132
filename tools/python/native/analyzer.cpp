// The extension's side of tc_rewrite.Analyzer.
#include <nanobind/stl/optional.h>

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

/// Asks about one expression, for an answer that holds none.
template <auto Member>
auto ask_about(SharedAnalyzer& analyzer, nb::handle expr) {
  const Node node = node_from(expr);
  return ask(analyzer, [&](Session& session) { return (session.analyzer.*Member)(session.in(node)); });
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

Node simplified(SharedAnalyzer& analyzer, nb::handle expr) {
  const Node node = node_from(expr);
  return detached(
      ask(analyzer, [&](Session& session) { return session.out(session.analyzer.simplify(session.in(node))); }));
}

}  // namespace

void bind_analyzer(nb::module_& module) {
  nb::class_<SharedAnalyzer>(module, "Analyzer", nb::is_final())
      .def(nb::init<const Settings&>())
      .def("tell", tell)
      .def("retract", [](SharedAnalyzer& self, std::uint64_t number) { without_gil([&] { self.retract(number); }); })
      .def("size", [](SharedAnalyzer& self) { return without_gil([&] { return self.size(); }); })
      .def("simplify", simplified)
      .def("can_prove", ask_about<&Analyzer::can_prove>)
      .def("bounds", [](SharedAnalyzer& self, nb::handle expr) {
        const IntegerBounds bounds = ask_about<&Analyzer::bounds>(self, expr);
        return nb::make_tuple(bounds.min, bounds.max);
      });
}

}  // namespace tc::python
