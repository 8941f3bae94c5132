#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <tc/ir/op.h>
#include <tc/ir/type.h>
#include <tc/ir/value.h>

namespace tc {

inline constexpr char kHole = '\x01';

// clang-format off
enum class Function : std::uint8_t {
  Exp, Log, Log2, Log10, Sqrt, Rsqrt, Cbrt, Pow, Erf, Sigmoid,
  Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
  Abs, Floor, Ceil, Round, Rint, Trunc, IsNan, IsInf, IsFinite, Remainder, Mod, Fma,
  LogicalShr, Clz, Ctz, Popc,
  // From a float to the unsigned type of its width, or back. Every NaN gives the bits of the positive quiet one.
  BitCast,
  // Only rule files can name these. They compute on constants.
  Gcd, Pow2, ILog2, IsPow2,
  // One that a rule file defines; see definition.h.
  Defined,
};
// clang-format on

class Expr;

/// A view of consecutive expressions. It does not own them.
class Operands {
 public:
  Operands() = default;
  Operands(const Expr* first, std::size_t count) : first_(first), count_(count) {}
  Operands(const std::vector<Expr>& all);  // NOLINT(google-explicit-constructor)

  const Expr* begin() const { return first_; }
  const Expr* end() const;
  std::size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  Expr operator[](std::size_t i) const;

 private:
  const Expr* first_ = nullptr;
  std::size_t count_ = 0;
};

namespace detail {

enum Contents : std::uint8_t {
  kLoad = 1,
  kLazy = 2,
  kExtern = 4,
  kVerbatim = 8,
  kOpaque = 16,
  kFault = 32,
  kPure = 64
};

/// Starts the buffer name of an opaque leaf, and no name in a text.
inline constexpr char kLeafMark = '@';

struct ExprNode {
  Op op;
  Type type;
  std::uint8_t contents;
  std::uint32_t id;
  std::uint32_t depth;
  std::uint64_t bits;
  std::string_view text;
  Operands operands;
  const void* owner;
  /// The same expression without spellings, which may be this node.
  const ExprNode* plain;
};

}  // namespace detail

/// An immutable expression, owned by the Context that made it. Within a context, `==` is structural equality.
/// It ignores spelling: `0.5f` equals `0.50f`, though each prints as it was written.
///
/// Conversions are implicit: the operands of an operation may differ in type, and convert to their `common_type`.
/// A condition may be an integer, which is true unless 0.
class Expr {
 public:
  Expr() = default;
  explicit Expr(const detail::ExprNode* node) : node_(node) {}
  explicit operator bool() const { return node_ != nullptr; }

  Op op() const { return node_->op; }
  Type type() const { return node_->type; }
  Operands operands() const { return node_->operands; }
  Expr operator[](std::size_t i) const { return node_->operands[i]; }

  /// The name of a variable, buffer or extern callee. For all else the source's spelling, or empty for the usual one.
  std::string_view text() const { return node_->text; }
  Value value() const { return {node_->type, node_->bits}; }
  Function function() const { return static_cast<Function>(node_->bits); }

  /// Whether `Context::pure_call` made this. Its `op()` is Extern.
  bool is_pure_call() const { return op() == Op::Extern && node_->bits != 0; }

  /// What was given to `Context::opaque_leaf`, if this is one.
  TC_EXPORT std::optional<std::uint64_t> leaf_key() const;

  /// Dense within the context, and greater than the ids of the operands. Each spelling has its own.
  /// No output may depend on it.
  std::uint32_t id() const { return node_->id; }
  std::uint32_t depth() const { return node_->depth; }

  // Whether this expression or any below it is of the kind. A pure call does not count as an extern.
  bool has_load() const { return (node_->contents & detail::kLoad) != 0; }
  bool has_lazy() const { return (node_->contents & detail::kLazy) != 0; }
  bool has_extern() const { return (node_->contents & detail::kExtern) != 0; }
  bool has_pure_call() const { return (node_->contents & detail::kPure) != 0; }
  bool has_verbatim() const { return (node_->contents & detail::kVerbatim) != 0; }
  bool has_opaque() const { return (node_->contents & detail::kOpaque) != 0; }
  /// An operation without meaning, such as `%` on floats, or an operand from another context.
  bool has_fault() const { return (node_->contents & detail::kFault) != 0; }

  friend bool operator==(Expr a, Expr b) { return a.node_ == b.node_ || a.plain() == b.plain(); }
  friend bool operator!=(Expr a, Expr b) { return !(a == b); }
  friend std::size_t hash_value(Expr e) { return std::hash<const void*>()(e.plain()); }

 private:
  friend class Context;
  const detail::ExprNode* plain() const { return node_ != nullptr ? node_->plain : nullptr; }

  const detail::ExprNode* node_ = nullptr;
};

inline Operands::Operands(const std::vector<Expr>& all) : first_(all.data()), count_(all.size()) {}
inline const Expr* Operands::end() const { return first_ + count_; }
inline Expr Operands::operator[](std::size_t i) const { return first_[i]; }

/// Whether `a` and `b` are equal and also spelled alike. Neither may be null.
inline bool is_identical(Expr a, Expr b) { return a == b && a.id() == b.id(); }

/// The type that `e` computes in: its own, except for comparisons, the `isnan` family and bit casts.
inline Type operand_type(Expr e) {
  if (is_comparison(e.op())) return common_type(e[0].type(), e[1].type());
  return e.op() == Op::Call && (e.type() == Type::Bool || e.function() == Function::BitCast) ? e[0].type() : e.type();
}

/// The operands of `e` but for the condition of a `select`.
inline Operands value_operands(Expr e) {
  return e.op() == Op::Select ? Operands(e.operands().begin() + 1, 2) : e.operands();
}

inline bool is_call_of(Expr e, Function function) { return e.op() == Op::Call && e.function() == function; }

// These count the functions that are undefined on the same integers as the operators.
inline bool is_dividing(Expr e) {
  return is_division(e.op()) || is_call_of(e, Function::Mod) || is_call_of(e, Function::Remainder);
}
inline bool is_shifting(Expr e) { return is_shift(e.op()) || is_call_of(e, Function::LogicalShr); }
inline bool may_overflow(Expr e) {
  return can_overflow(e.op()) || is_call_of(e, Function::Abs) || is_call_of(e, Function::Pow);
}

}  // namespace tc

template <>
struct std::hash<tc::Expr> {
  std::size_t operator()(tc::Expr e) const { return hash_value(e); }
};
