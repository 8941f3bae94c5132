#pragma once

#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// A kernel as the text gives it.
struct SourceKernel {
  Kernel kernel;
  /// Null for the statements outside any function.
  const std::vector<Parameter>* header = nullptr;

  /// It launches kernels, or handles their arguments, and is none itself.
  bool is_host_function() const;
};

/// In source order. They point into `program`.
std::vector<SourceKernel> find_source_kernels(const Program& program);

}  // namespace tc
