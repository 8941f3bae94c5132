#include <tc/tools/tc-rewrite/kernels.h>

#include <iostream>
#include <utility>

namespace tc::cli {
namespace {

/// A dump's signature is inferred from its loads and stores, and optimizing may drop or reorder those. Callers must be
/// able to count on the input's signature, so the optimized kernel is given that one.
Kernel with_signature_of(const Kernel& before, Context& context, const Program& after, const KernelOptions& options) {
  // Bare statements that were all dead leave no kernel behind.
  Kernels made = after.stmts.empty() ? Kernels() : make_kernels(context, after, with_parameters_of(before, options));
  Kernel kernel = made.kernels.empty() ? Kernel{.name = before.name} : std::move(made.kernels.front());
  kernel.parameters = before.parameters;
  return kernel;
}

}  // namespace

KernelOptions with_parameters_of(const Kernel& kernel, KernelOptions options) {
  options.function = kernel.name;
  for (const KernelParameter& parameter : kernel.parameters) {
    options.declarations[parameter.name] = {parameter.type, parameter.shape};
  }
  return options;
}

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
      Kernel after = with_signature_of(before, context, file.after, options);
      pairs.push_back({std::move(before), std::move(after)});
    }
    return pairs;
  });
}

void report_notes(const Source& source, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << source.name << ": note: " << note << '\n';
}

}  // namespace tc::cli
