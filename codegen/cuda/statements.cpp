#include <tc/codegen/cuda/statements.h>

#include <fmt/core.h>

#include <limits>
#include <set>

#include <tc/codegen/cuda/expressions.h>
#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/cuda/reductions.h>
#include <tc/codegen/survey.h>
#include <tc/ir/kernel/spread.h>
#include <tc/ir/kernel/vector_accesses.h>
#include <tc/ir/support/deep_stack.h>

namespace tc::cuda {
namespace {

constexpr std::int64_t kMostSharedBytes = std::int64_t{48} * 1024;
constexpr std::int64_t kMostLocalBytes = std::int64_t{512} * 1024;
constexpr std::int64_t kMostParameterBytes = 32764;
/// The compiler lays local buffers out in any order, and may align each for a vector.
constexpr std::int64_t kLocalAlignment = 16;

std::int64_t aligned(std::int64_t bytes, std::int64_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

/// Whether the enclosing loops are known to leave out some threads.
struct Omissions {
  bool from_block = false;
  bool from_warp = false;
};

/// Writes one kernel.
class Statements {
 public:
  Statements(const Kernel& kernel, Scalars& scalars, const std::map<std::string, std::int64_t>& alignments)
      : kernel_(kernel), scalars_(scalars), alignments_(alignments) {}

  std::string source(const std::string& symbol) {
    location_ = kernel_.location;
    const std::string heading = fmt::format("extern \"C\" __global__ void __launch_bounds__({}) {}({})", most_threads(),
                                            symbol, declare_parameters());
    writer_.braced(heading, [&] {
      for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
        const KernelParameter& parameter = kernel_.parameters[i];
        if (!parameter.shape) continue;
        add_buffer({parameter.name, parameter.type, *parameter.shape}, parameter_names_[i], !parameter.written);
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

  /// Where the block's size is not constant, the bound keeps registers few enough for the largest.
  std::int64_t most_threads() const {
    if (is_spread(kernel_)) return kMostThreadsInBlock;
    std::int64_t threads = 1;
    for (std::size_t axis = kFirstThreadAxis; axis < kAxisCount; ++axis) {
      threads *= std::clamp<std::int64_t>(launch_size(axis).value_or(kMostThreadsInBlock), 1, kMostThreadsInBlock);
    }
    return std::min(threads, kMostThreadsInBlock);
  }

  /// `__restrict__` would let a compiler move a load or a store across a barrier, past another thread's access.
  bool is_restricted(const KernelParameter& parameter) const {
    const bool synchronizes = kernel_.launch.has_barrier || kernel_.launch.has_reduction;
    return parameter.shape && parameter.declared && !(synchronizes && parameter.written);
  }

  std::string declare_parameters() {
    std::string list;
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      const KernelParameter& parameter = kernel_.parameters[i];
      const std::string& name = parameter_names_[i];
      writer_.take(name);
      if (!parameter.shape) expressions_.variables.add(parameter.name, {name, parameter.type, true});
      const auto width = static_cast<std::int64_t>(byte_width(parameter.shape ? Type::UInt64 : parameter.type));
      bytes = aligned(bytes, width) + width;
      list += fmt::format("{}{}{} {}", list.empty() ? "" : ", ", parameter_type(parameter, scalars_),
                          is_restricted(parameter) ? " __restrict__" : "", name);
    }
    require_memory(bytes, kMostParameterBytes, "parameter", fmt::format("{} parameters", kernel_.parameters.size()));
    return list;
  }

  void add_buffer(const Buffer& buffer, const std::string& name, bool is_input = false) {
    const std::optional<std::int64_t> size = constant_size(buffer, location_);
    Memory memory{name, size && *size <= std::numeric_limits<std::int32_t>::max() ? Type::Int32 : Type::Int64};
    for (const Expr extent : buffer.shape) memory.extents.push_back(expressions_.code(extent, memory.offset_type));
    memory.is_input = is_input;
    expressions_.buffers.add(buffer.name, std::move(memory));
  }

  std::string bind(Expr var, bool is_input = false) {
    std::string name = writer_.declare(var.text());
    expressions_.variables.add(var.text(), {name, var.type(), is_input});
    return name;
  }

  void define(Expr var, const Code& value, bool is_input = false) {
    writer_.line(fmt::format("const {} {} = {};", scalars_.type(var.type()), bind(var, is_input), value.text));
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
    if (const std::optional<std::size_t> axis = bound_axis(loop)) return write_bound(loop, *axis, begin, end);
    if (const std::optional<Team> team = team_of(loop)) return write_strided(loop, *team, begin, end);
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

  /// Trips are counted without sign and in 64 bits, so that no stride overflows.
  void write_strided(const For& loop, Team team, const Code& begin, const Code& end) {
    scalars_.require(Helper::Teams);
    const char* name = team == Team::Grid     ? "threads_in_grid"
                       : team == Team::Blocks ? "blocks_in_grid"
                                              : "threads_in_block";
    const bool from_zero = constant_integer(loop.begin) == 0;
    if (from_zero && constant_integer(loop.end) == 1) {
      return writer_.braced(fmt::format("if (tc::{}::rank() == 0)", name), [&] {
        if (mentions(loop.body, loop.var)) define(loop.var, begin);
        write_inside(loop.body);
      });
    }
    writer_.scoped([&] {
      const std::string trip = writer_.declare("trip");
      const std::string heading = fmt::format(
          "for (unsigned long long {0} = tc::{1}::rank(); {0} < tc::trips({2}, {3}); {0} += tc::{1}::size())", trip,
          name, begin.text, end.text);
      // Unrolling would take a division to count the trips, and most threads have one.
      writer_.line("#pragma unroll 1");
      writer_.braced(heading, [&] {
        const Code value =
            from_zero ? Code{trip} : infix(scalars_.convert(begin, loop.var.type(), Type::UInt64), "+", {trip});
        define(loop.var, scalars_.convert(value, Type::UInt64, loop.var.type()));
        write_inside(loop.body);
      });
    });
  }

  static bool mentions(const Block& block, Expr var) {
    return std::ranges::count(parts_of(exprs_in(block.stmts)), var) > 0;
  }

  /// Each thread runs the trip that has its index, if there is one.
  void write_bound(const For& loop, std::size_t axis, const Code& begin, const Code& end) {
    const Type type = loop.var.type();
    const Code index{std::string(kAxisNames[axis])};
    // Every index fits in int32.
    const Code signed_index = scalars_.convert(index, Type::UInt32, type == Type::Int32 ? type : Type::Int64);
    const std::optional<std::int64_t> first = constant_integer(loop.begin);
    const std::optional<std::int64_t> last = constant_integer(loop.end);
    const std::optional<std::int64_t> size = launch_size(axis);
    const bool from_start = first && *first <= 0;
    const bool to_end = last && size && *last >= std::max<std::int64_t>(*size, 1);

    std::string guard = from_start ? "" : infix(begin, "<=", signed_index).text;
    if (!to_end) guard += (guard.empty() ? "" : " && ") + infix(signed_index, "<", end).text;
    const bool omits_threads =
        axis >= kFirstThreadAxis && ((first && !from_start) || (last && size && *last > 0 && !to_end));
    const bool cuts_warp = omits_threads && axis == kFirstThreadAxis &&
                           (first.value_or(0) % kWarpSize != 0 || (last && size && !to_end && *last % kWarpSize != 0));
    const Omissions outer = omissions_;
    omissions_ = {outer.from_block || omits_threads, outer.from_warp || cuts_warp};
    writer_.braced(guard.empty() ? "" : "if (" + guard + ')', [&] {
      define(loop.var, scalars_.convert(index, Type::UInt32, type));
      write_inside(loop.body);
    });
    omissions_ = outer;
  }

  void write(const PolyFor& loop) {
    const Type type = loop.var.type();
    const VariableScope scope(expressions_.variables);
    const Code begin = expressions_.code(loop.begin, type);
    writer_.scoped([&] {
      const std::string name = bind(loop.var);
      const std::string start = fmt::format("{} {} = {}", scalars_.type(type), name, begin.text);
      const auto condition = [&] { return expressions_.code(loop.condition, Type::Bool); };
      if (Expressions::fits_line(loop.condition) && Expressions::fits_line(loop.step)) {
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
    if (const std::optional<Reduction> reduction = as_reduction(let.value)) {
      require_all_threads(reduction->is_barrier(), "reduction");
      const std::int64_t bytes = scratch_bytes(*reduction);
      if (scratch_.emplace(type, bytes).second) scratch_bytes_ += bytes;
      require_shared_memory("this reduction");
      return define(let.var, write_reduction(*reduction, writer_, scalars_, expressions_));
    }
    if (!let.value) return define(let.var, scalars_.literal({type, 0}));
    define(let.var, expressions_.code(let.value, type), expressions_.is_input(let.value));
  }

  void require_all_threads(bool of_block, const char* what) const {
    if (!(of_block ? omissions_.from_block : omissions_.from_warp)) return;
    throw Error(
        fmt::format("only some of a {}'s threads reach this {}: its loop is shorter than another on the same axis",
                    of_block ? "block" : "warp", what),
        location_);
  }

  void require_memory(std::int64_t needed, std::int64_t limit, const char* kind, const std::string& user) const {
    if (needed <= limit) return;
    throw Error(
        fmt::format("with {} the kernel needs {} bytes of {} memory, and CUDA allows {}", user, needed, kind, limit),
        location_);
  }

  /// Buffers lie in the order of their declarations. Scratch spaces follow, and are whole multiples of any alignment.
  void require_shared_memory(const std::string& user) const {
    require_memory(shared_bytes_ + scratch_bytes_, kMostSharedBytes, "shared", user);
  }

  void write(const Allocate& allocation) {
    const Buffer& buffer = allocation.buffer;
    const std::optional<std::int64_t> size = constant_size(buffer, location_);
    if (!size) throw Error("in CUDA the local buffer '" + buffer.name + "' needs a constant size", location_);
    const std::int64_t count = std::max<std::int64_t>(*size, 1);
    const auto width = static_cast<std::int64_t>(byte_width(buffer.element));
    if (allocation.shared) {
      shared_bytes_ = aligned(shared_bytes_, width) + (count * width);
      require_shared_memory('\'' + buffer.name + '\'');
    } else {
      local_bytes_ += aligned(count * width, kLocalAlignment);
      require_memory(local_bytes_, kMostLocalBytes, "local", '\'' + buffer.name + '\'');
    }
    const std::string name = writer_.declare(buffer.name);
    const auto found = alignments_.find(buffer.name);
    const std::string alignment = found != alignments_.end() ? fmt::format(" alignas({})", found->second) : "";
    writer_.line(fmt::format("{}{} {}{}[{}];", allocation.shared ? "__shared__ " : "", scalars_.type(buffer.element),
                             name, alignment, count));
    add_buffer(buffer, name);
  }

  void write(const Store& store) {
    const Code value = expressions_.code(store.value, store.target.type());
    writer_.line(expressions_.cell(store.target).text + " = " + value.text + ';');
  }

  /// Any other expression is pure, and so does nothing.
  void write(const Evaluate& evaluate) {
    const Expr call = evaluate.value;
    if (call.op() == Op::Extern && (call.text() == kLoadVector || call.text() == kStoreVector)) {
      scalars_.require(Helper::Vectors);
      const Code to = expressions_.cell(call[0]);
      const Code from = expressions_.cell(call[1]);
      writer_.line(fmt::format("tc::{}<{}>(&{}, &{});", call.text(), call[2].value().as_int(), to.text, from.text));
    }
    if (!is_barrier(call)) return;
    require_all_threads(true, "barrier");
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

  void write(const auto& /*other*/) { throw Error("a kernel's body cannot hold a function or a module", location_); }

  const Kernel& kernel_;
  Scalars& scalars_;
  const std::map<std::string, std::int64_t>& alignments_;
  Writer writer_;
  Expressions expressions_{writer_, scalars_};
  std::vector<std::string> parameter_names_ = parameter_names(kernel_);
  Location location_;
  std::int64_t local_bytes_ = 0;
  std::int64_t shared_bytes_ = 0;
  std::int64_t scratch_bytes_ = 0;
  /// The type and bytes of each scratch space. Reductions that need the same one share it.
  std::set<std::pair<Type, std::int64_t>> scratch_;
  Omissions omissions_;
};

}  // namespace

std::string parameter_type(const KernelParameter& parameter, Scalars& scalars) {
  const std::string type = scalars.type(parameter.type);
  return parameter.shape ? fmt::format("{}{}*", parameter.written ? "" : "const ", type) : type;
}

std::string entry_source(const Kernel& kernel, const std::string& symbol, Scalars& scalars,
                         const std::map<std::string, std::int64_t>& alignments) {
  std::string source;
  with_stack_for(nesting_depth(kernel), [&] { source = Statements(kernel, scalars, alignments).source(symbol); });
  return source;
}

}  // namespace tc::cuda
