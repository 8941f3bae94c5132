#include <tc/codegen/llvm/module/scalars.h>

#include <llvm/IR/Module.h>

#include <tc/codegen/llvm/module/vector_math.h>
#include <tc/ir/error.h>
#include <tc/ir/functions.h>

namespace tc::llvm_module {
namespace {

using Intrinsic = llvm::Intrinsic::IndependentIntrinsics;
using Predicate = llvm::CmpInst::Predicate;

/// The fraction bits that float32 has and float16 lacks, and the difference of their exponents' biases, in place.
constexpr int kExtraDigits = 13;
constexpr std::uint32_t kExtraBias = (127 - 15) << 23;
constexpr double kLeastNormalFloat16 = 0x1p-14;

llvm::Value* zero_like(llvm::Value* x) { return llvm::Constant::getNullValue(x->getType()); }

}  // namespace

llvm::Function* c_function(llvm::IRBuilder<>& builder, const std::string& name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Type*> parameters) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Function* function = module.getFunction(name);
  if (function == nullptr) {
    auto* type = llvm::FunctionType::get(result, parameters, false);
    function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
    function->setDoesNotThrow();
  }
  return function;
}

llvm::Function* math_function(llvm::IRBuilder<>& builder, const std::string& name, llvm::Type* type,
                              std::size_t arity) {
  llvm::Function* function = c_function(builder, name, type, llvm::SmallVector<llvm::Type*, 2>(arity, type));
  // No kernel reads errno.
  function->setDoesNotAccessMemory();
  function->setWillReturn();
  function->setSpeculatable();
  return function;
}

llvm::BasicBlock* new_block(llvm::IRBuilder<>& builder, const llvm::Twine& name) {
  return llvm::BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

void emit_branch(llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::function_ref<void(bool)> emit_arm) {
  const std::array arms = {new_block(builder, "then"), new_block(builder, "else")};
  llvm::BasicBlock* after = new_block(builder, "if.end");
  builder.CreateCondBr(condition, arms[0], arms[1]);
  for (llvm::BasicBlock* arm : arms) {
    builder.SetInsertPoint(arm);
    emit_arm(arm == arms[0]);
    builder.CreateBr(after);
  }
  builder.SetInsertPoint(after);
}

llvm::Value* emit_choice(llvm::IRBuilder<>& builder, llvm::Value* condition,
                         llvm::function_ref<llvm::Value*(bool)> emit_arm) {
  llvm::SmallVector<std::pair<llvm::Value*, llvm::BasicBlock*>, 2> arms;
  emit_branch(builder, condition, [&](bool truth) {
    llvm::Value* value = emit_arm(truth);
    arms.emplace_back(value, builder.GetInsertBlock());
  });
  llvm::PHINode* result = builder.CreatePHI(arms[0].first->getType(), 2);
  for (const auto& [value, block] : arms) result->addIncoming(value, block);
  return result;
}

llvm::Type* Scalars::in_lanes(llvm::Type* scalar) const {
  return lanes_ == 0 ? scalar : llvm::FixedVectorType::get(scalar, lanes_);
}

llvm::Constant* Scalars::word(std::uint32_t bits) const {
  return llvm::ConstantInt::get(in_lanes(b_.getInt32Ty()), bits);
}

llvm::Type* Scalars::register_type(Type type) const {
  if (!is_float(type)) return in_lanes(b_.getIntNTy(bit_width(type)));
  return type == Type::Float64 ? in_lanes(b_.getDoubleTy()) : in_lanes(b_.getFloatTy());
}

llvm::Type* Scalars::memory_type(Type type) const {
  if (type == Type::Bool) return in_lanes(b_.getInt8Ty());
  return is_half(type) ? in_lanes(b_.getInt16Ty()) : register_type(type);
}

llvm::Value* Scalars::from_memory(llvm::Value* stored, Type type) {
  if (type == Type::Bool) return b_.CreateIsNotNull(stored);
  if (type == Type::Float16) return decode_float16(stored);
  if (type != Type::BFloat16) return stored;
  return b_.CreateBitCast(b_.CreateShl(b_.CreateZExt(stored, in_lanes(b_.getInt32Ty())), 16),
                          in_lanes(b_.getFloatTy()));
}

llvm::Value* Scalars::to_memory(llvm::Value* value, Type type) {
  if (type == Type::Bool) return b_.CreateZExt(value, in_lanes(b_.getInt8Ty()));
  if (type == Type::Float16) return encode_float16(value);
  if (type != Type::BFloat16) return value;
  return b_.CreateTrunc(b_.CreateLShr(b_.CreateBitCast(value, in_lanes(b_.getInt32Ty())), 16),
                        in_lanes(b_.getInt16Ty()));
}

llvm::Value* Scalars::constant(Value value) const {
  if (is_float(value.type)) return llvm::ConstantFP::get(register_type(value.type), value.as_double());
  return llvm::ConstantInt::get(register_type(value.type), value.bits, is_signed(value.type));
}

llvm::Value* Scalars::decode_float16(llvm::Value* stored) {
  llvm::Type* type = in_lanes(b_.getFloatTy());
  if (target_.converts_float16) return b_.CreateFPExt(b_.CreateBitCast(stored, in_lanes(b_.getHalfTy())), type);
  llvm::Value* bits = b_.CreateZExt(stored, in_lanes(b_.getInt32Ty()));
  llvm::Value* size = b_.CreateAnd(bits, 0x7fff);
  llvm::Value* is_finite = b_.CreateICmpULT(size, word(0x7c00));
  llvm::Value* bias = b_.CreateSelect(is_finite, word(kExtraBias), word(2 * kExtraBias));
  llvm::Value* normal = b_.CreateAdd(b_.CreateShl(size, kExtraDigits), bias);
  llvm::Value* subnormal = b_.CreateFMul(b_.CreateSIToFP(size, type), llvm::ConstantFP::get(type, 0x1p-24));
  llvm::Value* wide = b_.CreateSelect(b_.CreateICmpULT(size, word(0x400)),
                                      b_.CreateBitCast(subnormal, in_lanes(b_.getInt32Ty())), normal);
  return b_.CreateBitCast(b_.CreateOr(wide, b_.CreateShl(b_.CreateAnd(bits, 0x8000), 16)), type);
}

/// `value` is already rounded.
llvm::Value* Scalars::encode_float16(llvm::Value* value) {
  if (target_.converts_float16)
    return b_.CreateBitCast(b_.CreateFPTrunc(value, in_lanes(b_.getHalfTy())), in_lanes(b_.getInt16Ty()));
  llvm::Type* type = in_lanes(b_.getFloatTy());
  llvm::Type* words = in_lanes(b_.getInt32Ty());
  llvm::Value* size = b_.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  llvm::Value* rebiased = b_.CreateLShr(b_.CreateSub(b_.CreateBitCast(size, words), word(kExtraBias)), kExtraDigits);
  llvm::Value* normal = b_.CreateBinaryIntrinsic(Intrinsic::umin, rebiased, word(0x7c00));
  // The last place of 0.5f is that of a subnormal float16.
  llvm::Value* subnormal = b_.CreateBitCast(b_.CreateFAdd(size, llvm::ConstantFP::get(type, 0.5)), words);
  llvm::Value* bits =
      b_.CreateSelect(b_.CreateFCmpOLT(size, llvm::ConstantFP::get(type, kLeastNormalFloat16)), subnormal, normal);
  bits = b_.CreateSelect(b_.CreateFCmpUNO(value, value), word(0x7e00), bits);
  llvm::Value* sign = b_.CreateAnd(b_.CreateLShr(b_.CreateBitCast(value, words), 16), 0x8000);
  return b_.CreateTrunc(b_.CreateOr(bits, sign), in_lanes(b_.getInt16Ty()));
}

// The overflow is spelled out because LLVM 19 takes an integer with few significant bits, such as `x << 31`, to be
// exact in `half` whatever its size, and drops the rounding.
llvm::Value* Scalars::round_to_float16(llvm::Value* value) {
  constexpr double kLeastOverflow = 65520;
  llvm::Type* type = in_lanes(b_.getFloatTy());
  llvm::Value* size = b_.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  llvm::Value* overflows = b_.CreateFCmpOGE(size, llvm::ConstantFP::get(type, kLeastOverflow));
  llvm::Value* infinity = b_.CreateBinaryIntrinsic(Intrinsic::copysign, llvm::ConstantFP::getInfinity(type), value);
  if (target_.converts_float16) {
    return b_.CreateSelect(overflows, infinity,
                           b_.CreateFPExt(b_.CreateFPTrunc(value, in_lanes(b_.getHalfTy())), type));
  }
  // A sum with `large` has the last place that `size` has in float16. It must not fuse with what gave `size`.
  const llvm::IRBuilderBase::FastMathFlagGuard flags(b_);
  b_.clearFastMathFlags();
  llvm::Value* exponent = b_.CreateAnd(b_.CreateBitCast(size, in_lanes(b_.getInt32Ty())), 0x7f800000);
  exponent = b_.CreateBinaryIntrinsic(Intrinsic::umax, exponent, word(kExtraBias + (1 << 23)));
  llvm::Value* large = b_.CreateBitCast(b_.CreateAdd(exponent, word(kExtraDigits << 23)), type);
  llvm::Value* rounded = b_.CreateFSub(b_.CreateFAdd(size, large), large);
  return b_.CreateSelect(overflows, infinity, b_.CreateBinaryIntrinsic(Intrinsic::copysign, rounded, value));
}

// bfloat16 is rounded by hand because LLVM would call a function that GCC 12's runtime lacks.
llvm::Value* Scalars::round(llvm::Value* value, Type type) {
  if (type == Type::Float16) return round_to_float16(value);
  if (type != Type::BFloat16) return value;
  llvm::Value* bits = b_.CreateBitCast(value, in_lanes(b_.getInt32Ty()));
  llvm::Value* bias = b_.CreateAdd(b_.CreateAnd(b_.CreateLShr(bits, 16), 1), word(0x7fff));
  llvm::Value* rounded = b_.CreateAnd(b_.CreateAdd(bits, bias), 0xffff0000);
  llvm::Value* is_nan = b_.CreateFCmpUNO(value, value);
  return b_.CreateBitCast(b_.CreateSelect(is_nan, word(0x7fc00000), rounded), in_lanes(b_.getFloatTy()));
}

// Rounding to odd keeps, in the last bit, whether anything was dropped. A later rounding is then as good as the only
// one.
llvm::Value* Scalars::integer_to_odd_double(llvm::Value* value, Type from) {
  if (bit_width(from) == 64) {
    constexpr std::uint64_t kLow = 0x7ff;
    llvm::Value* sticky = b_.CreateAdd(b_.CreateAnd(value, kLow), constant({from, kLow}));
    llvm::Value* odd = b_.CreateAnd(b_.CreateOr(value, sticky), ~kLow);
    llvm::Value* size = is_signed(from) ? b_.CreateBinaryIntrinsic(Intrinsic::abs, value, b_.getFalse()) : value;
    value = b_.CreateSelect(b_.CreateICmpULT(size, constant({from, std::uint64_t{1} << 53})), value, odd);
  }
  return convert(value, from, Type::Float64);
}

llvm::Value* Scalars::double_to_odd_float(llvm::Value* value) {
  llvm::Value* nearest = b_.CreateFPTrunc(value, in_lanes(b_.getFloatTy()));
  llvm::Value* size = b_.CreateUnaryIntrinsic(Intrinsic::fabs, value);
  llvm::Value* nearest_size =
      b_.CreateUnaryIntrinsic(Intrinsic::fabs, b_.CreateFPExt(nearest, in_lanes(b_.getDoubleTy())));
  llvm::Value* grew = b_.CreateZExt(b_.CreateFCmpOGT(nearest_size, size), in_lanes(b_.getInt32Ty()));
  llvm::Value* inexact = b_.CreateZExt(b_.CreateFCmpONE(nearest_size, size), in_lanes(b_.getInt32Ty()));
  llvm::Value* truncated = b_.CreateSub(b_.CreateBitCast(nearest, in_lanes(b_.getInt32Ty())), grew);
  return b_.CreateBitCast(b_.CreateOr(truncated, inexact), in_lanes(b_.getFloatTy()));
}

llvm::Value* Scalars::convert(llvm::Value* value, Type from, Type to) {
  if (from == to) return value;
  llvm::Type* type = register_type(to);
  if (to == Type::Bool) return compare(Op::Ne, from, value, zero_like(value));
  if (!is_float(to)) {
    if (!is_float(from)) return b_.CreateIntCast(value, type, is_signed(from));
    return is_signed(to) ? b_.CreateFPToSI(value, type) : b_.CreateFPToUI(value, type);
  }
  if (is_half(to) && from == Type::Float64) return round(double_to_odd_float(value), to);
  if (is_float(from)) return round(b_.CreateFPCast(value, type), to);
  if (is_half(to) && bit_width(from) > 16) return convert(integer_to_odd_double(value, from), Type::Float64, to);
  return round(is_signed(from) ? b_.CreateSIToFP(value, type) : b_.CreateUIToFP(value, type), to);
}

llvm::Value* Scalars::operation(Expr expr, llvm::ArrayRef<llvm::Value*> operands) {
  const Type type = operand_type(expr);
  llvm::Value* x = operands[0];
  llvm::Value* y = operands.size() > 1 ? operands[1] : nullptr;
  if (is_call_of(expr, Function::Fma)) return fma(type, x, y, operands[2]);
  if (is_call_of(expr, Function::BitCast)) return bit_cast(x, type, expr.type());
  if (expr.op() == Op::Call) return call(expr.function(), type, x, y);
  return y == nullptr ? unary(expr.op(), type, x) : binary(expr.op(), type, x, y);
}

llvm::Value* Scalars::unary(Op op, Type type, llvm::Value* x) {
  if (op != Op::Neg) return b_.CreateNot(x);
  return is_float(type) ? b_.CreateFNeg(x) : integer_arithmetic(Op::Sub, type, zero_like(x), x);
}

llvm::Value* Scalars::binary(Op op, Type type, llvm::Value* x, llvm::Value* y) {
  if (is_comparison(op)) return compare(op, type, x, y);
  if (op == Op::Min) return b_.CreateSelect(compare(Op::Lt, type, x, y), x, y);
  if (op == Op::Max) return b_.CreateSelect(compare(Op::Lt, type, x, y), y, x);
  return is_float(type) ? round(float_arithmetic(op, type, x, y), type) : integer_arithmetic(op, type, x, y);
}

llvm::Value* Scalars::compare(Op op, Type type, llvm::Value* x, llvm::Value* y) {
  struct Row {
    Op op;
    Predicate of_floats;
    Predicate of_signed;
  };
  static constexpr Row kRows[] = {
      {Op::Eq, Predicate::FCMP_OEQ, Predicate::ICMP_EQ},  {Op::Ne, Predicate::FCMP_UNE, Predicate::ICMP_NE},
      {Op::Lt, Predicate::FCMP_OLT, Predicate::ICMP_SLT}, {Op::Le, Predicate::FCMP_OLE, Predicate::ICMP_SLE},
      {Op::Gt, Predicate::FCMP_OGT, Predicate::ICMP_SGT}, {Op::Ge, Predicate::FCMP_OGE, Predicate::ICMP_SGE},
  };
  const Row& row = *std::ranges::find(kRows, op, &Row::op);
  if (is_float(type)) return b_.CreateFCmp(row.of_floats, x, y);
  return b_.CreateICmp(is_signed(type) ? row.of_signed : llvm::ICmpInst::getUnsignedPredicate(row.of_signed), x, y);
}

llvm::Value* Scalars::integer_arithmetic(Op op, Type type, llvm::Value* x, llvm::Value* y) {
  const bool nsw = is_index(type);
  // clang-format off
  switch (op) {
    case Op::Add: return b_.CreateAdd(x, y, "", false, nsw);
    case Op::Sub: return b_.CreateSub(x, y, "", false, nsw);
    case Op::Mul: return b_.CreateMul(x, y, "", false, nsw);
    case Op::BitAnd: return b_.CreateAnd(x, y);
    case Op::BitOr: return b_.CreateOr(x, y);
    case Op::BitXor: return b_.CreateXor(x, y);
    case Op::Shl: return b_.CreateShl(x, y, "", false, nsw);
    case Op::Shr: return is_signed(type) ? b_.CreateAShr(x, y) : b_.CreateLShr(x, y);
    case Op::Div: case Op::Mod: case Op::FloorDiv: case Op::FloorMod: return divide(op, type, x, y);
    default: throw Error("the CPU has no '" + std::string(op_info(op).name) + "' here");
  }
  // clang-format on
}

llvm::Value* Scalars::divide(Op op, Type type, llvm::Value* x, llvm::Value* y) {
  const bool wants_quotient = !is_remainder(op);
  if (!is_signed(type)) return wants_quotient ? b_.CreateUDiv(x, y) : b_.CreateURem(x, y);
  if (!is_index(type)) {
    // In a narrow type MIN / -1 wraps, where the machine's division would trap.
    llvm::Value* wide_x = convert(x, type, Type::Int32);
    llvm::Value* wide_y = convert(y, type, Type::Int32);
    return convert(divide(op, Type::Int32, wide_x, wide_y), Type::Int32, type);
  }
  if (op == Op::Div) return b_.CreateSDiv(x, y);
  llvm::Value* rest = b_.CreateSRem(x, y);
  if (op == Op::Mod) return rest;
  llvm::Value* signs_differ = b_.CreateIsNeg(b_.CreateXor(rest, y));
  llvm::Value* adjust = b_.CreateAnd(b_.CreateIsNotNull(rest), signs_differ);
  if (!wants_quotient) return b_.CreateNSWAdd(rest, b_.CreateSelect(adjust, y, zero_like(y)));
  llvm::Value* quotient = b_.CreateSDiv(x, y);
  return b_.CreateNSWSub(quotient, b_.CreateZExt(adjust, x->getType()));
}

llvm::Value* Scalars::float_arithmetic(Op op, Type type, llvm::Value* x, llvm::Value* y) {
  const llvm::IRBuilderBase::FastMathFlagGuard flags(b_);
  // A 16-bit float would round the reciprocal's error up to a whole place.
  if (is_half(type)) b_.getFastMathFlags().setAllowReciprocal(false);
  // clang-format off
  switch (op) {
    case Op::Add: return b_.CreateFAdd(x, y);
    case Op::Sub: return b_.CreateFSub(x, y);
    case Op::Mul: return b_.CreateFMul(x, y);
    case Op::Div: return b_.CreateFDiv(x, y);
    case Op::Mod: return libm_call("fmod", x, y);
    default: throw Error("'" + std::string(op_info(op).name) + "' needs integers");
  }
  // clang-format on
}

llvm::Value* Scalars::float_floor_mod(llvm::Value* x, llvm::Value* y) {
  llvm::Value* zero = zero_like(x);
  llvm::Value* rest = libm_call("fmod", x, y);
  llvm::Value* rest_negative = b_.CreateFCmpOLT(rest, zero);
  llvm::Value* signs_differ = b_.CreateXor(rest_negative, b_.CreateFCmpOLT(y, zero));
  llvm::Value* adjust = b_.CreateAnd(b_.CreateFCmpUNE(rest, zero), signs_differ);
  return b_.CreateSelect(adjust, b_.CreateFAdd(rest, y), rest);
}

llvm::Value* Scalars::call(Function function, Type type, llvm::Value* x, llvm::Value* y) {
  if (!is_float(type)) return integer_call(function, type, x, y);
  if (function == Function::IsNan) return b_.CreateFCmpUNO(x, x);
  if (function != Function::IsInf && function != Function::IsFinite) return round(float_call(function, x, y), type);
  return b_.CreateFCmp(function == Function::IsInf ? Predicate::FCMP_OEQ : Predicate::FCMP_ONE,
                       b_.CreateUnaryIntrinsic(Intrinsic::fabs, x), llvm::ConstantFP::getInfinity(x->getType()));
}

llvm::Value* Scalars::fma(Type type, llvm::Value* x, llvm::Value* y, llvm::Value* z) {
  return round(b_.CreateIntrinsic(Intrinsic::fma, {x->getType()}, {x, y, z}), type);
}

llvm::Value* Scalars::bit_cast(llvm::Value* x, Type from, Type to) {
  if (is_float(to)) return from_memory(b_.CreateBitCast(x, memory_type(to)), to);
  const auto bits_of = [&](llvm::Value* value) { return b_.CreateBitCast(to_memory(value, from), register_type(to)); };
  llvm::Value* is_nan = b_.CreateFCmpUNO(x, x);
  llvm::Value* nan_bits = bits_of(llvm::ConstantFP::getQNaN(x->getType()));
  return b_.CreateSelect(is_nan, nan_bits, bits_of(x));
}

llvm::Value* Scalars::integer_call(Function function, Type type, llvm::Value* x, llvm::Value* y) {
  // clang-format off
  switch (function) {
    case Function::Abs: return is_signed(type) ? b_.CreateBinaryIntrinsic(Intrinsic::abs, x, b_.getFalse()) : x;
    case Function::IsNan: case Function::IsInf: return constant(Value::boolean(false));
    case Function::IsFinite: return constant(Value::boolean(true));
    case Function::Pow: return integer_power(x, y);
    case Function::Mod: return divide(Op::FloorMod, type, x, y);
    case Function::LogicalShr: return b_.CreateLShr(x, y);
    case Function::Clz: return b_.CreateBinaryIntrinsic(Intrinsic::ctlz, x, b_.getFalse());
    case Function::Ctz: return b_.CreateBinaryIntrinsic(Intrinsic::cttz, x, b_.getFalse());
    case Function::Popc: return b_.CreateUnaryIntrinsic(Intrinsic::ctpop, x);
    default: throw Error("'" + std::string(function_info(function).name) + "' has no meaning on integers");
  }
  // clang-format on
}

/// By repeated squaring.
llvm::Value* Scalars::integer_power(llvm::Value* base, llvm::Value* exponent) {
  llvm::Type* type = base->getType();
  llvm::Value* one = llvm::ConstantInt::get(type, 1);
  llvm::Value* all_bits = b_.CreateZExt(exponent, in_lanes(b_.getInt64Ty()));
  // An inactive lane may hold poison.
  if (lanes_ > 0) all_bits = b_.CreateFreeze(all_bits);
  llvm::BasicBlock* before = b_.GetInsertBlock();
  llvm::BasicBlock* loop = new_block(b_, "pow");
  llvm::BasicBlock* after = new_block(b_, "pow.end");
  b_.CreateBr(loop);

  b_.SetInsertPoint(loop);
  llvm::PHINode* product = b_.CreatePHI(type, 2);
  llvm::PHINode* square = b_.CreatePHI(type, 2);
  llvm::PHINode* bits = b_.CreatePHI(in_lanes(b_.getInt64Ty()), 2);
  llvm::Value* next_product =
      b_.CreateMul(product, b_.CreateSelect(b_.CreateTrunc(bits, in_lanes(b_.getInt1Ty())), square, one));
  llvm::Value* next_bits = b_.CreateLShr(bits, 1);
  product->addIncoming(one, before);
  product->addIncoming(next_product, loop);
  square->addIncoming(base, before);
  square->addIncoming(b_.CreateMul(square, square), loop);
  bits->addIncoming(all_bits, before);
  bits->addIncoming(next_bits, loop);
  b_.CreateCondBr(b_.CreateIsNull(lanes_ > 0 ? b_.CreateOrReduce(next_bits) : next_bits), after, loop);

  b_.SetInsertPoint(after);
  return next_product;
}

llvm::Value* Scalars::float_call(Function function, llvm::Value* x, llvm::Value* y) {
  llvm::Value* one = llvm::ConstantFP::get(x->getType(), 1.0);
  // clang-format off
  switch (function) {
    case Function::Sqrt: return b_.CreateUnaryIntrinsic(Intrinsic::sqrt, x);
    case Function::Abs: return b_.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    case Function::Floor: return b_.CreateUnaryIntrinsic(Intrinsic::floor, x);
    case Function::Ceil: return b_.CreateUnaryIntrinsic(Intrinsic::ceil, x);
    case Function::Round: return b_.CreateUnaryIntrinsic(Intrinsic::round, x);
    case Function::Rint: return b_.CreateUnaryIntrinsic(Intrinsic::rint, x);
    case Function::Trunc: return b_.CreateUnaryIntrinsic(Intrinsic::trunc, x);
    case Function::Rsqrt: return b_.CreateFDiv(one, b_.CreateUnaryIntrinsic(Intrinsic::sqrt, x));
    case Function::Sigmoid: return b_.CreateFDiv(one, b_.CreateFAdd(one, libm_call("exp", b_.CreateFNeg(x), nullptr)));
    case Function::Mod: return float_floor_mod(x, y);
    default: break;
  }
  // clang-format on
  const FunctionInfo& info = function_info(function);
  if (info.domain == Domain::Integer) throw Error("'" + std::string(info.name) + "' has no meaning on floats");
  return libm_call(info.name, x, y);
}

llvm::Value* Scalars::libm_call(std::string_view name, llvm::Value* x, llvm::Value* y) {
  llvm::Type* type = x->getType();
  llvm::SmallVector<llvm::Value*, 2> arguments = {x};
  if (y != nullptr) arguments.push_back(y);
  const std::string symbol = std::string(name) + (type->getScalarType()->isFloatTy() ? "f" : "");
  if (llvm::Value* result = call_vector_math(b_, target_, symbol, arguments)) return result;
  llvm::Function* function = math_function(b_, symbol, type->getScalarType(), arguments.size());
  if (lanes_ == 0) return b_.CreateCall(function, arguments);
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    llvm::SmallVector<llvm::Value*, 2> of_lane;
    for (llvm::Value* argument : arguments) of_lane.push_back(b_.CreateExtractElement(argument, lane));
    result = b_.CreateInsertElement(result, b_.CreateCall(function, of_lane), lane);
  }
  return result;
}

}  // namespace tc::llvm_module
