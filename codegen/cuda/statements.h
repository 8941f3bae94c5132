#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <tc/codegen/cuda/scalars.h>
#include <tc/ir/kernel/kernel.h>

namespace tc::cuda {

std::string parameter_type(const KernelParameter& parameter, Scalars& scalars);

/// A `__global__` function, whose shared buffers have the `alignments`. Throws Error for what CUDA cannot do.
std::string entry_source(const Kernel& kernel, const std::string& symbol, Scalars& scalars,
                         const std::map<std::string, std::int64_t>& alignments = {});

}  // namespace tc::cuda
