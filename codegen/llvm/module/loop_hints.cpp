#include <tc/codegen/llvm/module/loop_hints.h>

#include <llvm/IR/Constants.h>

#include <charconv>
#include <vector>

namespace tc::llvm_module {

unsigned vector_width(const For& loop) {
  unsigned width = 0;
  std::from_chars(loop.argument.data(), loop.argument.data() + loop.argument.size(), width);
  return width;
}

llvm::MDNode* loop_hints(llvm::LLVMContext& context, const For& loop, bool holds_lanes) {
  // The first operand becomes the node itself.
  std::vector<llvm::Metadata*> hints = {nullptr};
  const auto add = [&](const char* name, unsigned bits, unsigned number) {
    llvm::Constant* value = llvm::ConstantInt::get(llvm::IntegerType::get(context, bits), number);
    hints.push_back(
        llvm::MDNode::get(context, {llvm::MDString::get(context, name), llvm::ConstantAsMetadata::get(value)}));
  };
  const auto add_flag = [&](const char* name) {
    hints.push_back(llvm::MDNode::get(context, llvm::MDString::get(context, name)));
  };
  if (loop.kind == LoopKind::Unroll) {
    add_flag("llvm.loop.unroll.enable");
  } else if (loop.kind == LoopKind::Vectorize) {
    add("llvm.loop.vectorize.enable", 1, 1);
    const unsigned width = vector_width(loop);
    if (width > 0) add("llvm.loop.vectorize.width", 32, width);
    // Or a short loop would be unrolled away before the vectorizer meets it.
    if (width > 1) add_flag("llvm.loop.unroll.disable");
  } else if (holds_lanes) {
    add_flag("llvm.loop.unroll.disable");
  } else {
    return nullptr;
  }
  llvm::MDNode* node = llvm::MDNode::getDistinct(context, hints);
  node->replaceOperandWith(0, node);
  return node;
}

}  // namespace tc::llvm_module
