#pragma once

#include <string>

// What is asked of LLVM about a target that its C interface cannot answer. The native target must be registered.
namespace tc::llvm_module {

/// Throws Error unless `cpu` is a 64-bit processor of the architecture `triple`.
void require_known_cpu(const std::string& triple, const std::string& cpu);

/// Throws Error if code for `cpu` may use an instruction that this machine lacks.
void require_runnable_cpu(const std::string& triple, const std::string& cpu);

/// LLVM takes a hint to vectorize as leave to reassociate floats. This withdraws that leave, for the whole process, and
/// says whether it could.
bool keep_float_order_under_hints();

}  // namespace tc::llvm_module
