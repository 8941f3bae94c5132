#include <tc/codegen/cuda/launch.h>

#include <fmt/core.h>

#include <algorithm>

#include <tc/codegen/c_names.h>
#include <tc/codegen/cuda/driver.h>
#include <tc/codegen/cuda/nvrtc.h>
#include <tc/ir/eval/operations.h>

namespace tc::cuda {
namespace {

constexpr LaunchSizes kLimits = {2147483647, 65535, 65535, 1024, 1024, 64};
constexpr std::int64_t kMostThreadsInBlock = 1024;

Gpu::Extents three_from(const LaunchSizes& sizes, std::size_t first) {
  return {static_cast<unsigned>(sizes[first]), static_cast<unsigned>(sizes[first + 1]),
          static_cast<unsigned>(sizes[first + 2])};
}

}  // namespace

void check_limits(const Kernel& kernel, const LaunchSizes& sizes) {
  for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
    if (sizes[axis] <= kLimits[axis]) continue;
    throw Error(fmt::format("{} has size {}, and CUDA allows {}", kAxisNames[axis], sizes[axis], kLimits[axis]),
                kernel.location);
  }
  if (const std::int64_t threads = sizes[3] * sizes[4] * sizes[5]; threads > kMostThreadsInBlock) {
    throw Error(fmt::format("a block has {} threads, and CUDA allows {}", threads, kMostThreadsInBlock),
                kernel.location);
  }
}

LaunchSizes launch_sizes(const Kernel& kernel, const Valuation& scalars) {
  LaunchSizes sizes = {1, 1, 1, 1, 1, 1};
  for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
    if (!kernel.launch.extents[axis]) continue;
    const Outcome outcome = evaluate(kernel.launch.extents[axis], scalars);
    const std::optional<Value> size = outcome.value ? convert(*outcome.value, Type::Int64) : std::nullopt;
    if (!size) throw Error(fmt::format("{} has no size: {}", kAxisNames[axis], outcome.reason), kernel.location);
    sizes[axis] = std::max<std::int64_t>(size->as_int(), 1);
  }
  check_limits(kernel, sizes);
  return sizes;
}

void run_on_gpu(const Kernel& kernel, std::span<Argument> arguments, bool fast_math,
                const std::function<bool(double)>& again) {
  const LaunchSizes sizes = launch_sizes(kernel, check_arguments(kernel, arguments));
  Gpu gpu;
  const CudaOptions options{fast_math, gpu.architecture()};
  Gpu::Handle function = gpu.load(compile_to_cubin(emit_cuda({kernel}, options), options),
                                  function_names({kernel}, Platform::Cuda).front());

  // For each parameter, a device address or the bytes of a scalar.
  std::vector<std::uint64_t> slots(arguments.size());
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
  while (again(gpu.launch(function, three_from(sizes, 0), three_from(sizes, 3), parameters.data()))) {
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
