#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include <tc/ir/context_of.h>
#include <tc/ir/error.h>

// C++'s operators build expressions, with the IR's meaning: `/` and `%` truncate. Nothing is folded. `==` and `!=`
// still compare structure, so `eq` and `ne` build those. A null operand throws Error.
namespace tc {

/// An expression, or a number that takes the type of the other operand. An integer type must hold it exactly.
class Operand {
 public:
  Operand(Expr e) : expr_(e) {}  // NOLINT(google-explicit-constructor)

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Operand(Number number) {  // NOLINT(google-explicit-constructor)
    if constexpr (std::is_floating_point_v<Number>) {
      number_ = Value::real(Type::Float64, static_cast<double>(number));
    } else if constexpr (std::is_same_v<Number, bool>) {
      number_ = Value::boolean(number);
    } else {
      number_ =
          Value::integer(std::is_signed_v<Number> ? Type::Int64 : Type::UInt64, static_cast<std::int64_t>(number));
    }
  }

  /// As an expression of `context`. If `other` is a number too, it is an int32, int64 or float32.
  TC_EXPORT Expr beside(const Operand& other, Context& context) const;

  /// Null for a number.
  Expr expr() const { return expr_; }

 private:
  Expr expr_;
  std::optional<Value> number_;
};

/// What comparisons and logical operators give. It keeps `if (!e)` and `if (a && b)` as tests for null expressions,
/// and makes `if (a < b)` throw Error, where it would always be true.
class Predicate : public Expr {
 public:
  Predicate(Expr e, std::optional<bool> in_cpp) : Expr(e), in_cpp_(in_cpp) {}
  Predicate(Expr e) : Predicate(e, static_cast<bool>(e)) {}  // NOLINT(google-explicit-constructor)

  explicit operator bool() const {  // NOLINT(bugprone-derived-method-shadowing-base-method): that is its purpose.
    if (!in_cpp_) throw Error("a comparison of expressions is no C++ condition: ask Analyzer::can_prove");
    return *in_cpp_;
  }

  /// `op` is And or Or.
  TC_EXPORT Predicate joined(Op op, const Predicate& other) const;
  TC_EXPORT Predicate negated() const;

 private:
  std::optional<bool> in_cpp_;
};

/// `a op b`. At least one is an expression.
TC_EXPORT Expr binary(Op op, const Operand& a, const Operand& b);
TC_EXPORT Expr select(Expr condition, const Operand& then, const Operand& otherwise);
inline Expr cast(Type type, Expr e) { return context_of(e).cast(type, e); }

inline Expr operator-(Expr e) { return context_of(e).unary(Op::Neg, e); }
inline Expr operator~(Expr e) { return context_of(e).unary(Op::BitNot, e); }

inline Expr operator+(const Operand& a, const Operand& b) { return binary(Op::Add, a, b); }
inline Expr operator-(const Operand& a, const Operand& b) { return binary(Op::Sub, a, b); }
inline Expr operator*(const Operand& a, const Operand& b) { return binary(Op::Mul, a, b); }
inline Expr operator/(const Operand& a, const Operand& b) { return binary(Op::Div, a, b); }
inline Expr operator%(const Operand& a, const Operand& b) { return binary(Op::Mod, a, b); }
inline Expr operator&(const Operand& a, const Operand& b) { return binary(Op::BitAnd, a, b); }
inline Expr operator|(const Operand& a, const Operand& b) { return binary(Op::BitOr, a, b); }
inline Expr operator^(const Operand& a, const Operand& b) { return binary(Op::BitXor, a, b); }
inline Expr operator<<(const Operand& a, const Operand& b) { return binary(Op::Shl, a, b); }
inline Expr operator>>(const Operand& a, const Operand& b) { return binary(Op::Shr, a, b); }
inline Expr floordiv(const Operand& a, const Operand& b) { return binary(Op::FloorDiv, a, b); }
inline Expr floormod(const Operand& a, const Operand& b) { return binary(Op::FloorMod, a, b); }
inline Expr min(const Operand& a, const Operand& b) { return binary(Op::Min, a, b); }
inline Expr max(const Operand& a, const Operand& b) { return binary(Op::Max, a, b); }

inline Predicate operator<(const Operand& a, const Operand& b) { return {binary(Op::Lt, a, b), std::nullopt}; }
inline Predicate operator<=(const Operand& a, const Operand& b) { return {binary(Op::Le, a, b), std::nullopt}; }
inline Predicate operator>(const Operand& a, const Operand& b) { return {binary(Op::Gt, a, b), std::nullopt}; }
inline Predicate operator>=(const Operand& a, const Operand& b) { return {binary(Op::Ge, a, b), std::nullopt}; }
inline Predicate eq(const Operand& a, const Operand& b) { return {binary(Op::Eq, a, b), std::nullopt}; }
inline Predicate ne(const Operand& a, const Operand& b) { return {binary(Op::Ne, a, b), std::nullopt}; }

namespace detail {
template <class... Kinds>
using IfExprs = std::enable_if_t<(std::is_base_of_v<Expr, Kinds> && ...), Predicate>;
}  // namespace detail

// These take only expressions, so that `e && e.op() == op` still skips its right side for a null `e`.
template <class A>
detail::IfExprs<A> operator!(const A& a) {
  return Predicate(a).negated();
}
template <class A, class B>
detail::IfExprs<A, B> operator&&(const A& a, const B& b) {
  return Predicate(a).joined(Op::And, b);
}
template <class A, class B>
detail::IfExprs<A, B> operator||(const A& a, const B& b) {
  return Predicate(a).joined(Op::Or, b);
}

}  // namespace tc
