#include <tc/egraph/match/sum_split.h>

#include <algorithm>

#include <tc/egraph/budget.h>
#include <tc/egraph/graph/normal_form.h>

// The arithmetic behind the matcher's steps on sums. A sum can be written as `x * d + y` in endless ways. These
// functions pick one, in which `x` takes the terms that `d` visibly divides. No coefficient is divided with a
// remainder. The parts always add up to the sum again, so a poor split can lose a match but cannot make a wrong one.
//
//   sum                      d        x            y
//   8 * i + 6 * j + 12       4        2 * i + 3    6 * j
//   i * n + j * m * n + k    n        i + j * m    k
//   i * n + i + j            n + 1    i            j
//
// The last row is a step of polynomial division. The term `i * n` over the divisor's last term `n` suggests the
// quotient `i`, which is accepted because all terms of `i * (n + 1)` are in the sum. Where terms of the product have
// cancelled or merged, as in `p * p - 1` over `p + 1`, long division finds the quotient.
namespace tc::egraph {
namespace {

/// `term / divisor`, if the divisor's coefficient divides the term's and the term has all its factors.
std::optional<Form> divide_term(EGraph& graph, const Term& term, const Term& divisor) {
  if (!divides(divisor.coefficient, term.coefficient)) return std::nullopt;
  Form quotient = Form::of_constant(term.coefficient / divisor.coefficient);
  if (term.id == divisor.id) return quotient;

  if (graph.head(term.id).shape.op != Op::Mul) return std::nullopt;
  Factors left = factors_of(graph, term.id);
  for (const ClassId factor : factors_of(graph, divisor.id)) {
    const auto found = std::find(left.begin(), left.end(), factor);
    if (found == left.end()) return std::nullopt;
    left.erase(found);
  }
  boost::container::small_vector<Form, 6> operands = {quotient};
  for (const ClassId factor : left) operands.push_back(graph.form(factor));
  return build(graph, Shape::plain(Op::Mul, kInt), std::span<const Form>(operands.data(), operands.size()));
}

/// `monomial * polynomial`, multiplied out.
Form expanded(EGraph& graph, const Form& monomial, const Form& polynomial) {
  Form total = graph.scratch().scaled(monomial, polynomial.constant);
  for (const Term& term : polynomial) {
    total = graph.scratch().add(total, product(graph, monomial, graph.form(term.id)), term.coefficient);
  }
  return total;
}

/// Tries each term as a multiple of the divisor's last term, and takes it if the other products are there too.
Split take_symbolic_multiples(EGraph& graph, const Form& sum, const Form& divisor) {
  Split split{{}, sum};
  for (const Term& term : sum) {
    if (split.rest.coefficient_of(term.id) != term.coefficient) continue;
    const std::optional<Form> quotient = divide_term(graph, term, divisor[divisor.size - 1]);
    if (!quotient) continue;
    const std::optional<Form> rest = remove_present(graph, split.rest, expanded(graph, *quotient, divisor));
    if (rest) split = {graph.scratch().add(split.taken, *quotient), *rest};
  }
  return split;
}

/// The term of the highest degree, and of those the one with the youngest factors. This order survives multiplying.
Term leading_term(const EGraph& graph, const Form& sum) {
  return *std::ranges::max_element(sum, [&](const Term& a, const Term& b) {
    const Factors x = factors_of(graph, a.id);
    const Factors y = factors_of(graph, b.id);
    return x.size() != y.size() ? x.size() < y.size()
                                : std::lexicographical_compare(x.rbegin(), x.rend(), y.rbegin(), y.rend());
  });
}

/// Long division, if it leaves only a constant.
std::optional<Split> divide_polynomial(EGraph& graph, const Form& sum, const Form& divisor) {
  const auto is_product = [&](const Term& term) { return graph.head(term.id).shape.op == Op::Mul; };
  if (std::ranges::none_of(sum, is_product)) return std::nullopt;
  const Term leading = leading_term(graph, divisor);
  Split split{{}, sum};
  for (std::uint32_t step = 0; step < kLongestQuotient && !split.rest.is_constant(); ++step) {
    const std::optional<Form> quotient = divide_term(graph, leading_term(graph, split.rest), leading);
    if (!quotient) return std::nullopt;
    split = {graph.scratch().add(split.taken, *quotient),
             graph.scratch().add(split.rest, expanded(graph, *quotient, divisor), -1)};
  }
  return split.rest.is_constant() ? std::optional(split) : std::nullopt;
}

}  // namespace

Factors factors_of(const EGraph& graph, ClassId atom) {
  const Node& representative = graph.head(atom);
  if (representative.shape.op != Op::Mul) return {graph.find(atom)};
  Factors factors;
  for (const Term& factor : representative.operands) factors.push_back(graph.find(factor.id));
  return factors;
}

Split take_multiples(EGraph& graph, const Form& sum, const Form& divisor) {
  if (!divisor.is_constant()) {
    const Split split = take_symbolic_multiples(graph, sum, divisor);
    if (split.rest.is_constant() || (divisor.size == 1 && divisor.constant == 0)) return split;
    if (const std::optional<Split> whole = divide_polynomial(graph, sum, divisor)) return *whole;
    if (!split.taken.is_zero()) return split;
    // Where products are not multiplied out, a divisor that is a sum is one of their factors.
    const Term factor = as_factor(graph, divisor);
    return take_symbolic_multiples(graph, sum, {&factor, 1, kNone, 0});
  }
  const std::int64_t by = divisor.constant;
  if (by == 0) return {{}, sum};
  if (by == 1) return {sum, {}};
  FormArena& arena = graph.scratch();
  Form multiples = arena.filter(sum, [by](const Term& term) { return divides(by, term.coefficient); });
  if (divides(by, sum.constant)) multiples.constant = sum.constant;
  if (multiples.is_zero()) return {{}, sum};
  return {arena.divided(multiples, by), arena.add(sum, multiples, -1)};
}

Split take_negative(EGraph& graph, const Form& sum) {
  FormArena& arena = graph.scratch();
  const Form negative = arena.filter(sum, [](const Term& term) { return term.coefficient < 0; });
  return {arena.scaled(negative, -1), arena.add(sum, negative, -1)};
}

std::optional<Form> remove_present(EGraph& graph, const Form& sum, const Form& part) {
  if (part.is_constant() && part.constant != 0 && part.constant != sum.constant) return std::nullopt;
  for (const Term& term : part) {
    if (sum.coefficient_of(term.id) != term.coefficient) return std::nullopt;
  }
  return graph.scratch().add(sum, part, -1);
}

Form common_part(EGraph& graph, const Form& a, std::int64_t a_scale, const Form& b, std::int64_t b_scale) {
  const auto agree = [&](std::int64_t in_a, std::int64_t in_b) {
    return divides(a_scale, in_a) && Wide{in_a / a_scale} * b_scale == in_b;
  };
  Form common =
      graph.scratch().filter(a, [&](const Term& term) { return agree(term.coefficient, b.coefficient_of(term.id)); });
  if (agree(a.constant, b.constant)) common.constant = a.constant;
  return graph.scratch().divided(common, a_scale);
}

boost::container::small_vector<std::int64_t, 12> coefficient_choices(const Form& sum, std::int64_t multiple) {
  constexpr std::size_t kMostChoices = 12;
  boost::container::small_vector<std::int64_t, 12> choices;
  const auto offer = [&](std::int64_t choice) {
    if (choices.size() < kMostChoices && std::find(choices.begin(), choices.end(), choice) == choices.end())
      choices.push_back(choice);
  };
  for (const Term& term : sum) {
    const std::int64_t size = checked_gcd(term.coefficient, multiple);
    for (std::size_t i = 0, known = choices.size(); i < known; ++i) offer(checked_gcd(size, checked_abs(choices[i])));
    offer(size);
    if (term.coefficient == -size) offer(-size);
  }
  std::sort(choices.begin(), choices.end(), std::greater<>());
  return choices;
}

}  // namespace tc::egraph
