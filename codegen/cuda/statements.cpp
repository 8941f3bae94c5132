#include <fmt/core.h>

#include <limits>

#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/cuda/expressions.h>
#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/cuda/nvrtc.h>
#include <tc/codegen/survey.h>
#include <tc/ir/deep_stack.h>
#include <tc/ir/text/printer.h>

namespace tc::cuda {
namespace {

constexpr std::int64_t kMostSharedBytes = std::int64_t{48} * 1024;
constexpr std::int64_t kMostLocalBytes = std::int64_t{512} * 1024;
constexpr std::size_t kFirstThreadAxis = 3;

/// Writes one kernel.
class Statements {
 public:
  Statements(const Kernel& kernel, Scalars& scalars) : kernel_(kernel), scalars_(scalars) {}

  std::string source(const std::string& symbol) {
    location_ = kernel_.location;
    writer_.line(launch_comment());
    const std::string heading =
        fmt::format("extern \"C\" __global__ void {}{}({})", launch_bounds(), symbol, declare_parameters());
    writer_.braced(heading, [&] {
      for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
        const KernelParameter& parameter = kernel_.parameters[i];
        if (parameter.shape) add_buffer({parameter.name, parameter.type, *parameter.shape}, parameter_names_[i]);
      }
      write_inside(kernel_.body);
    });
    return writer_.text();
  }

 private:
  using VariableScope = ScopedMap<std::string_view, Variable>::Scope;
  using BufferScope = ScopedMap<std::string, Memory>::Scope;

  std::optional<std::int64_t> launch_size(std::size_t axis) const {
    const Expr extent = kernel_.launch.extents[axis];
    return extent ? constant_integer(extent) : 1;
  }

  std::string launch_comment() const {
    std::array<std::string, kAxisCount> sizes;
    for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
      const std::optional<std::int64_t> size = launch_size(axis);
      sizes[axis] = size ? std::to_string(std::max<std::int64_t>(*size, 1)) : to_string(kernel_.launch.extents[axis]);
    }
    return fmt::format("// Launch with grid ({}, {}, {}) and block ({}, {}, {}).", sizes[0], sizes[1], sizes[2],
                       sizes[3], sizes[4], sizes[5]);
  }

  std::string launch_bounds() const {
    LaunchSizes sizes{};
    for (std::size_t axis = 0; axis < kAxisCount; ++axis)
      sizes[axis] = std::max<std::int64_t>(launch_size(axis).value_or(1), 1);
    check_limits(kernel_, sizes);
    const bool is_constant = launch_size(3) && launch_size(4) && launch_size(5);
    return is_constant ? fmt::format("__launch_bounds__({}) ", sizes[3] * sizes[4] * sizes[5]) : "";
  }

  std::string declare_parameters() {
    std::string list;
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      const KernelParameter& parameter = kernel_.parameters[i];
      const std::string& name = parameter_names_[i];
      writer_.take(name);
      std::string type = scalars_.type(parameter.type);
      if (parameter.shape) {
        type =
            fmt::format("{}{}*{}", parameter.written ? "" : "const ", type, parameter.declared ? " __restrict__" : "");
      } else {
        expressions_.variables.add(parameter.name, {name, parameter.type});
      }
      list += fmt::format("{}{} {}", list.empty() ? "" : ", ", type, name);
    }
    return list;
  }

  void add_buffer(const Buffer& buffer, const std::string& name) {
    const std::optional<std::int64_t> size = constant_size(buffer, location_);
    Memory memory{name, size && *size <= std::numeric_limits<std::int32_t>::max() ? Type::Int32 : Type::Int64};
    for (const Expr extent : buffer.shape) memory.extents.push_back(expressions_.code(extent, memory.offset_type));
    expressions_.buffers.add(buffer.name, std::move(memory));
  }

  std::string bind(Expr var) {
    std::string name = writer_.declare(var.text());
    expressions_.variables.add(var.text(), {name, var.type()});
    return name;
  }

  void define(Expr var, const Code& value) {
    writer_.line(fmt::format("const {} {} = {};", scalars_.type(var.type()), bind(var), value.text));
  }

  /// The block's statements, without braces of their own.
  void write_inside(const Block& block) {
    const VariableScope variables(expressions_.variables);
    const BufferScope buffers(expressions_.buffers);
    for (const Stmt& stmt : block.stmts) {
      location_ = stmt.location;
      std::visit([this](const auto& node) { this->write(node); }, stmt.node);
    }
  }

  void write(const Block& block, const std::string& heading = "") {
    writer_.braced(heading, [&] { write_inside(block); });
  }

  void write(const For& loop) {
    const Type type = loop.var.type();
    const VariableScope scope(expressions_.variables);
    const Code begin = expressions_.code(loop.begin, type);
    const Code end = expressions_.code(loop.end, type);
    if (loop.kind == LoopKind::ThreadBind) {
      if (const std::optional<std::size_t> axis = axis_named(loop.argument))
        return write_bound(loop, *axis, begin, end);
    }
    writer_.scoped([&] {
      const std::string name = bind(loop.var);
      std::string start = fmt::format("{} {} = {}", scalars_.type(type), name, begin.text);
      std::string limit = end.operand();
      if (loop.end.has_load()) {
        // The body may store to what the bound reads.
        limit = writer_.declare(name + "_end");
        start += fmt::format(", {} = {}", limit, end.text);
      }
      if (loop.kind == LoopKind::Unroll) writer_.line("#pragma unroll");
      write(loop.body, fmt::format("for ({0}; {1} < {2}; ++{1})", start, name, limit));
    });
  }

  /// Each thread runs the trip that has its index, if there is one.
  void write_bound(const For& loop, std::size_t axis, const Code& begin, const Code& end) {
    const Type type = loop.var.type();
    const Code index{std::string(kAxisNames[axis])};
    const Code wide_index = scalars_.convert(index, Type::UInt32, Type::Int64);
    const std::optional<std::int64_t> first = constant_integer(loop.begin);
    const std::optional<std::int64_t> last = constant_integer(loop.end);
    const std::optional<std::int64_t> size = launch_size(axis);
    const bool from_start = first && *first <= 0;
    const bool to_end = last && size && *last >= std::max<std::int64_t>(*size, 1);

    std::string guard = from_start ? "" : infix(begin, "<=", wide_index).text;
    if (!to_end) guard += (guard.empty() ? "" : " && ") + infix(wide_index, "<", end).text;
    const bool omits_threads =
        axis >= kFirstThreadAxis && ((first && !from_start) || (last && size && *last > 0 && !to_end));
    partial_loops_ += omits_threads ? 1 : 0;
    writer_.braced(guard.empty() ? "" : "if (" + guard + ')', [&] {
      define(loop.var, scalars_.convert(index, Type::UInt32, type));
      write_inside(loop.body);
    });
    partial_loops_ -= omits_threads ? 1 : 0;
  }

  void write(const PolyFor& loop) {
    const Type type = loop.var.type();
    const VariableScope scope(expressions_.variables);
    const Code begin = expressions_.code(loop.begin, type);
    writer_.scoped([&] {
      const std::string name = bind(loop.var);
      const std::string start = fmt::format("{} {} = {}", scalars_.type(type), name, begin.text);
      const auto condition = [&] { return expressions_.code(loop.condition, Type::Bool); };
      if (expressions_.fits_line(loop.condition) && expressions_.fits_line(loop.step)) {
        return write(loop.body,
                     fmt::format("for ({}; {}; {} = {})", start, condition().text, name, next_value(loop).text));
      }
      writer_.braced("for (" + start + ";;)", [&] {
        writer_.line("if (!" + condition().operand() + ") break;");
        write(loop.body);
        writer_.line(name + " = " + next_value(loop).text + ';');
      });
    });
  }

  Code next_value(const PolyFor& loop) {
    const Type type = common_type(loop.var.type(), loop.step.type());
    const Code sum =
        scalars_.binary(Op::Add, type, expressions_.code(loop.var, type), expressions_.code(loop.step, type));
    return scalars_.convert(sum, type, loop.var.type());
  }

  void write(const If& branch) {
    write(branch.then, "if (" + expressions_.code(branch.condition, Type::Bool).text + ')');
    if (branch.otherwise) write(*branch.otherwise, "else");
  }

  void write(const Let& let) {
    const Type type = let.var.type();
    define(let.var, let.value ? expressions_.code(let.value, type) : scalars_.literal({type, 0}));
  }

  void write(const Allocate& allocation) {
    const Buffer& buffer = allocation.buffer;
    const std::optional<std::int64_t> size = constant_size(buffer, location_);
    if (!size) throw Error("in CUDA the local buffer '" + buffer.name + "' needs a constant size", location_);
    const std::int64_t bytes = *size * static_cast<std::int64_t>(byte_width(buffer.element));
    if (allocation.shared) shared_bytes_ += bytes;
    const std::int64_t needed = allocation.shared ? shared_bytes_ : bytes;
    const std::int64_t limit = allocation.shared ? kMostSharedBytes : kMostLocalBytes;
    if (needed > limit) {
      throw Error(fmt::format("with '{}' the kernel needs {} bytes of {} memory, and CUDA allows {}", buffer.name,
                              needed, allocation.shared ? "shared" : "local", limit),
                  location_);
    }
    const std::string name = writer_.declare(buffer.name);
    writer_.line(fmt::format("{}{} {}[{}];", allocation.shared ? "__shared__ " : "", scalars_.type(buffer.element),
                             name, std::max<std::int64_t>(*size, 1)));
    add_buffer(buffer, name);
  }

  void write(const Store& store) {
    const Code value = expressions_.code(store.value, store.target.type());
    writer_.line(expressions_.cell(store.target).text + " = " + value.text + ';');
  }

  /// Any other expression is pure, and so does nothing.
  void write(const Evaluate& evaluate) {
    if (!evaluate.value.has_extern()) return;
    if (evaluate.value.text() != kBarrier) throw Error("this statement has no meaning in CUDA", location_);
    if (partial_loops_ > 0) {
      throw Error(
          "only some of a block's threads reach this barrier: its loop is shorter than another on the same axis",
          location_);
    }
    writer_.line("__syncthreads();");
  }

  void write(const Assume& assume) {
    writer_.line("__builtin_assume(" + expressions_.code(assume.condition, Type::Bool).text + ");");
  }

  void write(const ScheduleBlock& block) {
    const VariableScope scope(expressions_.variables);
    writer_.braced("/* " + variable_name(block.name) + " */", [&] {
      std::vector<Code> values;
      values.reserve(block.bindings.size());
      for (const Binding& binding : block.bindings)
        values.push_back(expressions_.code(binding.value, binding.var.type()));
      for (std::size_t i = 0; i < values.size(); ++i) define(block.bindings[i].var, values[i]);
      write_inside(block.body);
    });
  }

  void write(const FunctionDef& /*function*/) const { throw Error("a function cannot hold another", location_); }
  void write(const Wrapper& wrapper) { write(wrapper.body); }

  const Kernel& kernel_;
  Scalars& scalars_;
  Writer writer_;
  Expressions expressions_{writer_, scalars_};
  std::vector<std::string> parameter_names_ = parameter_names(kernel_);
  Location location_;
  std::int64_t shared_bytes_ = 0;
  /// How many of the enclosing loops are known to leave out some of a block's threads.
  int partial_loops_ = 0;
};

}  // namespace
}  // namespace tc::cuda

namespace tc {

std::string emit_cuda(const std::vector<Kernel>& kernels, const CudaOptions& options) {
  const std::vector<std::string> symbols = function_names(kernels, Platform::Cuda);
  cuda::Scalars scalars(options.fast_math);
  std::string functions;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    with_stack_for(nesting_depth(kernels[i]),
                   [&] { functions += '\n' + cuda::Statements(kernels[i], scalars).source(symbols[i]); });
  }
  return "// Generated by tc-rewrite.\n" + cuda::prelude(scalars.helpers()) + functions;
}

std::string emit_ptx(const std::vector<Kernel>& kernels, const CudaOptions& options) {
  return compile_to_ptx(emit_cuda(kernels, options), options);
}

}  // namespace tc
