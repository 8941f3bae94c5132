#include <tc/codegen/llvm/module/expressions.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>

namespace tc::llvm_module {
namespace {

/// A test up to this depth, such as `h + r - 1 < 28`, costs less than a branch around it.
constexpr std::uint32_t kDeepestEagerTest = 4;

}  // namespace

std::optional<std::int64_t> Memory::constant_extent(Expr access, std::size_t axis) const {
  const bool is_flat = access.operands().size() != extents.size();
  std::int64_t size = 1;
  for (llvm::Value* extent : is_flat ? llvm::ArrayRef(extents) : llvm::ArrayRef(extents[axis])) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(extent);
    if (constant == nullptr || __builtin_mul_overflow(size, constant->getSExtValue(), &size)) return std::nullopt;
  }
  return size;
}

Expr lazy_operand(Expr expr, bool truth) {
  if (expr.op() == (truth ? Op::Or : Op::And)) return {};
  return expr[truth ? 1 : expr.operands().size() - 1];
}

bool may_trap_on_divisor(Expr expr) {
  return is_dividing(expr) && !is_float(expr.type()) &&
         (!holds_all_of(expr.type(), expr[1].type()) || constant_in(expr[1]).value_or(0) <= 0);
}

bool needs_guard(Expr expr) {
  return expr.has_load() || expr.has_lazy() || std::ranges::any_of(parts_of(expr), [](Expr part) {
           return may_trap_on_divisor(part) || (is_call_of(part, Function::Pow) && !is_float(part.type()));
         });
}

llvm::Value* Expressions::emit(Expr expr, Type type) {
  const Computed::Scope scope(computed_);
  return operand(expr, type);
}

void Expressions::store(Expr target, Expr value) {
  const Computed::Scope scope(computed_);
  const Type type = target.type();
  const Memory& memory = memory_of(target);
  llvm::Value* stored = scalars_.to_memory(operand(value, type), type);
  llvm::Value* offset = offset_of(target, memory);
  b_.CreateStore(stored, b_.CreateInBoundsGEP(stored->getType(), memory.base, offset));
  if (memory.written != nullptr) b_.CreateStore(b_.getInt8(1), b_.CreateGEP(b_.getInt8Ty(), memory.written, offset));
}

llvm::Value* Expressions::advance(Variable variable, Expr step) {
  const Type type = common_type(variable.type, step.type());
  llvm::Value* x = convert(variable.value, variable.type, type);
  llvm::Value* y = emit(step, type);
  checks_.operation(Op::Add, type, x, y);
  return convert(scalars_.binary(Op::Add, type, x, y), type, variable.type);
}

llvm::Value* Expressions::operand(Expr expr, Type type) {
  if (computed_.find(expr) == nullptr) {
    const Outliner::Place start = outliner_.here();
    computed_.add(expr, compute(expr));
    outliner_.end_piece(start);
  }
  return convert(*computed_.find(expr), expr.type(), type);
}

llvm::Value* Expressions::convert(llvm::Value* value, Type from, Type to) {
  checks_.conversion(value, from, to);
  return scalars_.convert(value, from, to);
}

llvm::Value* Expressions::compute(Expr expr) {
  // clang-format off
  switch (expr.op()) {
    case Op::Literal: return scalars_.constant(expr.value());
    case Op::Var: return variable(expr);
    case Op::Load: return load(expr);
    case Op::Cast: return operand(expr[0], expr.type());
    case Op::And: case Op::Or: case Op::Select: return lazy(expr);
    case Op::Extern: case Op::Verbatim: throw Error("this statement has no meaning on the CPU", checks_.location);
    default: return operation(expr);
  }
  // clang-format on
}

llvm::Value* Expressions::variable(Expr expr) {
  const Variable* found = variables.find(expr.text());
  if (found == nullptr) throw Error("'" + std::string(expr.text()) + "' is not declared", checks_.location);
  return convert(found->value, found->type, expr.type());
}

llvm::Value* Expressions::operation(Expr expr) {
  const Type type = operand_type(expr);
  llvm::SmallVector<llvm::Value*, 3> operands;
  for (const Expr part : expr.operands()) operands.push_back(operand(part, type));
  llvm::Value* y = operands.size() > 1 ? operands[1] : nullptr;
  if (expr.op() == Op::Call) {
    checks_.call(expr.function(), type, operands[0], y);
  } else {
    checks_.operation(expr.op(), type, operands[0], y);
  }
  return scalars_.operation(expr, operands);
}

// LLVM turns a branch into a select where that is safe and pays.
llvm::Value* Expressions::lazy(Expr expr) {
  llvm::Value* condition = operand(expr[0], Type::Bool);
  if (expr.op() != Op::Select && !checks_.enabled() && expr[1].depth() <= kDeepestEagerTest && !needs_guard(expr[1])) {
    llvm::Value* second = operand(expr[1], Type::Bool);
    return expr.op() == Op::And ? b_.CreateLogicalAnd(condition, second) : b_.CreateLogicalOr(condition, second);
  }
  outliner_.count_branch();
  return emit_choice(b_, condition, [&](bool truth) {
    const Computed::Scope scope(computed_);
    const Expr taken = lazy_operand(expr, truth);
    return taken ? operand(taken, expr.type()) : b_.getInt1(truth);
  });
}

llvm::Value* Expressions::load(Expr expr) {
  const Memory& memory = memory_of(expr);
  llvm::Value* offset = offset_of(expr, memory);
  if (memory.written != nullptr) {
    llvm::Value* mark = b_.CreateLoad(b_.getInt8Ty(), b_.CreateGEP(b_.getInt8Ty(), memory.written, offset));
    checks_.require(b_.CreateIsNotNull(mark),
                    "an element of '" + std::string(expr.text()) + "' is read before it is written");
  }
  llvm::Type* element = scalars_.memory_type(expr.type());
  return scalars_.from_memory(b_.CreateLoad(element, b_.CreateInBoundsGEP(element, memory.base, offset)), expr.type());
}

const Memory& Expressions::memory_of(Expr access) const {
  const Memory* found = buffers.find(access.text());
  if (found == nullptr) throw Error("'" + std::string(access.text()) + "' is not a buffer", checks_.location);
  return *found;
}

llvm::Value* Expressions::offset_of(Expr access, const Memory& memory) {
  std::vector<llvm::Value*> extents = memory.extents;
  if (access.operands().size() != extents.size()) {
    llvm::Value* size = b_.getInt64(1);
    for (llvm::Value* extent : extents) size = b_.CreateMul(size, extent);
    extents.assign(access.operands().size(), size);
  }
  llvm::Value* offset = b_.getInt64(0);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    llvm::Value* index = operand(access[axis], Type::Int64);
    if (checks_.enabled()) {
      checks_.require(
          b_.CreateICmpULT(index, extents[axis]),
          "an index of '" + std::string(access.text()) + "' is out of bounds in dimension " + std::to_string(axis));
    }
    offset = axis == 0 ? index : b_.CreateNSWAdd(b_.CreateNSWMul(offset, extents[axis]), index);
  }
  return offset;
}

}  // namespace tc::llvm_module
