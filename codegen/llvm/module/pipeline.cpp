#include <tc/codegen/llvm/module/pipeline.h>

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

#include <tc/codegen/llvm/module/lane_memory.h>
#include <tc/codegen/llvm/module/reductions.h>
#include <tc/codegen/llvm/module/vector_math.h>
#include <tc/ir/error.h>

namespace tc::llvm_module {
namespace {

/// LLVM takes a hint to vectorize as leave to reassociate a float reduction or induction. Its switch against that holds
/// for the whole process, so such loops lose their hints instead.
struct KeepFloatOrder : llvm::PassInfoMixin<KeepFloatOrder> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    for (const llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
      if (accumulates_floats(*loop)) drop_vectorize_hints(*loop);
    }
    return llvm::PreservedAnalyses::all();
  }

  static void drop_vectorize_hints(const llvm::Loop& loop) {
    llvm::SmallVector<llvm::BasicBlock*> latches;
    loop.getLoopLatches(latches);
    for (llvm::BasicBlock* latch : latches) {
      llvm::Instruction* back = latch->getTerminator();
      llvm::MDNode* hints = back->getMetadata(llvm::LLVMContext::MD_loop);
      if (llvm::findOptionMDForLoopID(hints, "llvm.loop.vectorize.enable") != nullptr) {
        back->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
      }
    }
  }
};

struct ReorderFloats : llvm::PassInfoMixin<ReorderFloats> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
      allow_reordering(*loop);
    llvm::PreservedAnalyses kept;
    kept.preserveSet<llvm::CFGAnalyses>();
    return kept;
  }
};

}  // namespace

void run_pipeline(LLVMModuleRef module, const char* pipeline, LLVMTargetMachineRef machine, const Target& target,
                  bool fast_math) {
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skips_optnone(/*DebugLogging=*/false);
  skips_optnone.registerCallbacks(callbacks);
  llvm::PassBuilder builder(reinterpret_cast<llvm::TargetMachine*>(machine), tuning, std::nullopt, &callbacks);
  builder.registerVectorizerStartEPCallback([&](llvm::FunctionPassManager& passes, llvm::OptimizationLevel /*level*/) {
    if (fast_math) passes.addPass(ReorderFloats());
    passes.addPass(KeepFloatOrder());
  });

  llvm::LoopAnalysisManager of_loops;
  llvm::FunctionAnalysisManager of_functions;
  llvm::CGSCCAnalysisManager of_call_graph;
  llvm::ModuleAnalysisManager of_module;
  builder.registerLoopAnalyses(of_loops);
  builder.registerFunctionAnalyses(of_functions);
  builder.registerCGSCCAnalyses(of_call_graph);
  builder.registerModuleAnalyses(of_module);
  builder.crossRegisterProxies(of_loops, of_functions, of_call_graph, of_module);

  llvm::ModulePassManager passes;
  if (llvm::Error failure = builder.parsePassPipeline(passes, pipeline)) {
    throw Error("LLVM failed: " + llvm::toString(std::move(failure)));
  }
  passes.run(*llvm::unwrap(module), of_module);
  expand_strided_stores(*llvm::unwrap(module));
  lower_vector_math(*llvm::unwrap(module), target);
}

}  // namespace tc::llvm_module
