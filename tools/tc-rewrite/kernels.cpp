#include <tc/tools/tc-rewrite/kernels.h>

namespace tc::cli {

std::vector<KernelPair> kernels_of(Context& context, const OptimizedFile& file, const Request& request) {
  const KernelOptions options{.declarations = file.declarations,
                              .grid = request.options.grid,
                              .block = request.options.block,
                              .function = request.function.value_or("")};
  return in_source(file.source, [&] {
    return make_kernel_pairs(context, file.before, file.after, options,
                             [&](const std::vector<std::string>& notes) { report_notes(file.source, notes); });
  });
}

}  // namespace tc::cli
