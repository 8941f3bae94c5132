#pragma once

#include <span>

#include <tc/egraph/graph/egraph.h>

// Ties values of the wrapping types to the unbounded integers that the rules are written for. All may throw TooLarge.
namespace tc::egraph {

/// The integer that `value`, an integer or a bool of type `type`, stands for.
Form number_of(EGraph& graph, const Form& value, Type type);

/// A simpler sum that has the same low `width` bits.
Form residue(EGraph& graph, const Form& sum, int width);

/// A class that equals the operation `e` on `operands` and computes with their numbers, or kNone if `e` involves no
/// wrapping type. It merges classes, so it is for loading and not for matching.
ClassId lifted(EGraph& graph, Expr e, std::span<const Form> operands);

}  // namespace tc::egraph
