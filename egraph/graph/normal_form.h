#pragma once

#include <span>

#include <tc/egraph/graph/egraph.h>

// Builds values in the normal form that Shape describes, folding constants on the way. All may throw
// TooLarge.
namespace tc::egraph {

Form build(EGraph& graph, const Shape& shape, std::span<const Form> operands);

inline Form build(EGraph& graph, const Shape& shape, std::initializer_list<Form> operands) {
  return build(graph, shape, std::span(operands.begin(), operands.size()));
}

/// The shape of the node for `e`, which is an operator or a call. Integer comparisons all have the operand `tested(e)`.
Shape shape_of(Expr e);

/// The operator, call, cast or literal at the top of `e`, on other operands. Implicit conversions become casts.
Form build_like(EGraph& graph, Expr e, std::span<const Form> operands);

/// Any operator whose result is an integer, on integers.
Form build_integer(EGraph& graph, Op op, std::span<const Form> operands);

/// A complement, a shift by a constant or a low mask, as the arithmetic that it spells. The rules find this too, but
/// they do not run on facts.
std::optional<Form> as_arithmetic(EGraph& graph, Op op, std::span<const Form> operands);

/// What the integer comparison `a op b` compares with 0.
Form tested(EGraph& graph, Op op, const Form& a, const Form& b);

/// `value`, which has the type `from`, as a `to`.
Form converted(EGraph& graph, const Form& value, Type from, Type to);

/// A value that is not constant, as a multiple of the class that products hold for it: one whose coefficients have no
/// common divisor, and whose first is positive.
Term as_factor(EGraph& graph, const Form& value);

Form product(EGraph& graph, const Form& a, const Form& b);

/// The class, or its constant if the analyses leave it only one value.
Form value_of(EGraph& graph, ClassId id);

// Logic on classes of sort bool.
ClassId negation(EGraph& graph, ClassId a);
ClassId conjunction(EGraph& graph, ClassId a, ClassId b);
ClassId disjunction(EGraph& graph, ClassId a, ClassId b);

/// `value op 0`, for Ge, Eq or Ne.
ClassId test(EGraph& graph, Op op, const Form& value);

}  // namespace tc::egraph
