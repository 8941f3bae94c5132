#include <tc/tools/tc-rewrite/arguments.h>

#include <algorithm>

#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/sizes.h>
#include <tc/ir/text/printer.h>

namespace tc::cli {

void check_assumptions(const Options& options, const Valuation& scalars) {
  for (const Expr assumption : options.assumptions) {
    if (is_broken(assumption, scalars)) {
      throw Error("the arguments break --assume '" + to_string(assumption) + "'; set them with --arg NAME=VALUE");
    }
  }
}

std::vector<std::string> assignments_for(const Kernel& kernel, std::vector<std::string> assignments) {
  std::erase_if(assignments, [&](const std::string& assignment) {
    return std::ranges::count(kernel.parameters, assignment.substr(0, assignment.find('=')), &KernelParameter::name) ==
           0;
  });
  return assignments;
}

void check_assignments(const std::vector<Kernel>& kernels, const std::vector<std::string>& assignments,
                       const Options& options) {
  for (const std::string& assignment : assignments) {
    const auto takes_it = [&](const Kernel& kernel) { return !assignments_for(kernel, {assignment}).empty(); };
    // This throws, with the names that there are.
    if (std::ranges::none_of(kernels, takes_it)) given_scalars(kernels.front(), {assignment});
  }
  for (const Kernel& kernel : kernels) {
    const std::vector<std::string> own = assignments_for(kernel, assignments);
    const Valuation scalars = given_scalars(kernel, own);
    check_assumptions(options, scalars);
    const auto is_open = [&](const KernelParameter& parameter) { return is_open_size(parameter, scalars); };
    // Only with all sizes known can the buffers be checked.
    if (!own.empty() && std::ranges::none_of(kernel.parameters, is_open)) bind_arguments(kernel, own);
  }
}

}  // namespace tc::cli
