#include <tc/codegen/llvm/module/lane_memory.h>

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <tc/codegen/llvm/module/scalars.h>

namespace tc::llvm_module {
namespace {

/// The attribute of the functions that `expand_strided_stores` inlines.
constexpr const char* kExpands = "tc-expands";

llvm::Align alignment(const Cells& cells) { return llvm::Align(cells.element->getScalarSizeInBits() / 8); }

bool has_stride(const Cells& cells, std::int64_t step) {
  const auto* stride = llvm::dyn_cast_or_null<llvm::ConstantInt>(cells.stride);
  return stride != nullptr && stride->getSExtValue() == step;
}

/// No address is `inbounds`, as that of an inactive lane need not be.
llvm::Value* strided_address(llvm::IRBuilder<>& b, const Cells& cells, llvm::Value* lane) {
  return b.CreateGEP(cells.element, b.CreateGEP(cells.element, cells.base, cells.offset),
                     b.CreateMul(lane, cells.stride));
}

llvm::Value* address_of(llvm::IRBuilder<>& b, const Cells& cells, const Chunk& chunk, unsigned lane) {
  if (cells.stride != nullptr) return strided_address(b, cells, b.getInt64(chunk.first + lane));
  return b.CreateGEP(cells.element, cells.base, b.CreateExtractElement(cells.offset, lane));
}

/// A lane beyond the last trip reads that trip's cell, which takes no branch.
llvm::Value* readable_address(llvm::IRBuilder<>& b, const Cells& cells, const Chunk& chunk, unsigned lane) {
  if (chunk.trips == nullptr) return address_of(b, cells, chunk, lane);
  llvm::Value* last = b.CreateSub(chunk.trips, b.getInt64(1));
  return strided_address(b, cells,
                         b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, b.getInt64(chunk.first + lane), last));
}

llvm::Value* addresses_of(llvm::IRBuilder<>& b, const Cells& cells, const Chunk& chunk) {
  if (cells.stride == nullptr) return b.CreateGEP(cells.element, cells.base, cells.offset);
  Cells spread = cells;
  spread.stride = b.CreateVectorSplat(chunk.width, cells.stride);
  return strided_address(b, spread, lane_numbers(b.getInt64Ty(), chunk));
}

llvm::Value* load_run(llvm::IRBuilder<>& b, const Cells& cells, llvm::Value* address, unsigned length) {
  return b.CreateAlignedLoad(llvm::FixedVectorType::get(cells.element, length), address, alignment(cells));
}

/// The two runs overlap by one cell, so that neither goes beyond the last lane's.
llvm::Value* load_every_other(llvm::IRBuilder<>& b, const Cells& cells, const Chunk& chunk) {
  llvm::Value* first = address_of(b, cells, chunk, 0);
  llvm::Value* low = load_run(b, cells, first, chunk.width);
  llvm::Value* high = load_run(b, cells, b.CreateConstGEP1_64(cells.element, first, chunk.width - 1), chunk.width);
  llvm::SmallVector<int> picks;
  for (unsigned at = 0; at < 2 * chunk.width; at += 2) picks.push_back(at < chunk.width ? at : at + 1);
  return b.CreateShuffleVector(low, high, picks);
}

/// Defines `void (ptr first, i64 stride, type value, i64 count)`, which stores the first `count` lanes of `value`, or
/// all if it is not `masked`.
llvm::Function* strided_store(llvm::Module& module, llvm::FixedVectorType* type, bool masked) {
  std::string name;
  llvm::raw_string_ostream(name) << (masked ? "tc.store_some." : "tc.store_all.") << type->getNumElements() << '.'
                                 << *type->getElementType();
  if (llvm::Function* defined = module.getFunction(name)) return defined;
  llvm::IRBuilder<> b(module.getContext());
  auto* signature = llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getInt64Ty(), type, b.getInt64Ty()}, false);
  llvm::Function* function = llvm::Function::Create(signature, llvm::Function::InternalLinkage, name, module);
  function->addFnAttr(llvm::Attribute::NoInline);
  // One with branches stays a call: it is long, and runs only in a last tile.
  if (!masked) function->addFnAttr(kExpands);
  b.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "entry", function));
  const Cells cells{type->getElementType(), function->getArg(0), b.getInt64(0), function->getArg(1)};
  llvm::BasicBlock* done = new_block(b, "done");
  for (unsigned lane = 0; lane < type->getNumElements(); ++lane) {
    if (masked) {
      llvm::BasicBlock* active = new_block(b, "active");
      b.CreateCondBr(b.CreateICmpSLT(b.getInt64(lane), function->getArg(3)), active, done);
      b.SetInsertPoint(active);
    }
    b.CreateStore(b.CreateExtractElement(function->getArg(2), lane), strided_address(b, cells, b.getInt64(lane)));
  }
  b.CreateBr(done);
  b.SetInsertPoint(done);
  b.CreateRetVoid();
  return function;
}

/// Within each block of `block` elements, alternates between the low or the high halves of `x` and `y`.
llvm::Value* interleave(llvm::IRBuilder<>& b, llvm::Value* x, llvm::Value* y, unsigned block, bool high) {
  const unsigned width = llvm::cast<llvm::FixedVectorType>(x->getType())->getNumElements();
  llvm::SmallVector<int> picks;
  for (unsigned i = 0; i < width; ++i) {
    picks.push_back((i / block * block) + (high ? block / 2 : 0) + (i % block / 2) + (i % 2 * width));
  }
  return b.CreateShuffleVector(x, y, picks);
}

}  // namespace

llvm::Constant* lane_numbers(llvm::Type* type, const Chunk& chunk) {
  llvm::SmallVector<llvm::Constant*> numbers;
  for (unsigned i = 0; i < chunk.width; ++i) numbers.push_back(llvm::ConstantInt::get(type, chunk.first + i));
  return llvm::ConstantVector::get(numbers);
}

llvm::Value* load_lanes(llvm::IRBuilder<>& builder, const Cells& cells, const Chunk& chunk) {
  auto* type = llvm::FixedVectorType::get(cells.element, chunk.width);
  llvm::Value* result = llvm::Constant::getNullValue(type);
  if (has_stride(cells, 1)) {
    llvm::Value* address = address_of(builder, cells, chunk, 0);
    if (chunk.mask == nullptr || cells.is_whole_row) return load_run(builder, cells, address, chunk.width);
    return builder.CreateMaskedLoad(type, address, alignment(cells), chunk.mask, result);
  }
  if (chunk.mask == nullptr && has_stride(cells, 2)) return load_every_other(builder, cells, chunk);
  if (chunk.is_conditional || (chunk.mask != nullptr && cells.stride == nullptr)) {
    return builder.CreateMaskedGather(type, addresses_of(builder, cells, chunk), alignment(cells), chunk.mask, result);
  }
  // Many CPUs gather more slowly than this.
  for (unsigned i = 0; i < chunk.width; ++i) {
    llvm::Value* element = builder.CreateLoad(cells.element, readable_address(builder, cells, chunk, i));
    result = builder.CreateInsertElement(result, element, i);
  }
  return result;
}

void store_lanes(llvm::IRBuilder<>& builder, const Cells& cells, const Chunk& chunk, llvm::Value* value) {
  if (has_stride(cells, 1)) {
    llvm::Value* address = address_of(builder, cells, chunk, 0);
    if (chunk.mask == nullptr) {
      builder.CreateAlignedStore(value, address, alignment(cells));
    } else if (cells.is_whole_row) {
      // A masked store would keep the buffer out of registers.
      llvm::Value* old = load_run(builder, cells, address, chunk.width);
      builder.CreateAlignedStore(builder.CreateSelect(chunk.mask, value, old), address, alignment(cells));
    } else {
      builder.CreateMaskedStore(value, address, alignment(cells), chunk.mask);
    }
  } else if (cells.stride != nullptr) {
    const bool masked = chunk.trips != nullptr;
    llvm::Value* count =
        masked ? builder.CreateSub(chunk.trips, builder.getInt64(chunk.first)) : builder.getInt64(chunk.width);
    builder.CreateCall(strided_store(*builder.GetInsertBlock()->getModule(),
                                     llvm::cast<llvm::FixedVectorType>(value->getType()), masked),
                       {address_of(builder, cells, chunk, 0), cells.stride, value, count});
  } else if (chunk.mask != nullptr) {
    builder.CreateMaskedScatter(value, addresses_of(builder, cells, chunk), alignment(cells), chunk.mask);
  } else {
    for (unsigned i = 0; i < chunk.width; ++i) {
      builder.CreateStore(builder.CreateExtractElement(value, i), address_of(builder, cells, chunk, i));
    }
  }
}

void expand_strided_stores(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.hasFnAttribute(kExpands)) continue;
    for (llvm::User* call : llvm::make_early_inc_range(function.users())) {
      llvm::InlineFunctionInfo unused;
      llvm::InlineFunction(*llvm::cast<llvm::CallInst>(call), unused);
    }
    if (function.use_empty()) function.eraseFromParent();
  }
}

// Each lane loads one short row. With eight lanes a to h and a count of 4, rows that are four apart share a register,
// and two rounds of interleaving transpose both halves at once:
//
//   a0 a1 a2 a3 e0 e1 e2 e3      a0 c0 a1 c1 e0 g0 e1 g1      a0 b0 c0 d0 e0 f0 g0 h0
//   b0 b1 b2 b3 f0 f1 f2 f3  =>  a2 c2 a3 c3 e2 g2 e3 g3  =>  a1 b1 c1 d1 e1 f1 g1 h1
//   c0 ...                       b0 d0 ...                    a2 ...
std::vector<llvm::Value*> load_transposed(llvm::IRBuilder<>& builder, const Cells& cells, const Chunk& chunk,
                                          unsigned count) {
  std::vector<llvm::Value*> rows;
  rows.reserve(chunk.width);
  for (unsigned i = 0; i < chunk.width; ++i) {
    rows.push_back(load_run(builder, cells, readable_address(builder, cells, chunk, i), count));
  }
  llvm::Value* last = rows.back();
  rows.resize(llvm::PowerOf2Ceil(std::max(chunk.width, count)), last);

  std::vector<llvm::Value*> columns(count);
  for (unsigned i = 0; i < count; ++i) {
    llvm::SmallVector<llvm::Value*> parts;
    for (std::size_t row = i; row < rows.size(); row += count) parts.push_back(rows[row]);
    columns[i] = parts.size() == 1 ? parts[0] : llvm::concatenateVectors(builder, parts);
  }
  for (unsigned round = 1; round < count; round *= 2) {
    const std::vector<llvm::Value*> before = columns;
    for (unsigned i = 0; i < count; ++i) {
      columns[i] = interleave(builder, before[i / 2], before[(i + count) / 2], count, i % 2 == 1);
    }
  }
  if (rows.size() == chunk.width) return columns;
  for (llvm::Value*& column : columns) {
    column = builder.CreateShuffleVector(column, llvm::createSequentialMask(0, chunk.width, 0));
  }
  return columns;
}

}  // namespace tc::llvm_module
