#include <tc/tools/tc-rewrite/kernels.h>

#include <tc/ir/kernel/narrow.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {

std::vector<KernelPair> kernels_of(Context& context, const OptimizedFile& file, const Request& request) {
  const KernelOptions options{.declarations = file.declarations,
                              .grid = request.options.grid,
                              .block = request.options.block,
                              .function = request.function.value_or("")};
  std::vector<KernelPair> kernels = in_source(file.source, [&] {
    return make_kernel_pairs(context, file.before, file.after, options,
                             [&](const std::vector<std::string>& notes) { report_notes(file.source, notes); });
  });
  if (request.verify && request.is_for_cuda() && request.narrows()) {
    Verification all;
    for (const KernelPair& kernel : kernels) all += verify(narrowing_steps(context, kernel.after));
    require_unrefuted(all, file.source);
    report_counts(all, "verify, in 32 bits");
  }
  return kernels;
}

}  // namespace tc::cli
