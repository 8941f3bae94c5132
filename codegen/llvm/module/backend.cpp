#include <tc/codegen/llvm/backend.h>

#include <llvm/IR/Module.h>

#include <algorithm>

#include <tc/codegen/llvm/module/machine.h>
#include <tc/codegen/llvm/module/scalars.h>
#include <tc/codegen/llvm/module/statements.h>
#include <tc/codegen/llvm/module/team.h>

// The entry of the module that cpu.cpp loads when code is first wanted, so that nothing else depends on LLVM. A kernel
// becomes a function here, gets its body in statements.cpp, and is optimized and written out or loaded in machine.cpp.
namespace tc::llvm_module {
namespace {

constexpr const char* kEntry = "tc.entry";
/// Code with checks is not cut into pieces, so LLVM can afford to optimize less of it.
constexpr unsigned kMostCheckedBlocks = 1536;

/// As C passes it, with `_Float16` and `__bf16` for the 16-bit floats.
llvm::Type* parameter_type(llvm::IRBuilder<>& builder, const KernelParameter& parameter, const Target& target) {
  if (parameter.shape) return builder.getPtrTy();
  // Both travel in the same register. To move a `bfloat` between blocks, LLVM would call a function that GCC 12's
  // runtime lacks. Where a `half` would bring in such calls too, it is the low end of a `float` in that register.
  if (is_half(parameter.type) && target.converts_float16) return builder.getHalfTy();
  return Scalars(builder, target).register_type(parameter.type);
}

/// An undeclared buffer may be the memory of any other, so one is enough to withhold the promise from all.
bool buffers_are_disjoint(const Kernel& kernel, const CpuOptions& options) {
  return options.no_alias || std::ranges::all_of(kernel.parameters, [](const KernelParameter& parameter) {
           return parameter.declared || (!parameter.read && !parameter.written);
         });
}

void annotate(llvm::Argument& argument, const KernelParameter& parameter, bool disjoint) {
  argument.setName(parameter.name);
  if (parameter.shape) {
    if (disjoint) argument.addAttr(llvm::Attribute::NoAlias);
  } else if (!is_float(parameter.type) && bit_width(parameter.type) < 32) {
    argument.addAttr(is_signed(parameter.type) ? llvm::Attribute::SExt : llvm::Attribute::ZExt);
  }
}

/// A function with the kernel's parameters and an empty first block.
llvm::Function& start_function(Compilation& compilation, const Kernel& kernel, const std::string& name,
                               const CpuOptions& options, bool checked) {
  llvm::Module& module = compilation.module();
  llvm::IRBuilder<> builder(module.getContext());
  std::vector<llvm::Type*> parameters;
  parameters.reserve(kernel.parameters.size());
  for (const KernelParameter& parameter : kernel.parameters) {
    parameters.push_back(parameter_type(builder, parameter, compilation.target()));
  }
  auto* type = llvm::FunctionType::get(checked ? builder.getInt32Ty() : builder.getVoidTy(), parameters, false);
  llvm::Function& function = *llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  function.setDoesNotThrow();
  function.setUWTableKind(llvm::UWTableKind::Default);
  const bool disjoint = buffers_are_disjoint(kernel, options);
  for (unsigned i = 0; i < parameters.size(); ++i) annotate(*function.getArg(i), kernel.parameters[i], disjoint);
  llvm::BasicBlock::Create(module.getContext(), "entry", &function);
  return function;
}

/// Defines a `LoadedCode::Entry` that calls `callee`.
void define_entry(llvm::Module& module, const Kernel& kernel, llvm::Function& callee) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* type = llvm::FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy()}, false);
  llvm::Function* entry = llvm::Function::Create(type, llvm::Function::ExternalLinkage, kEntry, module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "entry", entry));
  std::vector<llvm::Value*> arguments;
  for (unsigned i = 0; i < kernel.parameters.size(); ++i) {
    llvm::Value* slot = builder.CreateConstGEP1_32(builder.getPtrTy(), entry->getArg(0), i);
    llvm::Value* address = builder.CreateLoad(builder.getPtrTy(), slot);
    arguments.push_back(kernel.parameters[i].shape ? address
                                                   : builder.CreateLoad(callee.getArg(i)->getType(), address));
  }
  llvm::CallInst* call = builder.CreateCall(&callee, arguments);
  call->setAttributes(callee.getAttributes());
  // What runs is then the code that an object file would hold.
  call->setIsNoInline();
  builder.CreateRet(call->getType()->isVoidTy() ? static_cast<llvm::Value*>(builder.getInt32(0)) : call);
}

std::string emit(const std::vector<Kernel>& kernels, CpuFormat format, const CpuOptions& options) {
  Compilation compilation(kernels.empty() ? "empty" : kernels.front().name, options.cpu);
  std::vector<llvm::Function*> functions;
  functions.reserve(kernels.size());
  for (const Kernel& kernel : kernels) {
    functions.push_back(&start_function(compilation, kernel, kernel.name, options, false));
  }
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    emit_body(kernels[i], *functions[i], options, compilation.target(), nullptr);
  }
  compilation.optimize("default<O3>", options.fast_math);
  return compilation.emit(format);
}

LoadedCode load(const Kernel& kernel, const CpuOptions& options, CpuKernel::Checks wanted) {
  const bool checked = wanted != CpuKernel::Checks::None;
  Compilation compilation(kernel.name, options.cpu);
  compilation.require_runnable();
  std::vector<FailedCheck> checks;
  llvm::Function& function = start_function(compilation, kernel, "tc.kernel", options, checked);
  emit_body(kernel, function, options, compilation.target(), checked ? &checks : nullptr);
  define_entry(compilation.module(), kernel, function);
  compilation.optimize(checked ? "default<O1>" : "default<O3>", options.fast_math,
                       checked ? kMostCheckedBlocks : kLongestOptimized);
  LoadedCode code = compilation.load(kEntry, compilation.module().getFunction(kStartTeam) != nullptr);
  code.checks = std::move(checks);
  return code;
}

CpuModel model(const std::string& cpu) { return Compilation("model", cpu).target().model; }

}  // namespace
}  // namespace tc::llvm_module

const tc::LlvmBackend* tc::tc_llvm_backend() {
  static constexpr LlvmBackend kBackend{TC_VERSION, llvm_module::emit, llvm_module::load, llvm_module::model};
  return &kBackend;
}
