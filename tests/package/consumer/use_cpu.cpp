#include <tc/codegen/c_header.h>
#include <tc/codegen/llvm/cpu.h>

#include "report.h"

int main() {  // NOLINT(bugprone-exception-escape)
  tc::Context context;
  const tc::Source source{"input", "function divide (int32 x[1], int32 n)\n{\n  x[0] = x[0] / n\n}\n"};
  const tc::Kernel kernel = tc::make_kernels(context, tc::parse_program(context, source)).kernels.at(0);
  const tc::CpuKernel divide(kernel, {}, tc::CpuKernel::Checks::Undefined);
  int x = 42;
  int n = 6;
  void* const addresses[] = {&x, &n};
  divide(addresses);
  std::cout << x << '\n' << tc::emit_c_header({kernel});

  // The first is thrown in the library, and the second in the module that links LLVM.
  n = 0;
  report_error([&] { divide(addresses); });
  report_error([&] { tc::emit_cpu({kernel}, tc::CpuFormat::Object, {false, false, "abacus"}); });
}
