#pragma once

#include <cstdint>
#include <unordered_map>

#include <tc/ir/analysis/measures.h>

namespace tc::llvm_module {

/// How a value changes from one trip of a loop to the next.
struct Stride {
  /// Each kind is a special case of those after it.
  enum class Kind : std::uint8_t {
    Uniform,
    /// By `step`.
    Constant,
    /// By an amount that is the same in all trips.
    Symbolic,
    Arbitrary,
  };

  Kind kind = Kind::Uniform;
  std::int64_t step = 0;

  bool is_uniform() const { return kind == Kind::Uniform; }
  bool is_linear() const { return kind == Kind::Constant || kind == Kind::Symbolic; }
  bool is_unit() const { return kind == Kind::Constant && step == 1; }
};

/// Finds strides through the lets of a loop's body. Only int32 and int64 are linear, as they never wrap.
///
/// In a loop over `l`, after `int64 row = t * 8 + l`: `row * 2` has the stride 2, `row * n` a symbolic one and `row /
/// 2` an arbitrary one.
class Strides {
 public:
  /// `written` has the buffers that may change during the loop.
  Strides(Expr var, NameSet written);

  Stride of(Expr e);

  /// Returns false if the name already means something in the loop. No later answer can be trusted then.
  bool declare(Expr var, Expr value);

 private:
  Stride converted(Expr e, Type type);
  Stride from_operands(Expr e);

  NameSet written_;
  std::unordered_map<std::string_view, std::pair<Type, Stride>> variables_;
  std::unordered_map<Expr, Stride> known_;
};

}  // namespace tc::llvm_module
