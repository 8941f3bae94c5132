#include <tc/ir/eval/arguments.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tc {
namespace {

std::string describe(Type element, const std::vector<std::int64_t>& shape) {
  return fmt::format("{}[{}]", type_name(element), fmt::join(shape, ", "));
}

std::string describe(const Argument& argument) {
  if (const auto* array = std::get_if<Array>(&argument)) return describe(array->element(), array->shape());
  return std::string(type_name(std::get<Value>(argument).type));
}

void require(const KernelParameter& parameter, const std::string& wanted, const Argument& argument) {
  const std::string given = describe(argument);
  if (given != wanted) throw Error(fmt::format("`{}` must be {}, not {}", parameter.name, wanted, given));
}

}  // namespace

std::vector<std::int64_t> shape_of(const KernelParameter& buffer, const Valuation& scalars) {
  std::vector<std::int64_t> shape;
  for (const Expr extent : buffer.shape.value_or(std::vector<Expr>())) {
    const Outcome outcome = evaluate(extent, scalars);
    if (!outcome.value) throw Error(fmt::format("cannot work out the shape of `{}`: {}", buffer.name, outcome.reason));
    shape.push_back(outcome.value->as_int());
    if (shape.back() < 0) throw Error(fmt::format("`{}` would have the extent {}", buffer.name, shape.back()));
  }
  return shape;
}

Valuation check_arguments(const Kernel& kernel, std::span<const Argument> arguments) {
  std::vector<const Argument*> places;
  places.reserve(arguments.size());
  for (const Argument& argument : arguments) places.push_back(&argument);
  return check_arguments(kernel, places);
}

Valuation check_arguments(const Kernel& kernel, std::span<const Argument* const> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    throw Error(
        fmt::format("`{}` takes {} arguments, not {}", kernel.name, kernel.parameters.size(), arguments.size()));
  }
  Valuation scalars;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = kernel.parameters[i];
    if (parameter.shape) continue;
    require(parameter, std::string(type_name(parameter.type)), *arguments[i]);
    scalars[parameter.name] = std::get<Value>(*arguments[i]);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = kernel.parameters[i];
    if (parameter.shape) require(parameter, describe(parameter.type, shape_of(parameter, scalars)), *arguments[i]);
  }
  return scalars;
}

}  // namespace tc
