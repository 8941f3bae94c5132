#pragma once

#include <string>

#include <tc/codegen/cuda/entries.h>
#include <tc/codegen/cuda/scalars.h>

namespace tc::cuda {

/// The host function that launches the best entry that serves. `scalars` must spell for the host.
std::string launcher_source(const Entries& entries, const CudaSymbols& symbols, Scalars& scalars);

}  // namespace tc::cuda
