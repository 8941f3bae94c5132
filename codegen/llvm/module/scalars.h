#pragma once

#include <llvm/IR/IRBuilder.h>

#include <tc/codegen/llvm/module/target.h>
#include <tc/ir/expr.h>

namespace tc::llvm_module {

/// Declares a function of the C library. No kernel has its name: see `function_names`.
llvm::Function* c_function(llvm::IRBuilder<>& builder, const std::string& name, llvm::Type* result,
                           llvm::ArrayRef<llvm::Type*> parameters);

/// Declares a function without effects whose result and `arity` parameters are all of `type`.
llvm::Function* math_function(llvm::IRBuilder<>& builder, const std::string& name, llvm::Type* type, std::size_t arity);

/// A new block at the end of the function that `builder` is in.
llvm::BasicBlock* new_block(llvm::IRBuilder<>& builder, const llvm::Twine& name);

/// `emit_arm` fills the arm for each truth of `condition`. Leaves `builder` where they join.
void emit_branch(llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::function_ref<void(bool)> emit_arm);

/// The same for arms that give a value.
llvm::Value* emit_choice(llvm::IRBuilder<>& builder, llvm::Value* condition,
                         llvm::function_ref<llvm::Value*(bool)> emit_arm);

/// Emits operations on scalars of the IR's types, or lane by lane on vectors of them.
///
/// In a register a 16-bit float is the float32 that equals it, and every result is rounded again. float32 has enough
/// digits that this gives the correctly rounded sum, product, quotient and root.
class Scalars {
 public:
  /// All values have so many `lanes`, or are scalars if that is 0.
  Scalars(llvm::IRBuilder<>& builder, const Target& target, unsigned lanes = 0)
      : b_(builder), target_(target), lanes_(lanes) {}

  llvm::Type* register_type(Type type) const;
  llvm::Type* memory_type(Type type) const;
  llvm::Value* from_memory(llvm::Value* stored, Type type);
  llvm::Value* to_memory(llvm::Value* value, Type type);

  llvm::Value* constant(Value value) const;
  llvm::Value* convert(llvm::Value* value, Type from, Type to);

  /// The operator or function of `expr`, on `operands` of its `operand_type`.
  llvm::Value* operation(Expr expr, llvm::ArrayRef<llvm::Value*> operands);
  /// On operands of `type`.
  llvm::Value* binary(Op op, Type type, llvm::Value* x, llvm::Value* y);

 private:
  llvm::Type* in_lanes(llvm::Type* scalar) const;
  llvm::Constant* word(std::uint32_t bits) const;

  llvm::Value* unary(Op op, Type type, llvm::Value* x);
  /// `y` is null for a function of one argument.
  llvm::Value* call(Function function, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* fma(Type type, llvm::Value* x, llvm::Value* y, llvm::Value* z);
  llvm::Value* bit_cast(llvm::Value* x, Type from, Type to);
  llvm::Value* compare(Op op, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* integer_arithmetic(Op op, Type type, llvm::Value* x, llvm::Value* y);
  llvm::Value* float_arithmetic(Op op, Type type, llvm::Value* x, llvm::Value* y);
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
  unsigned lanes_;
};

}  // namespace tc::llvm_module
