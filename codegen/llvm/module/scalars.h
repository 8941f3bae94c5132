#pragma once

#include <llvm/IR/IRBuilder.h>

#include <tc/codegen/llvm/module/target.h>
#include <tc/ir/expr.h>

namespace tc::llvm_module {

/// Declares a function of the C library. No kernel has its name: see `function_names`.
llvm::Function* c_function(llvm::IRBuilder<>& builder, const std::string& name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Type*> parameters);

/// A new block at the end of the function that `builder` is in.
llvm::BasicBlock* new_block(llvm::IRBuilder<>& builder, const llvm::Twine& name);

/// `emit_arm` fills the arm for each truth of `condition`. Leaves `builder` where they join.
void emit_branch(llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::function_ref<void(bool)> emit_arm);

/// Emits operations on scalars of the IR's types.
///
/// In a register a 16-bit float is the float32 that equals it, and every result is rounded again. float32 has enough
/// digits that this gives the correctly rounded sum, product, quotient and root.
class Scalars {
 public:
  Scalars(llvm::IRBuilder<>& builder, const Target& target) : b_(builder), target_(target) {}

  llvm::Type* register_type(Type type) const;
  llvm::Type* memory_type(Type type) const;
  llvm::Value* from_memory(llvm::Value* stored, Type type);
  llvm::Value* to_memory(llvm::Value* value, Type type);

  llvm::Value* constant(Value value) const;
  llvm::Value* convert(llvm::Value* value, Type from, Type to);

  llvm::Value* unary(Op op, Type type, llvm::Value* x);
  /// On operands of `type`.
  llvm::Value* binary(Op op, Type type, llvm::Value* x, llvm::Value* y);
  /// `y` is null for a function of one argument.
  llvm::Value* call(Function function, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* fma(Type type, llvm::Value* x, llvm::Value* y, llvm::Value* z);

 private:
  llvm::Value* compare(Op op, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* integer_arithmetic(Op op, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* float_arithmetic(Op op, llvm::Value* x, llvm::Value* y);
  llvm::Value* divide(Op op, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* float_floor_mod(llvm::Value* x, llvm::Value* y);
  llvm::Value* integer_call(Function function, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* float_call(Function function, llvm::Value* x, llvm::Value* y);
  llvm::Value* integer_power(llvm::Value* base, llvm::Value* exponent);
  llvm::Value* libm_call(std::string_view name, llvm::Value* x, llvm::Value* y);

  llvm::Value* round(llvm::Value* value, Type type);
  llvm::Value* integer_to_odd_double(llvm::Value* value, Type from);
  llvm::Value* decode_float16(llvm::Value* stored);
  llvm::Value* encode_float16(llvm::Value* value);
  llvm::Value* round_to_float16(llvm::Value* value);
  llvm::Value* double_to_odd_float(llvm::Value* value);

  llvm::IRBuilder<>& b_;
  const Target& target_;
};

}  // namespace tc::llvm_module
