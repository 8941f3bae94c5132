#pragma once

#include <string>

#include <tc/codegen/cuda/scalars.h>
#include <tc/ir/kernel/kernel.h>

namespace tc::cuda {

std::string parameter_type(const KernelParameter& parameter, Scalars& scalars);

/// A `__global__` function. Throws Error for what CUDA cannot do.
std::string entry_source(const Kernel& kernel, const std::string& symbol, Scalars& scalars);

}  // namespace tc::cuda
