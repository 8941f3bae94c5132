#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// The operators, and the one table of what they are like. What each computes is in the interpreter. Ask the functions
// below what kind an operator is: the order of `Op` means nothing.
namespace tc {

enum class Op : std::uint8_t {
  Literal,
  Var,
  /// `text()` is the buffer and the operands are the indices. Also an opaque leaf; see `leaf_key()`.
  Load,
  Cast,
  Neg,
  Not,
  BitNot,
  Add,
  Sub,
  Mul,
  Div,
  Mod,
  FloorDiv,
  FloorMod,
  Min,
  Max,
  BitAnd,
  BitOr,
  BitXor,
  Shl,
  Shr,
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  And,
  Or,
  Select,
  /// A known pure function; see `function()`.
  Call,
  /// Any other call. Unless it `is_pure_call()`, it gives a fresh value, may touch any memory, and stays in order.
  Extern,
  /// `Ramp(a,b,c)`, `Broadcast(a,b)`, or a form without meaning. `text()` is its print, with kHole for each operand.
  Verbatim,
};

struct OpInfo {
  Op op;
  /// As Python's `Expr.op` gives it.
  std::string_view name;
  /// The prefix or infix form, if there is one.
  std::string_view symbol;
  /// The form as a call, if there is one. It is printed, unless the dialect has another name for it.
  std::string_view call_name;
  /// 0 for a form that `Context` makes with a function of its own.
  int arity;
  /// Of the infix form, as in C: the higher binds tighter. 0 if there is none.
  int precedence;
  unsigned traits;
};

namespace op_traits {

inline constexpr unsigned kLeaf = 1U << 0U;
inline constexpr unsigned kRing = 1U << 1U;
inline constexpr unsigned kDivides = 1U << 2U;
inline constexpr unsigned kBitwise = 1U << 3U;
inline constexpr unsigned kShifts = 1U << 4U;
inline constexpr unsigned kCompares = 1U << 5U;
inline constexpr unsigned kLogical = 1U << 6U;
inline constexpr unsigned kLazy = 1U << 7U;
inline constexpr unsigned kCommutes = 1U << 8U;
inline constexpr unsigned kNoFloats = 1U << 9U;
inline constexpr unsigned kGrows = 1U << 10U;

// clang-format off
inline constexpr std::array<OpInfo, static_cast<std::size_t>(Op::Verbatim) + 1> kTable = {{
    {Op::Literal,  "literal",  "",    "",            0, 0,  kLeaf},
    {Op::Var,      "var",      "",    "",            0, 0,  kLeaf},
    {Op::Load,     "load",     "",    "",            0, 0,  0},
    {Op::Cast,     "cast",     "",    "",            0, 0,  0},
    {Op::Neg,      "neg",      "-",   "",            1, 0,  kRing | kGrows},
    {Op::Not,      "not",      "!",   "",            1, 0,  kLogical},
    {Op::BitNot,   "bit_not",  "~",   "bitwise_not", 1, 0,  kBitwise},
    {Op::Add,      "add",      "+",   "",            2, 9,  kRing | kGrows | kCommutes},
    {Op::Sub,      "sub",      "-",   "",            2, 9,  kRing | kGrows},
    {Op::Mul,      "mul",      "*",   "",            2, 10, kRing | kGrows | kCommutes},
    {Op::Div,      "div",      "/",   "",            2, 10, kDivides},
    {Op::Mod,      "rem",      "%",   "",            2, 10, kDivides | kNoFloats},
    {Op::FloorDiv, "floordiv", "",    "floordiv",    2, 0,  kDivides | kNoFloats},
    {Op::FloorMod, "floormod", "",    "floormod",    2, 0,  kDivides | kNoFloats},
    {Op::Min,      "min",      "",    "min",         2, 0,  0},
    {Op::Max,      "max",      "",    "max",         2, 0,  0},
    {Op::BitAnd,   "bit_and",  "&",   "bitwise_and", 2, 5,  kBitwise | kCommutes},
    {Op::BitOr,    "bit_or",   "|",   "bitwise_or",  2, 3,  kBitwise | kCommutes},
    {Op::BitXor,   "bit_xor",  "^",   "bitwise_xor", 2, 4,  kBitwise | kCommutes},
    {Op::Shl,      "shl",      "<<",  "left_shift",  2, 8,  kShifts | kGrows},
    {Op::Shr,      "shr",      ">>",  "right_shift", 2, 8,  kShifts},
    {Op::Eq,       "eq",       "==",  "",            2, 6,  kCompares | kCommutes},
    {Op::Ne,       "ne",       "!=",  "",            2, 6,  kCompares | kCommutes},
    {Op::Lt,       "lt",       "<",   "",            2, 7,  kCompares},
    {Op::Le,       "le",       "<=",  "",            2, 7,  kCompares},
    {Op::Gt,       "gt",       ">",   "",            2, 7,  kCompares},
    {Op::Ge,       "ge",       ">=",  "",            2, 7,  kCompares},
    {Op::And,      "and",      "and", "",            2, 2,  kLogical | kLazy},
    {Op::Or,       "or",       "or",  "",            2, 1,  kLogical | kLazy},
    {Op::Select,   "select",   "",    "select",      3, 0,  kLazy},
    {Op::Call,     "call",     "",    "",            0, 0,  0},
    {Op::Extern,   "extern",   "",    "",            0, 0,  0},
    {Op::Verbatim, "verbatim", "",    "",            0, 0,  0},
}};
// clang-format on

constexpr bool has(Op op, unsigned any) { return (kTable[static_cast<std::size_t>(op)].traits & any) != 0; }

constexpr bool is_in_order(std::size_t from = 0) {
  return from == kTable.size() || (kTable[from].op == static_cast<Op>(from) && is_in_order(from + 1));
}
static_assert(is_in_order(), "the table needs a row for each operator, in the order of `Op`");

}  // namespace op_traits

constexpr const OpInfo& op_info(Op op) { return op_traits::kTable[static_cast<std::size_t>(op)]; }

constexpr bool is_literal_or_var(Op op) { return op_traits::has(op, op_traits::kLeaf); }
/// An unknown call, or a form without meaning here.
constexpr bool is_foreign(Op op) { return op == Op::Extern || op == Op::Verbatim; }
constexpr bool is_unary(Op op) { return op_info(op).arity == 1; }
constexpr bool is_binary(Op op) { return op_info(op).arity == 2; }

/// `+`, `-`, `*` and negation, of which polynomials are made.
constexpr bool is_ring_operation(Op op) { return op_traits::has(op, op_traits::kRing); }
/// These trap on an integer divisor of 0.
constexpr bool is_division(Op op) { return op_traits::has(op, op_traits::kDivides); }
/// `&`, `|`, `^` and `~`.
constexpr bool is_bitwise(Op op) { return op_traits::has(op, op_traits::kBitwise); }
constexpr bool is_shift(Op op) { return op_traits::has(op, op_traits::kShifts); }
constexpr bool is_comparison(Op op) { return op_traits::has(op, op_traits::kCompares); }
/// `and`, `or` and `!`.
constexpr bool is_logical(Op op) { return op_traits::has(op, op_traits::kLogical); }
/// Operations that may skip the operands after the first.
constexpr bool is_lazy(Op op) { return op_traits::has(op, op_traits::kLazy); }
/// At every type. `min` and `max` do not commute on floats, nor `and` and `or` where an operand is undefined.
constexpr bool is_commutative(Op op) { return op_traits::has(op, op_traits::kCommutes); }

/// `<`, `<=`, `>` and `>=`.
constexpr bool is_ordering(Op op) { return is_comparison(op) && !is_commutative(op); }
constexpr bool is_min_or_max(Op op) { return op == Op::Min || op == Op::Max; }
/// The divisions that round down, and those that give what is left.
constexpr bool is_floor(Op op) { return op == Op::FloorDiv || op == Op::FloorMod; }
constexpr bool is_remainder(Op op) { return op == Op::Mod || op == Op::FloorMod; }
/// A unary or binary operator whose result has the type that its operands convert to.
constexpr bool is_numeric(Op op) { return (is_unary(op) || is_binary(op)) && !is_comparison(op) && !is_logical(op); }
constexpr bool works_on_bits(Op op) { return is_bitwise(op) || is_shift(op); }
/// These count a bool as an int32.
constexpr bool is_arithmetic(Op op) { return is_numeric(op) && !is_bitwise(op) && !is_min_or_max(op); }
/// Whether the result may be larger than the operands, `MIN / -1` aside.
constexpr bool can_overflow(Op op) { return op_traits::has(op, op_traits::kGrows); }
/// Operators that have no meaning on floats.
constexpr bool needs_integers(Op op) { return works_on_bits(op) || op_traits::has(op, op_traits::kNoFloats); }

}  // namespace tc
