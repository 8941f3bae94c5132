#include <tc/codegen/llvm/module/processor.h>

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/support/suggestion.h>

namespace tc::llvm_module {
namespace {

/// The second-level cache that LLVM assumes of every x86 CPU. It has no figures for single models.
constexpr std::int64_t kUsualCacheBytes = std::int64_t{256} * 1024;

/// Virtual machines hide many of these, and no arithmetic compiles to them.
constexpr std::array<std::string_view, 31> kSystemFeatures = {
    "cldemote", "clflushopt", "clwb",      "clzero",   "enqcmd", "fsgsbase",  "hreset", "invpcid",
    "kl",       "lwp",        "movdir64b", "movdiri",  "mwaitx", "pconfig",   "pku",    "ptwrite",
    "rdpid",    "rdpru",      "rdrnd",     "rdseed",   "rtm",    "serialize", "sgx",    "shstk",
    "tsxldtrk", "uintr",      "waitpkg",   "wbnoinvd", "widekl", "xsavec",    "xsaves"};

std::unique_ptr<llvm::MCSubtargetInfo> subtarget(const std::string& triple, const std::string& cpu) {
  std::string failure;
#if LLVM_VERSION_MAJOR >= 22
  const llvm::Triple name(triple);
#else
  const std::string& name = triple;
#endif
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(name, failure);
  if (target == nullptr) throw Error("LLVM failed: " + failure);
  return std::unique_ptr<llvm::MCSubtargetInfo>(target->createMCSubtargetInfo(name, cpu, ""));
}

std::optional<SharedLibrary> vector_math_library() {
  try {
    return SharedLibrary({kVectorMathLibrary}, "there is no vector math");
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void require_known_cpu(const std::string& triple, const std::string& cpu) {
  const std::unique_ptr<llvm::MCSubtargetInfo> any = subtarget(triple, "");
  if (!any->isCPUStringValid(cpu)) {
    std::vector<std::string_view> names;
    for (const llvm::SubtargetSubTypeKV& known : any->getAllProcessorDescriptions()) names.emplace_back(known.Key);
    throw Error("LLVM knows no CPU named '" + cpu + "' for " + triple + did_you_mean(cpu, names));
  }
  if (triple.starts_with("x86_64") && !subtarget(triple, cpu)->checkFeatures("+64bit")) {
    throw Error("'" + cpu + "' is not a 64-bit CPU");
  }
}

void require_runnable_cpu(const std::string& triple, const std::string& cpu) {
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  const std::unique_ptr<llvm::MCSubtargetInfo> wanted = subtarget(triple, cpu);
  std::string missing;
  for (const llvm::SubtargetFeatureKV& feature : wanted->getAllProcessorFeatures()) {
    const auto found = host.find(feature.Key);
    if (found == host.end() || found->second || !wanted->hasFeature(feature.Value)) continue;
    if (std::ranges::count(kSystemFeatures, std::string_view(feature.Key)) > 0) continue;
    missing.append(missing.empty() ? "" : ", ").append(feature.Key);
  }
  if (!missing.empty()) throw Error("this machine cannot run code for '" + cpu + "': it lacks " + missing);
}

Target describe_target(LLVMTargetMachineRef machine, [[maybe_unused]] bool is_host) {
  const auto& chosen = *reinterpret_cast<llvm::TargetMachine*>(machine);
  const auto has = [&](const char* feature) { return chosen.getMCSubtargetInfo()->checkFeatures(feature); };
  Target target{.model = {.vector_bytes = 16, .vector_registers = 32, .cache_bytes = kUsualCacheBytes},
                .converts_float16 = chosen.getTargetTriple().isAArch64()};
  if (chosen.getTargetTriple().isX86()) {
    target.converts_float16 = has("+f16c");
    if (has("+avx512f")) {
      target.model.vector_bytes = 64;
      target.vector_isa = 'e';
    } else {
      target.model.vector_bytes = has("+avx") ? 32 : 16;
      target.model.vector_registers = 16;
      target.vector_isa = has("+avx2") ? 'd' : has("+avx") ? 'c' : 'b';
    }
    target.vector_math = vector_math_library();
  }
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (const long bytes = is_host ? sysconf(_SC_LEVEL2_CACHE_SIZE) : 0; bytes > 0) target.model.cache_bytes = bytes;
#endif
  return target;
}

}  // namespace tc::llvm_module
