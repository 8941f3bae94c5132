// Turns Python's numbers and tensors into a kernel's arguments.
#include <nanobind/ndarray.h>

#include <string>

#include <tc/tools/python/native/bindings.h>

namespace tc::python {
namespace {

using Tensor = nb::ndarray<nb::ro>;

[[noreturn]] void refuse_kind(const KernelParameter& parameter, const std::string& wanted, nb::handle given) {
  const std::string message = "'" + parameter.name + "' takes " + wanted + ", not " + nb::inst_name(given).c_str();
  throw nb::type_error(message.c_str());
}

std::string dtype_name(nb::handle given) {
  return nb::hasattr(given, "dtype") ? nb::str(nb::getattr(given, "dtype")).c_str() : "another type";
}

std::optional<Type> element_type(nb::dlpack::dtype dtype) {
  using Code = nb::dlpack::dtype_code;
  if (dtype.lanes != 1) return std::nullopt;
  const std::string bits = std::to_string(dtype.bits);
  switch (static_cast<Code>(dtype.code)) {
      // clang-format off
    case Code::Int: return type_named("int" + bits);
    case Code::UInt: return type_named("uint" + bits);
    case Code::Float: return type_named("float" + bits);
    case Code::Bfloat: return type_named("bfloat" + bits);
    case Code::Bool: return dtype.bits == 8 ? std::optional(Type::Bool) : std::nullopt;
    default: return std::nullopt;
      // clang-format on
  }
}

[[noreturn]] void refuse_copy(const KernelParameter& parameter) {
  throw Error("'" + parameter.name + "' cannot be shared without a copy" +
              (parameter.written ? ", so what the kernel writes to it would be lost" : ""));
}

/// Whether `exported` is a DLPack capsule whose producer says that it holds a copy.
bool is_marked_as_copy(nb::handle exported) {
  // How DLManagedTensorVersioned begins.
  struct Head {
    std::uint32_t major, minor;
    void* manager;
    void (*deleter)(Head*);
    std::uint64_t flags;
  };
  constexpr std::uint64_t kIsCopied = 2;
  constexpr const char* kName = "dltensor_versioned";
  if (PyCapsule_IsValid(exported.ptr(), kName) == 0) return false;
  return (static_cast<const Head*>(PyCapsule_GetPointer(exported.ptr(), kName))->flags & kIsCopied) != 0;
}

/// A capsule, asked for without a copy if the producer knows of that; or else `given`, for nanobind's other ways.
nb::object exported(nb::handle given) {
  if (!nb::hasattr(given, "__dlpack__")) return nb::borrow(given);
  for (const bool forbids_copy : {true, false}) {
    nb::dict options;
    options["max_version"] = nb::make_tuple(1, 0);
    if (forbids_copy) options["copy"] = false;
    try {
      return given.attr("__dlpack__")(**options);
    } catch (const nb::python_error& failure) {
      if (!failure.matches(PyExc_Exception)) throw;
    }
  }
  return nb::borrow(given);
}

/// Says whether `given` is a writable tensor. Throws Error if its producer hands out a copy.
bool share_output(const KernelParameter& parameter, nb::handle given, nb::ndarray<>& writable) {
  const nb::object first = exported(given);
  if (is_marked_as_copy(first)) refuse_copy(parameter);
  if (!nb::try_cast(first, writable, /*convert=*/false)) return false;
  // Not every producer says so. Two copies that are alive together lie at different addresses.
  nb::ndarray<> again;
  const bool can_tell = writable.size() > 0 && nb::hasattr(given, "__dlpack__");
  if (can_tell && nb::try_cast(exported(given), again, /*convert=*/false) && again.data() != writable.data()) {
    refuse_copy(parameter);
  }
  return true;
}

/// `held` keeps the memory in place. Only an input's producer may copy.
std::optional<BorrowedArray> view_of(const KernelParameter& parameter, nb::handle given, Tensor& held) {
  nb::ndarray<> writable;
  const bool is_writable = parameter.written && share_output(parameter, given, writable);
  if (is_writable) {
    held = Tensor(writable);
  } else if (!nb::try_cast(given, held, /*convert=*/false)) {
    return std::nullopt;
  }
  if (held.device_type() != nb::device::cpu::value && held.device_type() != nb::device::cuda_host::value &&
      held.device_type() != nb::device::rocm_host::value) {
    throw Error("'" + parameter.name + "' must be in the CPU's memory, not on a device of DLPack type " +
                std::to_string(held.device_type()));
  }
  const std::optional<Type> element = element_type(held.dtype());
  if (!element) return std::nullopt;
  BorrowedArray array{
      .data = static_cast<std::byte*>(const_cast<void*>(held.data())), .element = *element, .writable = is_writable};
  for (std::size_t axis = 0; axis < held.ndim(); ++axis) {
    array.shape.push_back(static_cast<std::int64_t>(held.shape(axis)));
    array.strides.push_back(held.stride(axis));
  }
  return array;
}

BorrowedArray array_for(const KernelParameter& parameter, nb::handle given, Tensor& held) {
  if (std::optional<BorrowedArray> array = view_of(parameter, given, held)) return std::move(*array);
  if (!nb::hasattr(given, "__dlpack__")) refuse_kind(parameter, "a NumPy array or a DLPack tensor", given);
  // NumPy has bfloat16 only from ml_dtypes, and exports no type that is not its own.
  if (dtype_name(given) == "bfloat16" && nb::hasattr(given, "__array_interface__")) {
    if (std::optional<BorrowedArray> array = view_of(parameter, given.attr("view")("uint16"), held)) {
      array->element = Type::BFloat16;
      return std::move(*array);
    }
  }
  const std::string wanted(type_name(parameter.type));
  if (dtype_name(given) == wanted) refuse_copy(parameter);
  throw Error("'" + parameter.name + "' must hold " + wanted + ", not " + dtype_name(given));
}

Value scalar_for(const KernelParameter& parameter, nb::handle given) {
  if (is_float(parameter.type)) {
    // NumPy's strings and complex numbers convert too.
    const bool is_real = !PyUnicode_Check(given.ptr()) && !PyBytes_Check(given.ptr()) &&
                         dtype_name(given).find("complex") == std::string::npos;
    if (!is_real || !nb::hasattr(given, "__float__")) refuse_kind(parameter, "a number", given);
    return Value::real(Type::Float64, nb::cast<double>(nb::float_(given)));
  }
  // NumPy's truth values are no integers.
  if (!PyIndex_Check(given.ptr()) && dtype_name(given) == "bool") return Value::boolean(bool(nb::bool_(given)));
  const nb::object whole = nb::steal(PyNumber_Index(given.ptr()));
  if (!whole.is_valid()) {
    PyErr_Clear();
    refuse_kind(parameter, parameter.type == Type::Bool ? "a bool" : "an integer", given);
  }
  if (std::int64_t number = 0; nb::try_cast(whole, number)) return Value::integer(Type::Int64, number);
  if (std::uint64_t number = 0; nb::try_cast(whole, number)) return {Type::UInt64, number};
  throw Error("'" + parameter.name + "' has type " + std::string(type_name(parameter.type)) + ", and " +
              nb::str(whole).c_str() + " is not such a value");
}

/// `given` has a place for each parameter, with None where there is no argument.
void call(const Compiled& compiled, const nb::list& given) {
  const std::vector<KernelParameter>& parameters = compiled.kernel.parameters;
  std::vector<Tensor> held(parameters.size());
  std::vector<BorrowedArgument> arguments(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const nb::object argument = given[i];
    if (parameters[i].shape) {
      if (argument.is_none()) throw nb::type_error(("there is no argument for '" + parameters[i].name + "'").c_str());
      arguments[i] = array_for(parameters[i], argument, held[i]);
    } else if (!argument.is_none()) {
      arguments[i] = scalar_for(parameters[i], argument);
    }
  }
  without_gil([&] { compiled.call(arguments); });
}

}  // namespace

void bind_kernel(nb::module_& module) {
  nb::class_<Compiled>(module, "Compiled", nb::is_final())
      .def("name", [](const Compiled& compiled) { return to_python(compiled.kernel.name); })
      .def("parameters",
           [](const Compiled& compiled) {
             return tuple_of(compiled.kernel.parameters, [&](const KernelParameter& parameter) {
               return parameter_fields(compiled.tree, {parameter.name, parameter.type, parameter.shape});
             });
           })
      .def("call", call);
}

}  // namespace tc::python
