#include <tc/codegen/run/execute.h>

#include <algorithm>
#include <chrono>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/llvm/cpu.h>
#include <tc/codegen/run/borrowed.h>
#include <tc/ir/eval/interpreter.h>

namespace tc {
namespace {

using Clock = std::chrono::steady_clock;

/// Given the seconds that a run took, says whether to run again.
using Again = std::function<bool(double)>;

constexpr std::size_t kFewestRuns = 3;
constexpr std::size_t kMostRuns = 1000;
constexpr double kSecondsToSpend = 0.25;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// Each run starts from the first contents of the buffers. So does `trial`, which comes first and is not timed.
void repeat(const Kernel& kernel, std::span<Argument> arguments, const Again& again, const std::function<void()>& run,
            const std::function<void()>& trial = {}) {
  std::vector<std::pair<Array*, Array>> saved;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    auto* array = std::get_if<Array>(&arguments[i]);
    if (array != nullptr && kernel.parameters[i].written) saved.emplace_back(array, *array);
  }
  if (trial) trial();
  for (bool wanted = true; wanted;) {
    for (const auto& [array, first] : saved) std::copy_n(first.data(), first.byte_size(), array->data());
    const Clock::time_point start = Clock::now();
    run();
    wanted = again(seconds_since(start));
  }
}

void run_on_cpu(const Kernel& kernel, std::span<Argument> arguments, const CpuOptions& options, const Again& again) {
  const BorrowedCall call(arguments);
  const CpuKernel compiled(kernel, options);
  // A trial with checks turns what would crash this process into a located error.
  const auto trial = [&] { CpuKernel(kernel, options, CpuKernel::Checks::Undefined)(call.addresses()); };
  repeat(kernel, arguments, again, [&] { compiled(call.addresses()); }, trial);
}

void run(const Kernel& kernel, std::span<Argument> arguments, const ExecuteOptions& options, const Again& again) {
  check_arguments(kernel, arguments);
  switch (device_for(kernel, options.device)) {
    case Device::Cpu:
      return run_on_cpu(kernel, arguments, {options.fast_math, options.no_alias, options.cpu}, again);
    case Device::Cuda:
      return cuda::run_on_gpu(kernel, arguments,
                              {.fast_math = options.fast_math, .narrow = options.narrow, .no_alias = options.no_alias},
                              again);
    case Device::Interpreter:
      return repeat(kernel, arguments, again, [&] { interpret(kernel, arguments); });
  }
}

}  // namespace

Device device_for(const Kernel& kernel, Device wanted) {
  return wanted == Device::Cpu && !kernel.launch.perfect_nest ? Device::Interpreter : wanted;
}

void execute(const Kernel& kernel, std::span<Argument> arguments, const ExecuteOptions& options) {
  run(kernel, arguments, options, [](double /*seconds*/) { return false; });
}

Timing time_kernel(const Kernel& kernel, std::span<const Argument> arguments, const ExecuteOptions& options) {
  std::vector<Argument> scratch(arguments.begin(), arguments.end());
  std::vector<double> times;
  Clock::time_point start;
  run(kernel, scratch, options, [&](double seconds) {
    if (times.empty()) start = Clock::now();
    times.push_back(seconds);
    return times.size() < kFewestRuns || (times.size() < kMostRuns && seconds_since(start) < kSecondsToSpend);
  });
  std::ranges::sort(times);
  return {times.front(), times[times.size() / 2], static_cast<int>(times.size())};
}

}  // namespace tc
