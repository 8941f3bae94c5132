#include <tc/codegen/cuda/cuda.h>

#include "report.h"

int main() {  // NOLINT(bugprone-exception-escape)
  tc::Context context;
  const tc::Source source{"input", "function fill (float32 x[32])\n{\n  x[threadIdx.x] = 1.0f\n}\n"};
  tc::KernelOptions options;
  options.block = {32, 1, 1};
  const tc::Kernel kernel = tc::make_kernels(context, tc::parse_program(context, source), options).kernels.at(0);
  std::cout << tc::emit_cuda({kernel});
  report_error([&] { tc::cuda_symbols({kernel, kernel}); });
}
