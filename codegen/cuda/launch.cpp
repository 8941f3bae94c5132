#include <tc/codegen/cuda/launch.h>

#include <fmt/core.h>

#include <algorithm>

#include <tc/codegen/cuda/driver.h>
#include <tc/codegen/cuda/entries.h>
#include <tc/codegen/cuda/nvrtc.h>
#include <tc/codegen/survey.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/support/deep_stack.h>

namespace tc::cuda {
namespace {

constexpr LaunchSizes kLimits = {2147483647, 65535, 65535, 1024, 1024, 64};

Gpu::Extents three_from(const LaunchSizes& sizes, std::size_t first) {
  return {static_cast<unsigned>(sizes[first]), static_cast<unsigned>(sizes[first + 1]),
          static_cast<unsigned>(sizes[first + 2])};
}

/// That of the loop that gives `axis` its size, or else of the first on it.
Location location_of(const Kernel& kernel, std::size_t axis) {
  std::optional<Location> first;
  std::optional<Location> longest;
  with_stack_for(nesting_depth(kernel), [&] {
    walk(kernel.body.stmts, [&](const Stmt& stmt) {
      const auto* loop = as_bound_loop(stmt);
      if (loop == nullptr || loop->argument != kAxisNames[axis]) return;
      if (!first) first = stmt.location;
      if (!longest && loop->end == kernel.launch.extents[axis]) longest = stmt.location;
    });
  });
  return longest.value_or(first.value_or(kernel.location));
}

/// `qualifier` stands before each number.
void check_sizes(const Kernel& kernel, const LaunchSizes& sizes, const char* qualifier) {
  std::int64_t threads = 1;
  for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
    if (sizes[axis] > kLimits[axis]) {
      throw Error(
          fmt::format("{} has size {}{}, and CUDA allows {}", kAxisNames[axis], qualifier, sizes[axis], kLimits[axis]),
          location_of(kernel, axis));
    }
    if (axis >= kFirstThreadAxis) threads *= sizes[axis];
  }
  if (threads <= kMostThreadsInBlock) return;
  throw Error(fmt::format("a block has {}{} threads, and CUDA allows {}", qualifier, threads, kMostThreadsInBlock),
              location_of(kernel, sizes[kAxisCount - 1] > 1 ? kAxisCount - 1 : kAxisCount - 2));
}

bool has_store_outside(const Block& block, std::string_view axis) {
  return std::ranges::any_of(block.stmts, [&](const Stmt& stmt) {
    const auto* loop = as_bound_loop(stmt);
    if (loop != nullptr && loop->argument == axis) return false;
    bool stores = stmt.as<Store>() != nullptr;
    for_each_block(stmt, [&](const Block& inner) { stores = stores || has_store_outside(inner, axis); });
    return stores;
  });
}

bool holds(Expr condition, const Valuation& scalars) {
  return !condition || evaluate(condition, scalars).value == Value::boolean(true);
}

}  // namespace

bool stores_outside(const Kernel& kernel, std::size_t axis) { return has_store_outside(kernel.body, kAxisNames[axis]); }

void check_limits(const Kernel& kernel) {
  LaunchSizes sizes = {1, 1, 1, 1, 1, 1};
  bool is_constant = true;
  for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
    const Expr extent = kernel.launch.extents[axis];
    if (!extent) continue;
    const std::optional<std::int64_t> size = constant_integer(extent);
    is_constant = is_constant && size;
    sizes[axis] = std::max<std::int64_t>(size ? *size : least_values(kernel, {extent}).front(), 1);
  }
  check_sizes(kernel, sizes, is_constant ? "" : "at least ");
}

std::optional<LaunchSizes> launch_sizes(const Kernel& kernel, const Valuation& scalars) {
  bool is_empty = false;
  LaunchSizes sizes = {1, 1, 1, 1, 1, 1};
  for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
    if (!kernel.launch.extents[axis]) continue;
    const Outcome outcome = evaluate(kernel.launch.extents[axis], scalars);
    const std::optional<Value> size = outcome.value ? convert(*outcome.value, Type::Int64) : std::nullopt;
    if (!size) throw Error(fmt::format("{} has no size: {}", kAxisNames[axis], outcome.reason), kernel.location);
    sizes[axis] = std::max<std::int64_t>(size->as_int(), 1);
    is_empty = is_empty || (size->as_int() < 1 && !stores_outside(kernel, axis));
  }
  if (is_empty) return std::nullopt;
  check_sizes(kernel, sizes, "");
  return sizes;
}

bool serves(const NarrowKernel& narrowed, const Valuation& scalars) { return holds(narrowed.condition, scalars); }

LauncherCall call_for(const Kernel& kernel, const Valuation& scalars, const CudaOptions& options) {
  Context context;
  const Entries entries = plan_entries(context, kernel, options);
  const CudaSymbols symbols = cuda_symbols({kernel}).front();
  LauncherCall call{symbols.entry, launch_sizes(entries.general, scalars)};
  if (entries.narrow && serves(*entries.narrow, scalars)) call.entry = symbols.narrow_entry;
  if (!entries.fast || !holds(entries.fast->condition, scalars)) return call;
  call.entry = symbols.fast_entry;
  Valuation known = scalars;
  for (const auto& [var, value] : entries.fast->lets) known[std::string(var.text())] = *evaluate(value, known).value;
  for (const KernelParameter& further : std::span(entries.fast->kernel.parameters).subspan(kernel.parameters.size())) {
    call.further_arguments.push_back(known.at(further.name));
  }
  return call;
}

void run_on_gpu(const Kernel& kernel, std::span<Argument> arguments, const CudaOptions& options,
                const std::function<bool(double)>& again) {
  const Valuation scalars = check_arguments(kernel, arguments);
  const LauncherCall call = call_for(kernel, scalars, options);
  const std::optional<LaunchSizes>& sizes = call.sizes;
  Gpu gpu;
  const std::string image = compile_for(gpu.card(), emit_cuda({kernel}, options), options.fast_math);
  Gpu::Handle function = gpu.load(image, call.entry);

  // For each parameter, a device address or the bytes of a scalar.
  std::vector<std::uint64_t> slots(arguments.size() + call.further_arguments.size());
  std::vector<void*> parameters;
  std::vector<std::size_t> outputs;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    parameters.push_back(&slots[i]);
    if (const auto* array = std::get_if<Array>(&arguments[i])) {
      slots[i] = gpu.allocate(array->byte_size());
      gpu.upload(slots[i], array->data(), array->byte_size());
      if (kernel.parameters[i].written) outputs.push_back(i);
    } else {
      write_value(std::get<Value>(arguments[i]), reinterpret_cast<std::byte*>(&slots[i]));
    }
  }
  for (const Value further : call.further_arguments) {
    parameters.push_back(&slots[parameters.size()]);
    write_value(further, static_cast<std::byte*>(parameters.back()));
  }
  while (again(sizes ? gpu.launch(function, three_from(*sizes, 0), three_from(*sizes, 3), parameters.data()) : 0)) {
    for (const std::size_t i : outputs) {
      const Array& array = std::get<Array>(arguments[i]);
      gpu.upload(slots[i], array.data(), array.byte_size());
    }
  }
  for (const std::size_t i : outputs) {
    Array& array = std::get<Array>(arguments[i]);
    gpu.download(array.data(), slots[i], array.byte_size());
  }
}

}  // namespace tc::cuda
