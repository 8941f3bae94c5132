#include <tc/codegen/run/borrowed.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <tc/codegen/run/sizes.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

using BorrowedArguments = std::span<const BorrowedArgument>;

/// The scalars that messages about shapes and assumptions speak of.
std::string where(const Valuation& scalars) { return scalars.empty() ? "" : ", where " + values_text(scalars); }

std::size_t byte_size(const BorrowedArray& array) {
  std::size_t size = byte_width(array.element);
  for (const std::int64_t extent : array.shape) size *= static_cast<std::size_t>(extent);
  return size;
}

Value scalar_for(const KernelParameter& parameter, Value given) {
  if (const std::optional<Value> value = as_scalar(given, parameter.type)) return *value;
  throw Error(fmt::format("'{}' has type {}, and {} is not such a value", parameter.name, type_name(parameter.type),
                          number_text(given)));
}

bool is_dense(const BorrowedArray& array) {
  std::int64_t stride = 1;
  for (std::size_t axis = array.shape.size(); axis-- > 0; stride *= array.shape[axis]) {
    if (array.shape[axis] > 1 && array.strides[axis] != stride) return false;
  }
  return true;
}

/// All that does not depend on the scalars.
void check_layout(const KernelParameter& parameter, std::size_t rank, const BorrowedArray& array) {
  const auto refuse = [&](const std::string& cause) { throw Error("'" + parameter.name + "' " + cause); };
  if (array.element != parameter.type) {
    refuse(fmt::format("must hold {}, not {}", type_name(parameter.type), type_name(array.element)));
  }
  if (array.shape.size() != rank) {
    refuse(fmt::format("must have {} dimension{}, but has the shape [{}]", rank, rank == 1 ? "" : "s",
                       fmt::join(array.shape, ", ")));
  }
  if (parameter.written && !array.writable) refuse("is read-only, and the kernel writes to it");
  if (byte_size(array) == 0) return;
  if (!is_dense(array)) {
    refuse(fmt::format("must be contiguous and row-major, but has the shape [{}] with the strides [{}]",
                       fmt::join(array.shape, ", "), fmt::join(array.strides, ", ")));
  }
  if (reinterpret_cast<std::uintptr_t>(array.data) % byte_width(array.element) != 0) {
    refuse(fmt::format("must be aligned to {} bytes", byte_width(array.element)));
  }
}

/// Checks each argument on its own, and works out the scalars that are left out.
Valuation settle_scalars(const Kernel& kernel, BorrowedArguments arguments) {
  Valuation scalars;
  GivenShapes shapes(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = kernel.parameters[i];
    const auto* array = std::get_if<BorrowedArray>(&arguments[i]);
    if (parameter.shape.has_value() != (array != nullptr)) {
      throw Error(fmt::format("'{}' takes {}", parameter.name, parameter.shape ? "an array" : "a number"));
    }
    if (parameter.shape) {
      check_layout(parameter, parameter.shape->size(), *array);
      shapes[i] = &array->shape;
    } else if (const auto* value = std::get_if<Value>(&arguments[i])) {
      scalars.emplace(parameter.name, scalar_for(parameter, *value));
    }
  }
  infer_sizes(kernel, shapes, scalars);
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.shape || scalars.contains(parameter.name)) continue;
    throw Error("'" + parameter.name + "' is not given, and no value for it follows from the arrays' shapes");
  }
  return scalars;
}

bool overlap(const BorrowedArray& a, const BorrowedArray& b) {
  const auto first = reinterpret_cast<std::uintptr_t>(a.data);
  const auto second = reinterpret_cast<std::uintptr_t>(b.data);
  return std::max(first, second) < std::min(first + byte_size(a), second + byte_size(b));
}

/// Memory that is only read may be shared, as nothing can tell.
bool must_be_apart(const KernelParameter& a, const KernelParameter& b, bool no_alias) {
  return (a.written || b.written) && (no_alias || (a.declared && b.declared));
}

void check_arrays(const Kernel& kernel, BorrowedArguments arguments, const Valuation& scalars, bool no_alias) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto* array = std::get_if<BorrowedArray>(&arguments[i]);
    if (array == nullptr) continue;
    const KernelParameter& parameter = kernel.parameters[i];
    if (const std::vector<std::int64_t> wanted = shape_of(parameter, scalars); wanted != array->shape) {
      throw Error(fmt::format("'{}' must have the shape [{}], not [{}]{}", parameter.name, fmt::join(wanted, ", "),
                              fmt::join(array->shape, ", "), where(scalars)));
    }
    for (std::size_t j = 0; j < i; ++j) {
      const auto* other = std::get_if<BorrowedArray>(&arguments[j]);
      if (other != nullptr && must_be_apart(parameter, kernel.parameters[j], no_alias) && overlap(*array, *other)) {
        throw Error(fmt::format("'{}' and '{}' overlap in memory, and the kernel writes to one of them",
                                kernel.parameters[j].name, parameter.name));
      }
    }
  }
}

Outcome read_cell(const Kernel& kernel, BorrowedArguments arguments, Expr load, std::span<const Value> indices) {
  const auto parameter = std::ranges::find(kernel.parameters, load.text(), &KernelParameter::name);
  if (parameter == kernel.parameters.end()) return {};
  const auto* array = std::get_if<BorrowedArray>(&arguments[parameter - kernel.parameters.begin()]);
  if (array == nullptr || array->shape.size() != indices.size()) return {};
  std::size_t offset = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const auto extent = static_cast<std::uint64_t>(array->shape[axis]);
    if (indices[axis].bits >= extent) return {};
    offset = (offset * extent) + indices[axis].bits;
  }
  const Value value = read_value(array->element, array->data + (offset * byte_width(array->element)));
  return {is_known(load.type()) ? convert(value, load.type()) : value};
}

void check_assumptions(const Kernel& kernel, const CallFacts& facts, BorrowedArguments arguments,
                       const Valuation& scalars) {
  const auto refuse = [&](Expr condition, Location location) {
    throw Error("the arguments break the assumption " + abridged(condition) + where(scalars), location);
  };
  const ReadCell read = [&](Expr load, std::span<const Value> at) { return read_cell(kernel, arguments, load, at); };
  if (const Stmt* broken = broken_assumption(kernel, scalars))
    refuse(broken->as<Assume>()->condition, broken->location);
  for (const Expr assumption : facts.assumptions) {
    if (is_broken(assumption, scalars, read)) refuse(assumption, {});
  }
  // Until the first statement of another kind, memory is as the caller gave it.
  for (const Stmt& stmt : kernel.body.stmts) {
    const auto* assume = stmt.as<Assume>();
    if (assume == nullptr) break;
    if (assume->condition.has_load() && is_broken(assume->condition, scalars, read))
      refuse(assume->condition, stmt.location);
  }
}

}  // namespace

BorrowedCall::BorrowedCall(const Kernel& kernel, const CallFacts& facts, BorrowedArguments arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    throw Error(
        fmt::format("'{}' takes {} arguments, not {}", kernel.name, kernel.parameters.size(), arguments.size()));
  }
  const Valuation scalars = settle_scalars(kernel, arguments);
  check_arrays(kernel, arguments, scalars, facts.no_alias);
  check_assumptions(kernel, facts, arguments, scalars);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto* array = std::get_if<BorrowedArray>(&arguments[i]);
    addresses_.push_back(array != nullptr ? array->data : place_for(scalars.at(kernel.parameters[i].name)));
  }
}

BorrowedCall::BorrowedCall(std::span<Argument> arguments) {
  for (Argument& argument : arguments) {
    auto* array = std::get_if<Array>(&argument);
    addresses_.push_back(array != nullptr ? array->data() : place_for(std::get<Value>(argument)));
  }
}

std::byte* BorrowedCall::place_for(Value scalar) {
  auto* place = reinterpret_cast<std::byte*>(&scalars_.emplace_back());
  write_value(scalar, place);
  return place;
}

}  // namespace tc
