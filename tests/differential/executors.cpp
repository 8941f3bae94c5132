#include <tc/tests/differential/executors.h>

#include <memory>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/llvm/cpu.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/tests/codegen/cuda_host/module.h>

namespace tc::differential {
namespace {

Runner compile_with_llvm(const Kernel& kernel) {
  return [code = CpuKernel(kernel)](std::span<Argument* const> arguments) {
    std::vector<std::uint64_t> scalars(arguments.size());
    std::vector<void*> addresses(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (auto* array = std::get_if<Array>(arguments[i])) {
        addresses[i] = array->data();
      } else {
        write_value(std::get<Value>(*arguments[i]), reinterpret_cast<std::byte*>(&scalars[i]));
        addresses[i] = &scalars[i];
      }
    }
    code(addresses.data());
  };
}

Runner compile_cuda_for_host(const Kernel& kernel) {
  return [module = testing::HostModule({kernel}, {.narrow = true})](std::span<Argument* const> arguments) {
    module.run(0, arguments);
  };
}

/// The interpreter sees an overflow that compiled code might get away with.
Runner interpret_narrowed(const Kernel& kernel) {
  constexpr std::uint64_t kMostSteps = 1000000;
  const auto context = std::make_shared<Context>();
  return [context, &kernel, narrowed = tc::narrow(*context, kernel)](std::span<Argument* const> arguments) {
    const std::vector<const Argument*> given(arguments.begin(), arguments.end());
    const bool is_narrow = narrowed && cuda::serves(*narrowed, check_arguments(kernel, given));
    interpret(is_narrow ? narrowed->kernel : kernel, arguments, kMostSteps);
  };
}

}  // namespace

std::vector<Executor> available_executors() {
  std::vector<Executor> all;
  if (has_llvm()) all.push_back({.name = "the LLVM JIT", .compile = compile_with_llvm, .runs_barriers = false});
  // The C++ compiler is slow, and so is interpreting a whole batch for each run. A prime, so that the sample has all
  // the options that a seed picks.
  constexpr std::uint64_t kEvery = 13;
  all.push_back({"the interpreter in 32 bits", interpret_narrowed, 1, kEvery});
  all.push_back({"CUDA on the host", compile_cuda_for_host, kEvery, kEvery});
  return all;
}

}  // namespace tc::differential
