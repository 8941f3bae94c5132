#pragma once

#include <optional>
#include <span>

#include <tc/egraph/graph/egraph.h>

namespace tc::egraph {

/// A node's value on operands that are held as the bits of Values. Empty where the total meaning is an unknown
/// function, where implementations may round differently, and where the result does not fit.
/// Sums, integer comparisons and flat operators take two operands here, as they do in the IR.
std::optional<std::int64_t> evaluate(const Shape& shape, std::span<const std::int64_t> operands);

/// The node's value, if all its operands are constants and `evaluate` gives one.
std::optional<Form> fold(EGraph& graph, const Shape& shape, std::span<const Form> operands);

}  // namespace tc::egraph
