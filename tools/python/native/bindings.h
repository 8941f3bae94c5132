#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <string_view>

#include <tc/tools/python/native/session.h>

namespace tc::python {

namespace nb = nanobind;

void bind_nodes(nb::module_& module);
void bind_building(nb::module_& module, nb::class_<Node>& expr);
void bind_analyzer(nb::module_& module);
void bind_kernel(nb::module_& module);

/// An Expr, or a number, which takes the type `beside` if it can. A Python bool raises TypeError: it is what `a == b`
/// gives, where the caller means a predicate.
Node node_from(nb::handle given, Type beside = Type::Unknown);
/// Of one or several.
std::vector<Node> nodes_from(nb::handle given);

/// Bytes that are no UTF-8, as a rule file or a path may hold, become U+FFFD.
inline nb::object to_python(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

nb::object to_python(Value value);

/// The fields of a `tc_rewrite.ir.Parameter`.
nb::tuple parameter_fields(const std::shared_ptr<const Tree>& tree, const Parameter& parameter);

template <class Items, class Convert>
nb::tuple tuple_of(const Items& items, const Convert& convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return nb::tuple(list);
}

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  /// While Python before 3.14 shuts down, it unwinds a daemon thread that asks for the GIL, which from here would abort
  /// the process. The thread waits for the end instead, as later releases have it do.
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

}  // namespace tc::python
