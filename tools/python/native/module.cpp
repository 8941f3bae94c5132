// tc_rewrite._native. The package's Python files give it its public form.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <tc/ir/support/limits.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/language/includes.h>
#include <tc/tools/python/native/bindings.h>
#include <tc/tools/python/native/workspace.h>

namespace tc::python {
namespace {

/// The path and the contents of each.
using Files = std::vector<std::pair<nb::bytes, nb::bytes>>;

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const auto known = [](int number) { return number == 0 ? nb::none() : nb::object(nb::int_(number)); };
    const nb::object type = nb::module_::import_("tc_rewrite._results").attr("Error");
    const nb::object raised =
        type(to_python(error.has_source() ? error.what() : error.cause()), to_python(error.cause()),
             known(error.location().line), known(error.location().column));
    PyErr_SetObject(type.ptr(), raised.ptr());
  }
}

Source source_of(std::string name, std::string text) {
  Source source{std::move(name), std::move(text)};
  if (source.text.size() <= kMaxSourceBytes) return source;
  throw Error("the text is longer than the limit of " + describe_bytes(kMaxSourceBytes), {}, source);
}

Subject subject_of(nb::handle given) {
  if (nb::isinstance<nb::str>(given)) return {source_of("<expr>", nb::cast<std::string>(given)), {}};
  const Node node = node_from(given);
  return {{"<expr>", abridged(node.expr)}, node};
}

RuleChoice choice_of(const Files& files, bool builtin, const std::vector<std::string>& disabled) {
  RuleChoice choice{{}, builtin ? BuiltinRules::Include : BuiltinRules::Exclude, disabled};
  for (const auto& [path, text] : files) {
    choice.files.push_back(source_of({path.c_str(), path.size()}, {text.c_str(), text.size()}));
  }
  return choice;
}

/// Runs `work` without the GIL, and pairs what `convert` makes of its result with its notes.
template <class Work, class Convert>
nb::tuple with_notes(const Work& work, const Convert& convert) {
  Notes notes;
  auto result = without_gil([&] { return work(notes); });
  return nb::make_tuple(convert(std::move(result)),
                        tuple_of(notes, [](const std::string& note) { return to_python(note); }));
}

constexpr auto kWrap = [](auto made) { return nb::cast(std::move(made)); };

nb::tuple proof_fields(const Verification& found) {
  nb::dict values;
  if (!found.counterexample) {
    const char* verdict = found.verdict() == Verdict::Proved ? "proved" : "undecided";
    return nb::make_tuple(verdict, nb::none(), verdict);
  }
  for (const auto& [name, value] : found.counterexample->assignments) values[to_python(name)] = to_python(value);
  return nb::make_tuple("refuted", values, to_python(describe(*found.counterexample)));
}

nb::tuple rule_fields(const CheckedRules& checked, std::size_t place) {
  const Rule& rule = checked.rules[place];
  const RuleProof& proof = checked.proofs[place];
  constexpr std::array kVerdicts = {"proved", "refuted", "never_applies", "undecided"};
  nb::list errors;
  nb::list warnings;
  for (const LintFinding& finding : checked.findings) {
    if (finding.rule == rule.name) (finding.is_failure() ? errors : warnings).append(to_python(finding.message));
  }
  return nb::make_tuple(to_python(rule.name), to_python(rule.file), rule.location.line,
                        kVerdicts[static_cast<std::size_t>(proof.verdict)], to_python(proof.detail), nb::tuple(errors),
                        nb::tuple(warnings), to_python(checked.repairs[place]));
}

template <auto Field>
void bind_option(nb::class_<Settings>& settings, const char* name) {
  using Held = std::remove_cvref_t<decltype(std::declval<Options>().*Field)>;
  settings.def_prop_rw(
      name, [](const Settings& self) { return self.options.*Field; },
      [](Settings& self, Held value) { self.options.*Field = value; }, nb::for_setter(nb::arg().none()));
}

void bind_settings(nb::module_& module) {
  nb::enum_<Effort>(module, "Effort")
      .value("fast", Effort::Fast)
      .value("default", Effort::Default)
      .value("max", Effort::Max);
  nb::enum_<Overflow>(module, "Overflow").value("safe", Overflow::Safe).value("ignore", Overflow::Ignore);
  nb::enum_<Dialect>(module, "Dialect").value("cinn", Dialect::Cinn).value("plain", Dialect::Plain);
  nb::enum_<Target>(module, "Target")
      .value("generic", Target::Generic)
      .value("cpu", Target::Cpu)
      .value("cuda", Target::Cuda);
  const nb::class_<Rules> rules(module, "Rules", nb::is_final());
  nb::class_<Settings> settings(module, "Settings", nb::is_final());
  settings.def(nb::init<>())
      .def_rw("rules", &Settings::rules)
      .def_rw("assume", &Settings::assumptions)
      .def_rw("facts", &Settings::facts)
      .def_rw("inherited_assumptions", &Settings::inherited_assumptions)
      .def_rw("types", &Settings::types)
      .def_rw("dialect", &Settings::dialect)
      .def_rw("verify", &Settings::verify)
      .def("allow_operators", [](Settings& self, const std::string& names) {
        try {
          self.options.operators = operators_named(names);
        } catch (const Error& error) {
          throw nb::value_error(("operators: " + error.cause()).c_str());
        }
      });
  bind_option<&Options::level>(settings, "level");
  bind_option<&Options::effort>(settings, "effort");
  bind_option<&Options::overflow>(settings, "overflow");
  bind_option<&Options::target>(settings, "target");
  bind_option<&Options::fast_math>(settings, "fast_math");
  bind_option<&Options::no_alias>(settings, "no_alias");
  bind_option<&Options::threads>(settings, "threads");
  bind_option<&Options::portable>(settings, "portable");
  bind_option<&Options::grid>(settings, "grid");
  bind_option<&Options::block>(settings, "block");
}

void bind_rules(nb::module_& module) {
  module.def("included_paths", [](const Files& files) {
    return tuple_of(rules::included_paths(choice_of(files, false, {}).files),
                    [](const std::string& path) { return nb::bytes(path.data(), path.size()); });
  });
  module.def("load_rules", [](const Files& files, bool builtin, const std::vector<std::string>& disabled) {
    const RuleChoice choice = choice_of(files, builtin, disabled);
    return without_gil([&] { return std::make_shared<Rules>(choice); });
  });
  module.def("check_rules", [](const Files& files, bool builtin, const std::vector<std::string>& disabled) {
    const RuleChoice choice = choice_of(files, builtin, disabled);
    const CheckedRules checked = without_gil([&] { return check_rules(choice); });
    nb::list results;
    for (std::size_t i = 0; i < checked.rules.size(); ++i) results.append(rule_fields(checked, i));
    return results;
  });
}

void bind_functions(nb::module_& module) {
  module.def("simplify", [](nb::handle given, const Settings& settings) {
    const Subject subject = subject_of(given);
    return with_notes([&](Notes& notes) { return simplify(subject, settings, notes); },
                      [&](const Node& result) {
                        return subject.built ? nb::cast(detached(result)) : to_python(to_string(result.expr));
                      });
  });
  module.def("prove", [](nb::handle given, const Settings& settings) {
    const Subject subject = subject_of(given);
    return with_notes([&](Notes& notes) { return prove(subject, settings, notes); }, proof_fields);
  });
  module.def("parse", [](const std::string& name, const std::string& text, const Settings& settings) {
    return without_gil([&] { return parse(source_of(name, text), settings); });
  });
  module.def("optimize", [](const Unit& unit, const Settings& settings) {
    return with_notes([&](Notes& notes) { return optimize(unit, settings, notes); }, kWrap);
  });
  module.def("compile", [](const Unit& unit, const Settings& settings, const std::string& function, bool checked) {
    return with_notes([&](Notes& notes) { return compile(unit, settings, function, checked, notes); }, kWrap);
  });
}

}  // namespace
}  // namespace tc::python

NB_MODULE(_native, module) {
  namespace python = tc::python;
  // Objects that a daemon thread or another module's globals hold at exit are no fault of the user's.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(python::translate_error);
  module.attr("VERSION") = TC_VERSION;
  module.attr("MAX_SOURCE_BYTES") = tc::kMaxSourceBytes;
  python::bind_settings(module);
  python::bind_rules(module);
  python::bind_nodes(module);
  python::bind_analyzer(module);
  python::bind_kernel(module);
  python::bind_functions(module);
}
