#include <tc/codegen/llvm/module/processor.h>

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/support/suggestion.h>

namespace tc::llvm_module {
namespace {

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

bool converts_float16(LLVMTargetMachineRef machine) {
  const auto& target = *reinterpret_cast<llvm::TargetMachine*>(machine);
  const llvm::Triple& triple = target.getTargetTriple();
  return triple.isAArch64() || (triple.isX86() && target.getMCSubtargetInfo()->checkFeatures("+f16c"));
}

}  // namespace tc::llvm_module
