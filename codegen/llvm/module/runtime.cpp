#include <tc/codegen/llvm/module/runtime.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <tc/codegen/shared_library.h>

namespace tc::llvm_module {
namespace {

using Libraries = std::vector<SharedLibrary>;

void* find_in(const Libraries& libraries, const char* name) {
  for (const SharedLibrary& library : libraries) {
    if (void* address = library.find(name)) return address;
  }
  return nullptr;
}

LLVMErrorRef define_wanted(LLVMOrcDefinitionGeneratorRef /*generator*/, void* libraries,
                           LLVMOrcLookupStateRef* /*state*/, LLVMOrcLookupKind /*kind*/, LLVMOrcJITDylibRef code,
                           LLVMOrcJITDylibLookupFlags /*flags*/, LLVMOrcCLookupSet wanted, std::size_t count) {
  std::vector<LLVMOrcCSymbolMapPair> found;
  for (const LLVMOrcCLookupSetElement& symbol : std::span(wanted, count)) {
    void* address = find_in(*static_cast<Libraries*>(libraries), LLVMOrcSymbolStringPoolEntryStr(symbol.Name));
    if (address == nullptr) continue;
    LLVMOrcRetainSymbolStringPoolEntry(symbol.Name);
    found.push_back({symbol.Name, {reinterpret_cast<std::uintptr_t>(address), {LLVMJITSymbolGenericFlagsExported, 0}}});
  }
  return found.empty() ? nullptr : LLVMOrcJITDylibDefine(code, LLVMOrcAbsoluteSymbols(found.data(), found.size()));
}

}  // namespace

void link_runtime(LLVMOrcJITDylibRef code, const Target& target, bool needs_openmp) {
  auto libraries = std::make_unique<Libraries>();
  for (const char* name : {"libm.so.6", "libgcc_s.so.1"}) {
    libraries->push_back(SharedLibrary({name}, "a library that kernels call did not load"));
  }
  if (target.vector_math) libraries->push_back(*target.vector_math);
  if (needs_openmp) {
    // The wheel's own copy comes last, so that kernels share their threads with the host's.
    libraries->push_back(
        SharedLibrary({"libgomp.so.1", "libomp.so.5", "libomp.so", own_folder() / "libtc_gomp.so"},
                      "a parallel loop needs an OpenMP runtime, and neither libgomp nor libomp loads"));
  }
  const auto dispose = [](void* held) { delete static_cast<Libraries*>(held); };
  LLVMOrcJITDylibAddGenerator(code,
                              LLVMOrcCreateCustomCAPIDefinitionGenerator(define_wanted, libraries.release(), dispose));
}

}  // namespace tc::llvm_module
