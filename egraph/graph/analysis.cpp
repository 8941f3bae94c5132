#include <tc/egraph/budget.h>
#include <tc/egraph/graph/analysis.h>

#include <algorithm>

// The e-class analysis: each integer or bool class has a range, which is an interval and a congruence. The invariant is
// that wherever the facts hold, the value of a class lies in its range. Ranges only shrink, and an empty one means that
// the facts contradict each other.
//
// Ranges flow in two directions. `range_of` goes up, from the operands of a node to its value. `constrain` goes down,
// from a fact to the operands that it restricts. It follows the node that founded each class, whose operands are older,
// so it cannot run in a cycle.
//
// For example, the fact `floordiv(i, 4) >= 2` makes its class true. Going down, the quotient is at least 2, and so `i`
// is at least 8. The fact `floormod(i, 4) == 1` adds that `i` is 1 modulo 4, which raises the bound to 9. Going up,
// `i >= 9` is then true as soon as it is built. A range cannot hold a relation such as `i < n`, which is left to the
// bounds procedure.
namespace tc::egraph {
namespace {

constexpr Range kEitherTruth = {0, 1, 1, 0};

Range cast_range(const Node& node, const Range& operand) {
  const Type from = node.shape.domain;
  const Range whole = Range::of_type(node.shape.exact);
  if (!is_integer(from) && from != Type::Bool) return whole;
  if (node.shape.sort == Type::Bool) return range_of_test(Op::Ne, operand);
  if (!is_integer(node.shape.sort)) return whole;
  if (operand.fits(node.shape.exact) || node.shape.is_number()) return intersect(operand, whole);
  // Wrapping keeps the low bits.
  const std::int64_t period = std::int64_t{1} << std::min(bit_width(node.shape.exact), 62);
  return Range::between(whole.lo, whole.hi, std::gcd(operand.modulus, period), operand.remainder);
}

Range call_range(const Node& node, const Range& operand) {
  switch (static_cast<Function>(node.shape.payload)) {
    case Function::Abs:
      return Range::between(std::max<Wide>({0, operand.lo, -operand.hi}), std::max(operand.hi, -operand.lo));
    case Function::Clz:
    case Function::Popc:
      return Range::between(0, bit_width(node.shape.exact));
    case Function::Ctz:
      return Range::between(0, bit_width(operand.fits(node.shape.exact) ? node.shape.exact : kInt));
    default:
      return {};
  }
}

Range select_range(const Range& condition, const Range& then, const Range& otherwise) {
  if (condition.is_point()) return condition.lo == 1 ? then : otherwise;
  return hull(then, otherwise);
}

Range integer_range(const EGraph& graph, const Node& node) {
  const auto operand = [&](std::size_t i) -> const Range& { return graph[node.operands[i].id].range; };
  switch (node.shape.op) {
    case Op::Add:
    case Op::Sub:
      return graph.range(node.operands);
    case Op::BitNot:
      return add_scaled(Range::exactly(-1), operand(0), -1);
    case Op::Call:
      return call_range(node, operand(0));
    default:
      break;
  }
  Range range = operand(0);
  for (std::size_t i = 1; i < node.operands.size; ++i) range = range_of(node.shape.op, range, operand(i));
  const bool is_square = node.shape.op == Op::Mul && node.operands.size == 2 && node.operands[0] == node.operands[1];
  return is_square ? intersect(range, Range::between(0, kUnbounded)) : range;
}

Range truth_range(const EGraph& graph, const Node& node) {
  const Op op = node.shape.op;
  const Range& first = graph[node.operands[0].id].range;
  if (node.shape.is_integer_test()) return range_of_test(op, first);
  if (op == Op::Not) return range_of_test(Op::Eq, first);
  if (op != Op::And && op != Op::Or) return kEitherTruth;
  Range range = first;
  for (const Term& term : node.operands)
    range = range_of(op == Op::And ? Op::Min : Op::Max, range, graph[term.id].range);
  return range;
}

/// An interval can lose 0 only at one of its ends.
Range without_zero(const Range& range) {
  return Range::between(range.lo == 0 ? 1 : range.lo, range.hi == 0 ? -1 : range.hi);
}

/// Each term lies in the range of the sum minus the ranges of the others.
void constrain_sum(EGraph& graph, const Form& sum, const Range& range) {
  if (sum.size > kLongestConstrainedSum) return;
  for (const Term& term : sum) {
    Range scaled = add_scaled(range, Range::exactly(sum.constant), -1);
    for (const Term& other : sum) {
      if (&other != &term) scaled = add_scaled(scaled, negated(graph[other.id].range), other.coefficient);
    }
    if (term.coefficient < 0) scaled = negated(scaled);
    const Wide size = magnitude(term.coefficient);
    constrain(graph, term.id,
              size == 1 ? scaled
                        : Range::between(scaled.has_lo() ? ceil_div(scaled.lo, size) : -kUnbounded,
                                         scaled.has_hi() ? floor_div(scaled.hi, size) : kUnbounded));
  }
}

/// No factor of a nonzero product is 0, or larger in magnitude than the product. So if `S0 >= 0` and `S1 >= 0`, both
/// are positive inside a loop over `S0 * S1`.
void constrain_product(EGraph& graph, const Form& factors, const Range& range) {
  if (range.contains(0)) return;
  const Wide largest = std::max(magnitude(range.lo), magnitude(range.hi));
  for (const Term& factor : factors) {
    constrain(graph, factor.id, intersect(without_zero(graph[factor.id].range), Range::between(-largest, largest)));
  }
}

/// For a positive constant divisor, a known remainder gives the dividend a congruence, and a quotient bounds it.
void constrain_division(EGraph& graph, const Node& node, const Range& range) {
  const ClassId dividend = node.operands[0].id;
  const Range divisor = graph[node.operands[1].id].range;
  if (!divisor.is_point() || divisor.lo <= 0) return;
  if (is_remainder(node.shape.op)) {
    if (range.is_point())
      constrain(graph, dividend, Range::between(-kUnbounded, kUnbounded, divisor.remainder, range.lo));
    return;
  }
  // The least remainder. It is negative only if a truncating division may have a negative dividend.
  const Wide lowest = is_floor(node.shape.op) || range.lo > 0 ? 0 : 1 - divisor.lo;
  const Range multiple = range_of(Op::Mul, range, divisor);
  constrain(graph, dividend, add_scaled(multiple, Range::between(lowest, divisor.lo - 1), 1));
}

void constrain_test(EGraph& graph, const Node& node, bool holds) {
  const ClassId tested = node.operands[0].id;
  if (node.shape.op == Op::Ge) {
    // The sum may be no tighter than it was, and yet bound one term by what has since been learnt of another.
    const Range side = holds ? Range::between(0, kUnbounded) : Range::between(-kUnbounded, -1);
    const Node sum = graph.node(graph.origin(tested));
    if (sum.shape.is_sum() && graph[tested].range.within(side)) constrain_sum(graph, sum.operands, side);
    constrain(graph, tested, side);
  } else if (holds == (node.shape.op == Op::Eq)) {
    constrain(graph, tested, Range::exactly(0));
  } else {
    constrain(graph, tested, without_zero(graph[tested].range));
  }
}

void constrain_operands(EGraph& graph, const Node& node, const Range& range) {
  const Op op = node.shape.op;
  const auto constrain_each = [&](const Range& each) {
    for (const Term& operand : node.operands) constrain(graph, operand.id, each);
  };
  if (node.shape.is_linear()) {
    constrain_sum(graph, node.operands, range);
  } else if (node.shape.is_flat() && (op == Op::Min || op == Op::And)) {
    constrain_each(Range::between(range.lo, kUnbounded));
  } else if (node.shape.is_flat() && (op == Op::Max || op == Op::Or)) {
    constrain_each(Range::between(-kUnbounded, range.hi));
  } else if (node.shape.sort == kInt && op == Op::Mul) {
    constrain_product(graph, node.operands, range);
  } else if (node.shape.sort == kInt && is_division(op)) {
    constrain_division(graph, node, range);
  } else if (node.shape.is_number()) {
    constrain_each(range);
  } else if (op == Op::Not && range.is_point()) {
    constrain_each(Range::exactly(1 - range.remainder));
  } else if (node.shape.is_integer_test() && range.is_point()) {
    constrain_test(graph, node, range.lo == 1);
  }
}

}  // namespace

Range range_of_test(Op op, const Range& range) {
  if (op == Op::Ge) return range.lo >= 0 || range.hi < 0 ? Range::exactly(range.lo >= 0 ? 1 : 0) : kEitherTruth;
  if (!range.contains(0)) return Range::exactly(op == Op::Ne ? 1 : 0);
  return range.is_point() ? Range::exactly(op == Op::Eq ? 1 : 0) : kEitherTruth;
}

Range range_of(const EGraph& graph, const Node& node) {
  const Shape& shape = node.shape;
  const auto operand = [&](std::size_t i) -> const Range& { return graph[node.operands[i].id].range; };
  if (shape.sort != Type::Bool && !is_integer(shape.sort)) return {};
  switch (shape.op) {
    case Op::Literal: {
      const auto number = static_cast<std::int64_t>(shape.payload);
      return number < 0 && is_unsigned(shape.sort) ? Range::between(shape.payload, kUnbounded) : Range::exactly(number);
    }
    case Op::Var:
    case Op::Load:
      return Range::of_type(shape.exact);
    case Op::Cast:
      return cast_range(node, operand(0));
    case Op::Select:
      return select_range(operand(0), operand(1), operand(2));
    default:
      break;
  }
  if (shape.sort == kInt) return integer_range(graph, node);
  return shape.sort == Type::Bool ? truth_range(graph, node) : Range::of_type(shape.sort);
}

void constrain(EGraph& graph, ClassId id, const Range& range) {
  // The descent stops at a range that does not shrink, which bounds the work. A comparison is entered anyway, since it
  // may say more than it did before: `x != 0` tightens `x` only once `x >= 0` is known.
  const Node node = graph.node(graph.origin(id));
  if (!graph.tighten(id, range) && !node.shape.is_integer_test()) return;
  if (!graph.is_dead()) constrain_operands(graph, node, Range(graph[id].range));
}

}  // namespace tc::egraph
