#include <tc/codegen/cuda/launcher.h>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include <tc/codegen/cuda/expressions.h>
#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/cuda/statements.h>
#include <tc/codegen/survey.h>
#include <tc/ir/support/deep_stack.h>

namespace tc::cuda {
namespace {

class Launcher {
 public:
  Launcher(const Kernel& kernel, Scalars& scalars) : kernel_(kernel), scalars_(scalars) {}

  std::string source(const CudaSymbols& symbols, Expr is_narrow) {
    scalars_.require(Helper::Launch);
    const std::vector<std::string> names = parameter_names(kernel_);
    std::string parameters;
    std::string arguments;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const KernelParameter& parameter = kernel_.parameters[i];
      writer_.take(names[i]);
      if (!parameter.shape) expressions_.variables.add(parameter.name, {names[i], parameter.type});
      parameters += fmt::format("{} {}, ", parameter_type(parameter, scalars_), names[i]);
      arguments += ", " + names[i];
    }
    const std::string stream = writer_.declare("stream");
    writer_.line(kIfHost);
    writer_.braced(
        fmt::format("extern \"C\" cudaError_t {}({}cudaStream_t {})", symbols.launcher, parameters, stream), [&] {
          const std::array<std::string, kAxisCount> sizes = launch_sizes();
          const std::string entry = chosen_entry(symbols, is_narrow);
          writer_.line(fmt::format("return tc::launch({}, {{{}, {}, {}}}, {{{}, {}, {}}}, {}{});", entry, sizes[0],
                                   sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], stream, arguments));
        });
    writer_.line("#endif");
    return writer_.text();
  }

 private:
  std::array<std::string, kAxisCount> launch_sizes() {
    std::vector<Expr> extents;
    std::ranges::copy_if(kernel_.launch.extents, std::back_inserter(extents), [](Expr extent) { return bool(extent); });
    std::array<std::string, kAxisCount> sizes;
    if (std::ranges::none_of(parts_of(extents), may_divide_by_zero)) {
      for (std::size_t axis = 0; axis < kAxisCount; ++axis) sizes[axis] = size_of(axis);
      return sizes;
    }
    // Dividing by zero would end the caller's process.
    const std::string by_zero = writer_.declare("divides_by_zero");
    writer_.line("bool " + by_zero + " = false;");
    expressions_.check_divisor = [by_zero](const Code& divisor) {
      return Code{fmt::format("tc::divisor({}, {})", divisor.text, by_zero)};
    };
    const std::string all = writer_.declare("sizes");
    for (std::size_t axis = 0; axis < kAxisCount; ++axis) sizes[axis] = size_of(axis);
    writer_.line(fmt::format("const long long {}[] = {{{}}};", all, fmt::join(sizes, ", ")));
    writer_.line("if (" + by_zero + ") return cudaErrorInvalidValue;");
    for (std::size_t axis = 0; axis < kAxisCount; ++axis) sizes[axis] = fmt::format("{}[{}]", all, axis);
    return sizes;
  }

  std::string size_of(std::size_t axis) {
    const Expr extent = kernel_.launch.extents[axis];
    if (!extent) return "1";
    const bool needs_a_thread = stores_outside(kernel_, axis);
    if (const std::optional<std::int64_t> size = constant_integer(extent)) {
      return std::to_string(std::max<std::int64_t>(*size, needs_a_thread ? 1 : 0));
    }
    const Code size = expressions_.code(extent, Type::Int64);
    return (needs_a_thread ? scalars_.binary(Op::Max, Type::Int64, size, {"1ll"}) : size).text;
  }

  /// Gives a variable, whose type singles the entry out if CUDA's headers overload its name.
  std::string chosen_entry(const CudaSymbols& symbols, Expr is_narrow) {
    std::vector<std::string> types;
    types.reserve(kernel_.parameters.size());
    for (const KernelParameter& parameter : kernel_.parameters) types.push_back(parameter_type(parameter, scalars_));
    std::string entry = writer_.declare("entry");
    writer_.line(fmt::format("void (*{})({}) = ::{};", entry, fmt::join(types, ", "), symbols.entry));
    if (!is_narrow) return entry;
    const Code condition = expressions_.code(is_narrow, Type::Bool);
    writer_.braced("if (" + condition.text + ')', [&] { writer_.line(entry + " = ::" + symbols.narrow_entry + ';'); });
    return entry;
  }

  const Kernel& kernel_;
  Scalars& scalars_;
  Writer writer_;
  Expressions expressions_{writer_, scalars_};
};

}  // namespace

std::string launcher_source(const Kernel& kernel, const CudaSymbols& symbols, Expr is_narrow, Scalars& scalars) {
  std::size_t depth = std::max<std::size_t>(nesting_depth(kernel), is_narrow ? is_narrow.depth() : 0);
  for (const Expr extent : kernel.launch.extents) depth = std::max<std::size_t>(depth, extent ? extent.depth() : 0);
  std::string source;
  with_stack_for(depth, [&] { source = Launcher(kernel, scalars).source(symbols, is_narrow); });
  return source;
}

}  // namespace tc::cuda
