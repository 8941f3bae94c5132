#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include <tc/egraph/graph/egraph.h>

// The deterministic ways in which a pattern splits a sum. Each split adds up to the sum again, which is all that the
// soundness of a match rests on.
namespace tc::egraph {

struct Split {
  Form taken;
  Form rest;
};

using Factors = boost::container::small_vector<ClassId, 6>;

/// The operands of a product, or else the atom itself.
Factors factors_of(const EGraph& graph, ClassId atom);

/// `sum == taken * divisor + rest`, with all terms in `taken` that `divisor` divides, by coefficient or by factor.
Split take_multiples(EGraph& graph, const Form& sum, const Form& divisor);

/// `sum == rest - taken`.
Split take_negative(EGraph& graph, const Form& sum);

/// `sum - part`, if each term of `part` is in `sum`. A part without terms must be the sum's constant.
std::optional<Form> remove_present(EGraph& graph, const Form& sum, const Form& part);

/// The largest `x` such that `a` holds `x * a_scale` and `b` holds `x * b_scale`.
Form common_part(EGraph& graph, const Form& a, std::int64_t a_scale, const Form& b, std::int64_t b_scale);

/// What an unbound constant factor ranges over: the coefficients, their magnitudes and their gcds, largest first.
/// Each is cut down to what divides `multiple`.
boost::container::small_vector<std::int64_t, 12> coefficient_choices(const Form& sum, std::int64_t multiple);

}  // namespace tc::egraph
