#include <tc/tests/differential/executors.h>

#include <tc/codegen/llvm/cpu.h>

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

}  // namespace

std::vector<Executor> available_executors() {
  std::vector<Executor> all;
  if (has_llvm()) all.push_back({"the LLVM JIT", compile_with_llvm});
  return all;
}

}  // namespace tc::differential
