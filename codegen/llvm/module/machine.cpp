// This file uses LLVM's C interface, which is stable across releases and compiles in a fraction of the time.
#include <tc/codegen/llvm/module/machine.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include <mutex>
#include <string_view>

#include <tc/codegen/llvm/module/pipeline.h>
#include <tc/codegen/llvm/module/processor.h>
#include <tc/codegen/llvm/module/runtime.h>
#include <tc/ir/error.h>

namespace tc::llvm_module {
namespace {

template <auto Dispose>
struct Disposer {
  void operator()(auto* handle) const { Dispose(handle); }
};

template <class Handle, auto Dispose>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Disposer<Dispose>>;

using Message = Owned<char*, LLVMDisposeMessage>;
using TargetMachine = Owned<LLVMTargetMachineRef, LLVMDisposeTargetMachine>;
using MemoryBuffer = Owned<LLVMMemoryBufferRef, LLVMDisposeMemoryBuffer>;

/// Calls a function that returns true on failure and leaves a message in its argument.
void check_message(const auto& call) {
  char* raw = nullptr;
  const bool failed = call(&raw) != 0;
  const Message message(raw);
  if (failed) throw Error(std::string("LLVM failed: ") + message.get());
}

void check(LLVMErrorRef error) {
  if (error == nullptr) return;
  const Owned<char*, LLVMDisposeErrorMessage> message(LLVMGetErrorMessage(error));
  throw Error(std::string("LLVM failed: ") + message.get());
}

bool is_host(const std::string& cpu) { return cpu.empty() || cpu == "native"; }

TargetMachine machine_for(const std::string& name, LLVMCodeGenOptLevel level = LLVMCodeGenLevelAggressive) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
  });
  const Message triple(LLVMGetDefaultTargetTriple());
  if (!is_host(name)) require_known_cpu(triple.get(), name);
  const std::string cpu = is_host(name) ? Message(LLVMGetHostCPUName()).get() : name;
  const std::string features = is_host(name) ? Message(LLVMGetHostCPUFeatures()).get() : "";
  LLVMTargetRef target = nullptr;
  check_message([&](char** message) { return LLVMGetTargetFromTriple(triple.get(), &target, message); });
  return TargetMachine(LLVMCreateTargetMachine(target, triple.get(), cpu.c_str(), features.c_str(), level, LLVMRelocPIC,
                                               LLVMCodeModelSmall));
}

/// Keeps the first error in the string at `failure`. A warning, such as that a hint was not followed, is dropped.
void note_diagnostic(LLVMDiagnosticInfoRef info, void* failure) {
  auto& first = *static_cast<std::string*>(failure);
  if (LLVMGetDiagInfoSeverity(info) == LLVMDSError && first.empty())
    first = Message(LLVMGetDiagInfoDescription(info)).get();
}

bool is_too_long(LLVMValueRef function, unsigned most_blocks) {
  if (LLVMCountBasicBlocks(function) > most_blocks) return true;
  for (auto* block = LLVMGetFirstBasicBlock(function); block != nullptr; block = LLVMGetNextBasicBlock(block)) {
    unsigned length = 0;
    for (auto* at = LLVMGetFirstInstruction(block); at != nullptr; at = LLVMGetNextInstruction(at)) ++length;
    if (length > kLongestOptimized) return true;
  }
  return false;
}

/// LLVM takes time quadratic in the length of a block, and in the number of blocks that checks cut it into. That is
/// minutes for a sum of 10,000 loads. Says whether a function has more than `most_blocks` blocks.
bool leave_long_functions_unoptimized(LLVMModuleRef module, unsigned most_blocks) {
  bool has_too_many_blocks = false;
  for (auto* f = LLVMGetFirstFunction(module); f != nullptr; f = LLVMGetNextFunction(f)) {
    if (!is_too_long(f, most_blocks)) continue;
    has_too_many_blocks = has_too_many_blocks || LLVMCountBasicBlocks(f) > most_blocks;
    for (const std::string_view name : {"optnone", "noinline"}) {
      const unsigned kind = LLVMGetEnumAttributeKindForName(name.data(), name.size());
      LLVMAddAttributeAtIndex(f, LLVMAttributeFunctionIndex,
                              LLVMCreateEnumAttribute(LLVMGetModuleContext(module), kind, 0));
    }
  }
  return has_too_many_blocks;
}

}  // namespace

struct Compilation::State {
  std::string chosen_cpu;
  TargetMachine machine = machine_for(chosen_cpu);
  Target target = describe_target(machine.get(), is_host(chosen_cpu));
  std::string failure;
  Owned<LLVMContextRef, LLVMContextDispose> context{LLVMContextCreate()};
  Owned<LLVMModuleRef, LLVMDisposeModule> module;

  MemoryBuffer machine_code(LLVMCodeGenFileType type) const {
    LLVMMemoryBufferRef buffer = nullptr;
    check_message([&](char** message) {
      return LLVMTargetMachineEmitToMemoryBuffer(machine.get(), module.get(), type, message, &buffer);
    });
    MemoryBuffer code(buffer);
    if (!failure.empty()) throw Error("LLVM failed: " + failure);
    return code;
  }

  /// Records the CPU in the IR, so that the text compiles elsewhere to the same code.
  void name_cpu() const {
    const Message cpu(LLVMGetTargetMachineCPU(machine.get()));
    const Message features(LLVMGetTargetMachineFeatureString(machine.get()));
    for (auto* f = LLVMGetFirstFunction(module.get()); f != nullptr; f = LLVMGetNextFunction(f)) {
      if (LLVMIsDeclaration(f) != 0) continue;
      LLVMAddTargetDependentFunctionAttr(f, "target-cpu", cpu.get());
      LLVMAddTargetDependentFunctionAttr(f, "target-features", features.get());
      // Or LLVM keeps to half of each register on most CPUs with AVX-512.
      if (target.model.vector_bytes == 64) LLVMAddTargetDependentFunctionAttr(f, "prefer-vector-width", "512");
    }
  }
};

Compilation::Compilation(const std::string& name, const std::string& cpu)
    : state_(std::make_unique<State>(State{cpu})) {
  LLVMContextSetDiagnosticHandler(state_->context.get(), note_diagnostic, &state_->failure);
  state_->module.reset(LLVMModuleCreateWithNameInContext(name.c_str(), state_->context.get()));
  LLVMSetTarget(state_->module.get(), Message(LLVMGetTargetMachineTriple(state_->machine.get())).get());
  const Owned<LLVMTargetDataRef, LLVMDisposeTargetData> layout(LLVMCreateTargetDataLayout(state_->machine.get()));
  LLVMSetModuleDataLayout(state_->module.get(), layout.get());
}

Compilation::~Compilation() = default;

// The same cast as llvm::unwrap.
llvm::Module& Compilation::module() { return *reinterpret_cast<llvm::Module*>(state_->module.get()); }

const Target& Compilation::target() const { return state_->target; }

void Compilation::optimize(const char* pipeline, bool fast_math, unsigned most_blocks) {
  LLVMModuleRef module = state_->module.get();
  const bool has_too_many_blocks = leave_long_functions_unoptimized(module, most_blocks);
  check_message([&](char** message) { return LLVMVerifyModule(module, LLVMReturnStatusAction, message); });
  state_->name_cpu();
  run_pipeline(module, pipeline, state_->machine.get(), target(), fast_math);
  // An optimizing code generator analyzes even the loops that it leaves alone. Thousands in a row overflow its stack.
  if (has_too_many_blocks) state_->machine = machine_for(state_->chosen_cpu, LLVMCodeGenLevelNone);
}

std::string Compilation::emit(CpuFormat format) {
  if (format == CpuFormat::LlvmIr) return Message(LLVMPrintModuleToString(state_->module.get())).get();
  const MemoryBuffer code = state_->machine_code(format == CpuFormat::Object ? LLVMObjectFile : LLVMAssemblyFile);
  return {LLVMGetBufferStart(code.get()), LLVMGetBufferSize(code.get())};
}

void Compilation::require_runnable() const {
  if (!is_host(state_->chosen_cpu))
    require_runnable_cpu(Message(LLVMGetDefaultTargetTriple()).get(), state_->chosen_cpu);
}

LoadedCode Compilation::load(const char* entry, bool needs_openmp) {
  MemoryBuffer object = state_->machine_code(LLVMObjectFile);
  LLVMOrcLLJITRef jit = nullptr;
  check(LLVMOrcCreateLLJIT(&jit, nullptr));
  LoadedCode code;
  code.owner = std::shared_ptr<void>(jit, [](LLVMOrcLLJITRef held) { LLVMConsumeError(LLVMOrcDisposeLLJIT(held)); });
  link_runtime(LLVMOrcLLJITGetMainJITDylib(jit), target(), needs_openmp);
  check(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), object.release()));
  LLVMOrcExecutorAddress address = 0;
  check(LLVMOrcLLJITLookup(jit, &address, entry));
  code.entry = reinterpret_cast<LoadedCode::Entry*>(address);  // NOLINT(performance-no-int-to-ptr)
  return code;
}

}  // namespace tc::llvm_module
