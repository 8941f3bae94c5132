#include <tc/codegen/llvm/module/reductions.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>

namespace tc::llvm_module {
namespace {

using Instructions = llvm::SmallSetVector<llvm::Instruction*, 8>;

/// What `loop` computes from `phi`. That holds `phi` itself if it feeds its own next value.
Instructions computed_from(llvm::PHINode& phi, const llvm::Loop& loop) {
  Instructions found;
  const auto add_users = [&](llvm::Instruction& source) {
    for (llvm::User* user : source.users()) {
      if (auto* next = llvm::cast<llvm::Instruction>(user); loop.contains(next)) found.insert(next);
    }
  };
  add_users(phi);
  for (std::size_t i = 0; i < found.size(); ++i) add_users(*found[i]);
  return found;
}

/// A 16-bit float is rounded after each step, so it has others too.
bool is_step_of_sum_or_product(const llvm::Instruction* step) {
  const unsigned code = step->getOpcode();
  return code == llvm::Instruction::FAdd || code == llvm::Instruction::FSub || code == llvm::Instruction::FMul ||
         llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::StoreInst>(step);
}

/// Rewrites `choice` if it takes the greater or the lesser of `phi` and another value. LLVM vectorizes that only with
/// the promise that there is no NaN, so each NaN first becomes the infinity that never wins.
void reorder_extreme(llvm::PHINode& phi, llvm::SelectInst& choice, const llvm::Loop& loop) {
  auto* test = llvm::dyn_cast<llvm::FCmpInst>(choice.getCondition());
  llvm::Value* x = choice.getTrueValue();
  llvm::Value* y = choice.getFalseValue();
  if (test == nullptr || !test->hasOneUse() || !phi.hasNUses(2) || (x != &phi && y != &phi)) return;
  const bool is_swapped = test->getOperand(0) == y && test->getOperand(1) == x;
  if (!is_swapped && (test->getOperand(0) != x || test->getOperand(1) != y)) return;
  const auto order =
      llvm::FCmpInst::getOrderedPredicate(is_swapped ? test->getSwappedPredicate() : test->getPredicate());
  const bool is_max = order == llvm::CmpInst::FCMP_OGT || order == llvm::CmpInst::FCMP_OGE;
  if (!is_max && order != llvm::CmpInst::FCMP_OLT && order != llvm::CmpInst::FCMP_OLE) return;

  llvm::IRBuilder<> b(phi.getContext());
  const auto without_nan = [&](llvm::Value* value) {
    llvm::Value* loser = llvm::ConstantFP::getInfinity(phi.getType(), is_max);
    return b.CreateSelect(is_max ? b.CreateFCmpOGT(value, loser) : b.CreateFCmpOLT(value, loser), value, loser);
  };
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    if (loop.contains(phi.getIncomingBlock(i))) continue;
    b.SetInsertPoint(phi.getIncomingBlock(i)->getTerminator());
    phi.setIncomingValueForBlock(phi.getIncomingBlock(i), without_nan(phi.getIncomingValue(i)));
  }
  b.SetInsertPoint(&choice);
  auto* extreme = llvm::cast<llvm::Instruction>(b.CreateBinaryIntrinsic(
      is_max ? llvm::Intrinsic::maxnum : llvm::Intrinsic::minnum, &phi, without_nan(x == &phi ? y : x)));
  extreme->setHasNoNaNs(true);
  extreme->setHasNoSignedZeros(true);
  choice.replaceAllUsesWith(extreme);
  choice.eraseFromParent();
  test->eraseFromParent();
}

}  // namespace

bool accumulates_floats(const llvm::Loop& loop) {
  return std::ranges::any_of(loop.getHeader()->phis(), [&](llvm::PHINode& phi) {
    return phi.getType()->isFPOrFPVectorTy() && computed_from(phi, loop).contains(&phi);
  });
}

void allow_reordering(llvm::Loop& loop) {
  if (!loop.isInnermost() || loop.getLoopLatch() == nullptr) return;
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    if (!phi.getType()->isFloatingPointTy()) continue;
    const Instructions steps = computed_from(phi, loop);
    if (!steps.contains(&phi)) continue;
    if (std::ranges::all_of(steps, is_step_of_sum_or_product)) {
      for (llvm::Instruction* step : steps) {
        if (!llvm::isa<llvm::FPMathOperator>(step)) continue;
        step->setHasAllowReassoc(true);
        step->setHasNoSignedZeros(true);
      }
    } else if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(phi.getIncomingValueForBlock(loop.getLoopLatch()))) {
      // The test, the choice and the phi. A running extreme has more, and is no reduction.
      if (steps.size() == 3) reorder_extreme(phi, *choice, loop);
    }
  }
}

}  // namespace tc::llvm_module
