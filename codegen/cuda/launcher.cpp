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
  Launcher(const Entries& entries, Scalars& scalars) : entries_(entries), scalars_(scalars) {}

  std::string source(const CudaSymbols& symbols) {
    scalars_.require(Helper::Launch);
    std::string parameters;
    std::string arguments;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const KernelParameter& parameter = kernel_.parameters[i];
      writer_.take(names_[i]);
      if (!parameter.shape) expressions_.variables.add(parameter.name, {names_[i], parameter.type});
      parameters += fmt::format("{} {}, ", parameter_type(parameter, scalars_), names_[i]);
      arguments += ", " + names_[i];
    }
    const std::string stream = writer_.declare("stream");
    writer_.line(kIfHost);
    writer_.braced(fmt::format("extern \"C\" cudaError_t {}({}cudaStream_t {})", symbols.launcher, parameters, stream),
                   [&] {
                     const std::array<std::string, kAxisCount> sizes = launch_sizes();
                     const std::string rest = fmt::format("{{{}, {}, {}}}, {{{}, {}, {}}}, {}{}", sizes[0], sizes[1],
                                                          sizes[2], sizes[3], sizes[4], sizes[5], stream, arguments);
                     if (entries_.fast) launch_fast_entry(*entries_.fast, symbols.fast_entry, rest);
                     writer_.line(fmt::format("return tc::launch({}, {});", chosen_entry(symbols), rest));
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
  std::string point_to(const Kernel& kernel, const std::string& symbol) {
    std::vector<std::string> types;
    types.reserve(kernel.parameters.size());
    for (const KernelParameter& parameter : kernel.parameters) types.push_back(parameter_type(parameter, scalars_));
    std::string entry = writer_.declare("entry");
    writer_.line(fmt::format("void (*{})({}) = ::{};", entry, fmt::join(types, ", "), symbol));
    return entry;
  }

  std::string chosen_entry(const CudaSymbols& symbols) {
    std::string entry = point_to(kernel_, symbols.entry);
    if (!entries_.narrow) return entry;
    const Code condition = expressions_.code(entries_.narrow->condition, Type::Bool);
    writer_.braced("if (" + condition.text + ')', [&] { writer_.line(entry + " = ::" + symbols.narrow_entry + ';'); });
    return entry;
  }

  /// `rest` is what follows the entry in a launch.
  void launch_fast_entry(const FastEntry& fast, const std::string& symbol, std::string rest) {
    std::vector<std::string> tests;
    if (fast.condition) tests.push_back(expressions_.code(fast.condition, Type::Bool).text);
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const auto bytes = entries_.vectors.alignments.find(kernel_.parameters[i].name);
      if (bytes == entries_.vectors.alignments.end()) continue;
      tests.push_back(fmt::format("(unsigned long long){} % {} == 0", names_[i], bytes->second));
    }
    writer_.braced(fmt::format("if ({})", tests.empty() ? "true" : fmt::to_string(fmt::join(tests, " && "))), [&] {
      for (const auto& [var, value] : fast.lets) {
        const Code code = expressions_.code(value, var.type());
        const std::string name = writer_.declare(var.text());
        writer_.line(fmt::format("const {} {} = {};", scalars_.type(var.type()), name, code.text));
        expressions_.variables.add(var.text(), {name, var.type()});
        if (std::ranges::count(fast.kernel.parameters, var.text(), &KernelParameter::name) > 0) rest += ", " + name;
      }
      writer_.line(fmt::format("return tc::launch({}, {});", point_to(fast.kernel, symbol), rest));
    });
  }

  const Entries& entries_;
  const Kernel& kernel_ = entries_.general;
  std::vector<std::string> names_ = parameter_names(kernel_);
  Scalars& scalars_;
  Writer writer_;
  Expressions expressions_{writer_, scalars_};
};

}  // namespace

std::string launcher_source(const Entries& entries, const CudaSymbols& symbols, Scalars& scalars) {
  const Kernel& kernel = entries.general;
  std::size_t depth =
      std::max<std::size_t>(nesting_depth(kernel), entries.narrow ? entries.narrow->condition.depth() : 0);
  for (const Expr extent : kernel.launch.extents) depth = std::max<std::size_t>(depth, extent ? extent.depth() : 0);
  std::string source;
  with_stack_for(depth, [&] { source = Launcher(entries, scalars).source(symbols); });
  return source;
}

}  // namespace tc::cuda
