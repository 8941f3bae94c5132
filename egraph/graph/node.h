#pragma once

#include <cstdint>

#include <tc/egraph/graph/form.h>
#include <tc/egraph/graph/range.h>
#include <tc/ir/functions.h>

namespace tc::egraph {

using NodeId = std::uint32_t;

/// The one sort of int32 and int64, which are unbounded in the graph.
inline constexpr Type kInt = Type::Int64;

constexpr Type sort_of(Type type) { return is_index(type) ? kInt : type; }

/// The unsigned and narrow integers. Each has a sort of its own; see wrapping.h.
constexpr bool wraps(Type type) { return is_integer(type) && !is_index(type); }

/// Whether the low bits of the result depend on no higher bits of operand `i`.
constexpr bool keeps_low_bits(Op op, std::size_t i) {
  return is_ring_operation(op) || is_bitwise(op) || (op == Op::Shl && i == 0) || (op == Op::Select && i > 0);
}

/// A node without its operands. On kInt some operators have a form of their own:
///  - Add is a sum in normal form, and with no terms a constant. There is no Neg and no Literal;
///  - Sub is a sum that is not flattened, because it is very long or its coefficients would overflow;
///  - Mul, Min, Max, BitAnd, BitOr and BitXor are flat and sorted, as And and Or are on bool;
///  - Ge, Eq and Ne have one operand, which they compare with 0. There is no Lt, Le or Gt.
/// On other sorts Gt and Ge are Lt and Le with their operands swapped.
struct Shape {
  Op op = Op::Literal;
  Type sort = kInt;
  /// The sort of the operands, where that differs: comparisons, casts and calls.
  Type domain = kInt;
  /// The result's type, where int32 and int64 mean different things: leaves, casts and bit counts.
  Type exact = kInt;
  /// A literal's bits, a call's function, the index of a variable's or buffer's symbol, or for a
  /// conversion to Unknown the operand's exact type, which has a share in the result's.
  std::uint64_t payload = 0;

  static Shape plain(Op op, Type sort) { return {op, sort, sort, sort}; }
  static Shape test(Op op, Type domain) { return {op, Type::Bool, domain, Type::Bool}; }

  static Shape cast(Type from, Type to) {
    const bool widens = wraps(from) && to == Type::Int32 && bit_width(from) < bit_width(to);
    const std::uint64_t source = to == Type::Unknown ? static_cast<std::uint64_t>(from) : 0;
    return {Op::Cast, sort_of(to), sort_of(from), widens ? kInt : to, source};
  }

  bool is_sum() const { return op == Op::Add && sort == kInt; }
  bool is_linear() const { return (op == Op::Add || op == Op::Sub) && sort == kInt; }
  bool is_leaf() const { return op == Op::Var || op == Op::Load; }
  bool is_integer_test() const { return is_comparison(op) && domain == kInt; }
  /// An integer converted to a wrapping type, and the integer that a value of such a type stands for.
  bool is_wrap() const { return op == Op::Cast && domain == kInt && wraps(sort); }
  bool is_number() const {
    return op == Op::Cast && sort == kInt && wraps(domain) && exact == (domain == Type::UInt64 ? domain : kInt);
  }
  bool is_flat() const {
    if (sort != kInt) return op == Op::And || op == Op::Or;
    return op == Op::Mul || is_min_or_max(op) || (is_bitwise(op) && op != Op::BitNot);
  }
  bool commutes() const {
    // On unbounded integers, a sum and a comparison are linear forms.
    return is_flat() || (is_commutative(op) && domain != kInt);
  }

  bool operator==(const Shape&) const = default;
};

/// A set of operators, for telling cheaply that a pattern cannot match.
using OpMask = std::uint64_t;
constexpr OpMask mask_of(Op op) { return OpMask{1} << static_cast<unsigned>(op); }

// The two highest bits say what coefficients a sum has.
inline constexpr OpMask kScaledTerm = OpMask{1} << 62U;
inline constexpr OpMask kNegativeTerm = OpMask{1} << 63U;
static_assert(mask_of(Op::Verbatim) < kScaledTerm);

constexpr OpMask mask_where(bool (*accepts)(Op)) {
  OpMask mask = 0;
  for (const OpInfo& row : op_traits::kTable) mask |= accepts(row.op) ? mask_of(row.op) : 0;
  return mask;
}

/// A node's operands never change. When one of them merges, the node is built anew and the old one retires.
struct Node {
  Shape shape;
  /// Only sums have a constant, or coefficients other than 1.
  Form operands;
  ClassId owner = kNone;
  NodeId next = kNone;
  std::uint32_t hash = 0;
  /// The graph's clock when the operands were last known to be canonical.
  std::uint32_t built_at = 0;
  /// For a sum: when its terms were last seen to be atoms.
  mutable std::uint32_t flat_at = 0;
  /// It is no longer matched, but may still be extracted.
  bool retired = false;
};

struct Class {
  Range range;
  /// The class as a term with coefficient 1.
  const Term* self = nullptr;
  /// One bit per variable or load that the value depends on. Bits are shared when there are more than 64.
  std::uint64_t support = 0;
  NodeId first = kNone;
  NodeId last = kNone;
  /// The node that made the class. Its operands are older classes, so origins never form a cycle.
  NodeId origin = kNone;
  /// The node that represents the class. If it is a sum it is the class's linear form; otherwise the class is an atom.
  NodeId head = kNone;
  std::uint32_t head_changed_at = 0;
  /// When the class last gained a node or a tighter range.
  std::uint32_t changed_at = 0;
  Type sort = kInt;
  /// The depth of the innermost loop whose trips change the value.
  std::uint8_t level = 0;
};

}  // namespace tc::egraph
