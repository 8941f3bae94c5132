#include <tc/codegen/llvm/module/loop_hints.h>

#include <llvm/IR/Constants.h>

#include <charconv>
#include <vector>

namespace tc::llvm_module {

llvm::MDNode* loop_hints(llvm::LLVMContext& context, const For& loop) {
  // The first operand becomes the node itself.
  std::vector<llvm::Metadata*> hints = {nullptr};
  const auto add = [&](const char* name, unsigned bits, unsigned number) {
    llvm::Constant* value = llvm::ConstantInt::get(llvm::IntegerType::get(context, bits), number);
    hints.push_back(
        llvm::MDNode::get(context, {llvm::MDString::get(context, name), llvm::ConstantAsMetadata::get(value)}));
  };
  if (loop.kind == LoopKind::Unroll) {
    hints.push_back(llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.enable")));
  } else if (loop.kind == LoopKind::Vectorize) {
    add("llvm.loop.vectorize.enable", 1, 1);
    unsigned width = 0;
    std::from_chars(loop.argument.data(), loop.argument.data() + loop.argument.size(), width);
    if (width > 0) add("llvm.loop.vectorize.width", 32, width);
    // Or a short loop would be unrolled away before the vectorizer meets it.
    if (width > 1)
      hints.push_back(llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable")));
  } else {
    return nullptr;
  }
  llvm::MDNode* node = llvm::MDNode::getDistinct(context, hints);
  node->replaceOperandWith(0, node);
  return node;
}

}  // namespace tc::llvm_module
