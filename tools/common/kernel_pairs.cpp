#include <tc/tools/common/kernel_pairs.h>

#include <utility>

namespace tc {

std::vector<KernelPair> make_kernel_pairs(Context& context, const Program& before, const Program& after,
                                          const KernelOptions& options,
                                          const std::function<void(const std::vector<std::string>&)>& report) {
  Kernels made = make_kernels(context, before, options);
  if (made.kernels.empty()) throw Error("there is no function or statement to generate code for");
  report(made.notes);
  std::vector<KernelPair> pairs;
  for (Kernel& input : made.kernels) {
    Kernel optimized = make_kernel_like(context, after, input, options);
    pairs.push_back({std::move(input), std::move(optimized)});
  }
  return pairs;
}

const KernelPair& only_kernel(const std::vector<KernelPair>& kernels, std::string_view option) {
  if (kernels.size() == 1) return kernels.front();
  std::string names;
  for (const KernelPair& kernel : kernels) names += (names.empty() ? "" : ", ") + kernel.before.name;
  throw Error("there are several functions; choose one with " + std::string(option) + ": " + names);
}

}  // namespace tc
