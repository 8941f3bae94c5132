#include <tc/tools/tc-rewrite/kernels.h>

#include <iostream>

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

void report_notes(const Source& source, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << source.name << ": note: " << note << '\n';
}

}  // namespace tc::cli
