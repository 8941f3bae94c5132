#include <tc/codegen/llvm/cpu.h>

#include <filesystem>
#include <string_view>

#include <tc/codegen/c_names.h>
#include <tc/codegen/llvm/backend.h>
#include <tc/codegen/shared_library.h>
#include <tc/codegen/survey.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/support/deep_stack.h>

namespace tc {
namespace {

#ifdef TC_LLVM_MODULE
/// In `lib/tc-rewrite` under the nearest prefix, and last wherever the dynamic linker looks. The code that asks is in
/// the prefix itself (the Python package), one folder down (`bin`, `lib`) or two (`lib/x86_64-linux-gnu`).
std::vector<std::string> module_candidates() {
  std::vector<std::string> candidates;
  std::filesystem::path prefix = own_folder();
  for (int up = 0; up <= 2 && !prefix.empty(); ++up, prefix = prefix.parent_path()) {
    const std::filesystem::path path = prefix / "lib" / "tc-rewrite" / TC_LLVM_MODULE;
    std::error_code failure;
    if (std::filesystem::exists(path, failure)) return {path};
    candidates.push_back(path);
  }
  candidates.emplace_back(TC_LLVM_MODULE);
  return candidates;
}

const LlvmBackend& backend() {
  const SharedLibrary module(module_candidates(), "the LLVM back end did not load");
  const LlvmBackend& found = *module.function<decltype(tc_llvm_backend)>("tc_llvm_backend")();
  if (std::string_view(found.version) != TC_VERSION) {
    throw Error(std::string("the LLVM back end is from release ") + found.version + ", not " TC_VERSION);
  }
  return found;
}
#else
const LlvmBackend& backend() {
  throw Error("this build has no LLVM back end; install LLVM 19 or newer and configure again with TC_WITH_LLVM=ON");
}
#endif

}  // namespace

bool has_llvm() {
  try {
    backend();
    return true;
  } catch (const Error&) {
    return false;
  }
}

CpuModel cpu_model(const std::string& cpu) { return backend().model(cpu); }

std::string emit_cpu(const std::vector<Kernel>& kernels, CpuFormat format, const CpuOptions& options) {
  const std::vector<std::string> symbols = function_names(kernels, Platform::Cpu);
  std::size_t depth = 0;
  for (const Kernel& kernel : kernels) {
    require_plain_loops(kernel);
    depth = std::max(depth, nesting_depth(kernel));
  }
  std::vector<Kernel> renamed = kernels;
  for (std::size_t i = 0; i < renamed.size(); ++i) renamed[i].name = symbols[i];
  std::string output;
  with_stack_for(depth, [&] { output = backend().emit(renamed, format, options); });
  return output;
}

CpuKernel::CpuKernel(const Kernel& kernel, const CpuOptions& options, Checks checks) {
  require_plain_loops(kernel);
  with_stack_for(nesting_depth(kernel),
                 [&] { code_ = std::make_shared<LoadedCode>(backend().load(kernel, options, checks)); });
}

void CpuKernel::operator()(void* const* addresses) const {
  const int status = code_->entry(addresses);
  if (status == 0) return;
  const FailedCheck& check = code_->checks[status - 1];
  throw UndefinedBehavior(check.cause, check.location);
}

}  // namespace tc
