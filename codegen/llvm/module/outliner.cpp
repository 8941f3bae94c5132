#include <tc/codegen/llvm/module/outliner.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include <tc/codegen/llvm/module/expressions.h>
#include <tc/codegen/llvm/module/machine.h>

namespace tc::llvm_module {
namespace {

constexpr std::size_t kBranchesInPiece = 48;
/// A call keeps LLVM from vectorizing the loop around it, so a function that it can afford stays whole.
constexpr std::size_t kMostBlocksKeptWhole = 768;

}  // namespace

Outliner::Place Outliner::here() const {
  llvm::BasicBlock* block = b_.GetInsertBlock();
  return {block, block->empty() ? nullptr : &block->back(), branches_};
}

bool Outliner::end_piece(const Place& start) {
  if (branches_ - start.branches < kBranchesInPiece) return false;
  branches_ = start.branches;
  llvm::IRBuilder<> before(start.block, start.after != nullptr ? std::next(start.after->getIterator())
                                                               : start.block->getFirstNonPHIOrDbgOrAlloca());
  pieces_.push_back({before.CreateIntrinsic(llvm::Intrinsic::donothing, {}, {}),
                     b_.CreateIntrinsic(llvm::Intrinsic::donothing, {}, {})});
  return true;
}

void Outliner::finish(bool may_outline) {
  const std::size_t blocks = b_.GetInsertBlock()->getParent()->size();
  const bool outlines = may_outline && blocks > kMostBlocksKeptWhole && blocks <= kLongestOptimized;
  for (const Piece& piece : pieces_) {
    if (outlines) outline(piece);
    piece.start->eraseFromParent();
    piece.end->eraseFromParent();
  }
}

void Outliner::outline(const Piece& piece) {
  llvm::Function& whole = *piece.start->getFunction();
  llvm::SetVector<llvm::BasicBlock*> blocks;
  blocks.insert(piece.start->getParent()->splitBasicBlock(piece.start));
  const llvm::BasicBlock* after = piece.end->getParent()->splitBasicBlock(piece.end);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for (llvm::BasicBlock* next : llvm::successors(blocks[i])) {
      if (next != after) blocks.insert(next);
    }
  }
  const llvm::CodeExtractorAnalysisCache analysis(whole);
  llvm::Function* part = llvm::CodeExtractor(blocks.getArrayRef()).extractCodeRegion(analysis);
  if (part == nullptr) return;
  part->addFnAttr(llvm::Attribute::NoInline);
  const auto* call = llvm::cast<llvm::CallInst>(part->user_back());
  for (llvm::Argument& parameter : part->args()) {
    llvm::Value* passed = call->getArgOperand(parameter.getArgNo());
    // Only the start of a buffer crosses into a piece, never another address in it.
    if (passed->getType()->isPointerTy() && Memory{passed}.is_unaliased()) parameter.addAttr(llvm::Attribute::NoAlias);
  }
}

}  // namespace tc::llvm_module
