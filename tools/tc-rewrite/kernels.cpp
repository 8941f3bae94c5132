#include <tc/tools/tc-rewrite/kernels.h>

#include <iostream>
#include <utility>

namespace tc::cli {

std::vector<KernelPair> kernels_of(Context& context, const OptimizedFile& file, const Request& request) {
  const KernelOptions options{.declarations = file.declarations,
                              .grid = request.options.grid,
                              .block = request.options.block,
                              .function = request.function.value_or("")};
  return in_source(file.source, [&] {
    Kernels made = make_kernels(context, file.before, options);
    if (made.kernels.empty()) throw Error("there is no function or statement to generate code for");
    report_notes(file.source, made.notes);
    std::vector<KernelPair> pairs;
    for (Kernel& before : made.kernels) {
      Kernel after = make_kernel_like(context, file.after, before, options);
      pairs.push_back({std::move(before), std::move(after)});
    }
    return pairs;
  });
}

void report_notes(const Source& source, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << source.name << ": note: " << note << '\n';
}

}  // namespace tc::cli
