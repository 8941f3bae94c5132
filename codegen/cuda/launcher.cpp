#include <tc/codegen/cuda/launcher.h>

#include <fmt/format.h>

#include <algorithm>

#include <tc/codegen/cuda/expressions.h>
#include <tc/codegen/cuda/statements.h>
#include <tc/codegen/survey.h>
#include <tc/ir/deep_stack.h>
#include <tc/ir/rewrite.h>

namespace tc::cuda {
namespace {

/// Whether something is stored outside all the loops on `axis`, and so even when they have no trips.
bool stores_outside(const Block& block, std::string_view axis) {
  return std::ranges::any_of(block.stmts, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<For>();
    if (loop != nullptr && loop->kind == LoopKind::ThreadBind && loop->argument == axis) return false;
    bool stores = stmt.as<Store>() != nullptr;
    for_each_block(stmt, [&](const Block& inner) { stores = stores || stores_outside(inner, axis); });
    return stores;
  });
}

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
          std::array<std::string, kAxisCount> sizes;
          for (std::size_t axis = 0; axis < kAxisCount; ++axis) sizes[axis] = size_of(axis);
          const std::string entry = chosen_entry(symbols, is_narrow);
          writer_.line(fmt::format("return tc::launch({}, {{{}, {}, {}}}, {{{}, {}, {}}}, {}{});", entry, sizes[0],
                                   sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], stream, arguments));
        });
    writer_.line("#endif");
    return writer_.text();
  }

 private:
  std::string size_of(std::size_t axis) {
    const Expr extent = kernel_.launch.extents[axis];
    if (!extent) return "1";
    const bool needs_a_thread = stores_outside(kernel_.body, kAxisNames[axis]);
    if (const std::optional<std::int64_t> size = constant_integer(extent)) {
      return std::to_string(std::max<std::int64_t>(*size, needs_a_thread ? 1 : 0));
    }
    if (!extent.has_lazy()) refuse_zero_divisors(extent);
    const Code size = expressions_.code(extent, Type::Int64);
    return (needs_a_thread ? scalars_.binary(Op::Max, Type::Int64, size, {"1ll"}) : size).text;
  }

  /// Dividing by zero would end the caller's process.
  void refuse_zero_divisors(Expr extent) {
    for (const Expr part : parts_of(extent)) {
      if (!is_division(part.op()) || !is_integer(part.type()) || part[1].op() == Op::Literal) continue;
      writer_.line(
          fmt::format("if ({} == 0) return cudaErrorInvalidValue;", expressions_.code(part[1], part.type()).operand()));
    }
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
