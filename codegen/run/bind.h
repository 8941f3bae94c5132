#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <tc/ir/eval/arguments.h>

namespace tc {

struct BoundArguments {
  /// One for each parameter, in order.
  std::vector<Argument> arguments;
  /// What was chosen and not given, one sentence each, for the user to see.
  std::vector<std::string> notes;
};

/// Makes a kernel's arguments from `scalars` and `assignments`, each `NAME=NUMBER` or `NAME=FILE.npy`.
///
/// A size that is not given comes from the shapes of the given arrays, or else gets a small value. Other missing inputs
/// are drawn from `seed`, and a buffer that is only written starts as zeros. Throws Error if an assignment is malformed
/// or does not fit, or if the sizes break an assumption at the top of the kernel.
BoundArguments bind_arguments(const Kernel& kernel, const std::vector<std::string>& assignments, std::uint64_t seed = 0,
                              Valuation scalars = {});

/// The scalars that `assignments` give, or that follow from the shapes of the arrays they give. Throws like the above.
Valuation given_scalars(const Kernel& kernel, const std::vector<std::string>& assignments);

/// `directory/NAME.npy`.
std::filesystem::path output_path(const KernelParameter& buffer, const std::filesystem::path& directory);

/// Saves each buffer that `kernel` writes at its `output_path`, and returns the paths. Throws Error.
std::vector<std::filesystem::path> write_outputs(const Kernel& kernel, std::span<const Argument> arguments,
                                                 const std::filesystem::path& directory);

}  // namespace tc
