#include <tc/codegen/llvm/module/checks.h>

#include <cmath>

#include <tc/codegen/llvm/module/scalars.h>

namespace tc::llvm_module {
namespace {

std::string overflow_of(Type type) { return std::string(type_name(type)) + " overflow"; }

}  // namespace

void Checks::require(llvm::Value* condition, const std::string& cause) {
  if (!enabled()) return;
  table_->push_back({cause, location});
  llvm::BasicBlock* failed = new_block(b_, "failed");
  llvm::BasicBlock* passed = new_block(b_, "passed");
  b_.CreateCondBr(condition, passed, failed);
  b_.SetInsertPoint(failed);
  free_heap(0);
  b_.CreateRet(b_.getInt32(static_cast<std::uint32_t>(table_->size())));
  b_.SetInsertPoint(passed);
}

void Checks::free_heap(std::size_t kept) {
  for (std::size_t i = heap.size(); i > kept; --i) {
    b_.CreateCall(c_function(b_, "free", b_.getVoidTy(), {b_.getPtrTy()}), {heap[i - 1]});
  }
}

void Checks::no_overflow(llvm::Intrinsic::ID operation, Type type, llvm::Value* x, llvm::Value* y) {
  if (!is_index(type)) return;
  require(b_.CreateNot(b_.CreateExtractValue(b_.CreateBinaryIntrinsic(operation, x, y), 1)), overflow_of(type));
}

void Checks::operation(Op op, Type type, llvm::Value* x, llvm::Value* y) {
  if (!enabled() || is_float(type)) return;
  const int width = bit_width(type);
  if (op == Op::Neg) no_overflow(llvm::Intrinsic::ssub_with_overflow, type, b_.getIntN(width, 0), x);
  if (op == Op::Add) no_overflow(llvm::Intrinsic::sadd_with_overflow, type, x, y);
  if (op == Op::Sub) no_overflow(llvm::Intrinsic::ssub_with_overflow, type, x, y);
  if (op == Op::Mul) no_overflow(llvm::Intrinsic::smul_with_overflow, type, x, y);
  if (is_division(op)) require(b_.CreateIsNotNull(y), "division by zero");
  if (is_division(op) && is_index(type)) {
    llvm::Value* not_least = b_.CreateICmpNE(x, b_.getInt(llvm::APInt::getSignedMinValue(width)));
    require(b_.CreateOr(not_least, b_.CreateIsNotNull(b_.CreateNot(y))), overflow_of(type));
  }
  if (is_shift(op)) {
    require(b_.CreateICmpULT(y, b_.getIntN(width, width)), "shift count outside the width of the type");
  }
  if (op == Op::Shl && is_index(type))
    require(b_.CreateICmpEQ(b_.CreateAShr(b_.CreateShl(x, y), y), x), overflow_of(type));
}

void Checks::call(Function function, Type type, llvm::Value* x, llvm::Value* y) {
  if (function == Function::Mod) operation(Op::Mod, type, x, y);
  if (function == Function::LogicalShr) operation(Op::Shr, type, x, y);
  if (function == Function::Abs) operation(Op::Neg, type, x, y);
}

void Checks::conversion(llvm::Value* x, Type from, Type to) {
  if (!enabled() || !is_float(from) || !is_integer(to)) return;
  const double limit = std::ldexp(1.0, bit_width(to) - (is_signed(to) ? 1 : 0));
  llvm::Value* whole = b_.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, x);
  llvm::Value* above = b_.CreateFCmpOGE(whole, llvm::ConstantFP::get(x->getType(), is_signed(to) ? -limit : 0.0));
  llvm::Value* below = b_.CreateFCmpOLT(whole, llvm::ConstantFP::get(x->getType(), limit));
  require(b_.CreateAnd(above, below), "a float is outside the range of " + std::string(type_name(to)));
}

}  // namespace tc::llvm_module
