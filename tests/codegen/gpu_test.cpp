#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/run/execute.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

void run_on_gpu(const Kernel& kernel, std::span<Argument> arguments) { execute(kernel, arguments, {Device::Cuda}); }

void run_narrowed(const Kernel& kernel, std::span<Argument> arguments) {
  execute(kernel, arguments, {.device = Device::Cuda, .narrow = true});
}

INSTANTIATE_TEST_SUITE_P(Gpu, Agreement,
                         ::testing::Values(Runner{"driver", has_gpu, run_on_gpu, true},
                                           Runner{"narrowed", has_gpu, run_narrowed, true}));

}  // namespace
}  // namespace tc::testing
