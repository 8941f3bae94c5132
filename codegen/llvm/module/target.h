#pragma once

#include <optional>

#include <tc/codegen/shared_library.h>
#include <tc/ir/cpu_model.h>

namespace tc::llvm_module {

inline constexpr const char* kVectorMathLibrary = "libmvec.so.1";

/// What the code for one CPU may rely on.
struct Target {
  CpuModel model;
  /// It has instructions that convert float16. Without them, LLVM would call the compiler's runtime for a `half`.
  bool converts_float16 = false;
  /// The letter that x86-64's vector function ABI has for its registers, or 0 on another architecture.
  char vector_isa = 0;
  /// This machine's library of vector math, if it has one.
  std::optional<SharedLibrary> vector_math = {};
};

}  // namespace tc::llvm_module
