// A remainder is its dividend less a multiple of the quotient, and a truncating quotient of naturals rounds down. That
// leaves quotients `x // d`, which these laws bring into one form. All divisors are positive.
//
//   (d * p + x) // d        =  p + x // d
//   x // d                  =  0                      if 0 <= x < d
//   (x // a + y) // d       =  (x + a * y) // (a * d)
//   (g * x + y) // (g * d)  =  x // d                 if 0 <= y < g
//
// So `f % (m * n) / n` and `f / n % m` both become `f // n - m * (f // (m * n))`.
#include <tc/ir/smt/verify/digits.h>

#include <algorithm>
#include <iterator>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/linear_form.h>

namespace tc::smt {
namespace {

constexpr int kDeepestQuotient = 8;

/// Anything larger becomes an unknown.
bool is_small(const Polynomial& value) {
  constexpr std::size_t kMostTerms = 32;
  constexpr std::size_t kHighestDegree = 12;
  return value.terms().size() <= kMostTerms && value.degree() <= kHighestDegree &&
         std::ranges::all_of(value.terms(), [](const auto& term) { return abs(term.second) <= INT64_MAX; });
}

bool takes_indices(Expr e) { return std::ranges::all_of(e.operands(), is_index, &Expr::type); }

}  // namespace

Digits::Digits(Context& context, Operands facts) : context_(context) {
  std::vector<Polynomial> nonzero;
  for (const Expr fact : facts)
    for_each_conjunct(fact, true, [&](Expr part, bool truth) { read_fact(part, truth, nonzero); });
  for (const Polynomial& natural : naturals_) {
    if (natural.degree() != 1) continue;
    const auto& [unknown, coefficient] = *natural.terms().rbegin();
    const Polynomial bound = Polynomial(unknown) - natural;
    if (bound.degree() != 0) continue;
    const Integer least = bound.terms().empty() ? 0 : bound.terms().begin()->second;
    if (least >= 0) least_[unknown[0]] = std::max(least_[unknown[0]], least);
  }
  for (const Polynomial& value : nonzero) {
    if (value.terms().size() != 1) continue;
    for (const int unknown : value.terms().begin()->first) {
      if (const auto least = least_.find(unknown); least != least_.end() && least->second == 0) least->second = 1;
    }
  }
  for (const Polynomial& natural : naturals_) read_bound(natural);
  forms_.clear();  // They were made before any sign was known.
}

/// From `0 <= i < m * n`, that `i` is at most `m * n - 1`, and that `m` and `n` are positive unless they are negative.
void Digits::read_bound(const Polynomial& natural) {
  const auto is_natural_product = [&](const Monomial& unknowns) {
    return std::ranges::all_of(unknowns, [&](int unknown) { return least_.contains(unknown); });
  };
  std::vector<Monomial> positive;
  std::vector<Monomial> negative;
  for (const auto& [unknowns, number] : natural.terms()) (number > 0 ? positive : negative).push_back(unknowns);
  const bool is_strict = !negative.empty() && negative.front().empty();
  if (is_strict) negative.erase(negative.begin());
  if (!std::ranges::all_of(negative, is_natural_product)) return;
  if (negative.size() == 1 && negative[0].size() == 1 && natural.terms().at(negative[0]) == -1)
    greatest_.try_emplace(negative[0][0], natural + Polynomial(negative[0]));
  if (!is_strict || positive.size() != 1 || (positive[0].size() > 1 && !is_natural_product(positive[0]))) return;
  for (const int unknown : positive[0]) least_[unknown] = std::max<Integer>(least_[unknown], 1);
}

void Digits::read_fact(Expr comparison, bool truth, std::vector<Polynomial>& nonzero) {
  const Op op = comparison.op();
  if (!is_comparison(op) || !takes_indices(comparison)) return;
  const Polynomial left = form_of(comparison[0]).value;
  const Polynomial excess = left - form_of(comparison[1]).value;
  if (is_ordering(op)) {
    const bool is_greater = (op == Op::Gt || op == Op::Ge) == truth;
    const bool is_strict = (op == Op::Gt || op == Op::Lt) == truth;
    naturals_.push_back((is_greater ? excess : Polynomial() - excess) - Polynomial(Integer(is_strict ? 1 : 0)));
  } else if ((op == Op::Ne) == truth) {
    nonzero.push_back(excess);
  }
}

bool Digits::are_equal(Expr a, Expr b) {
  if (a.type() != b.type() && !(is_index(a.type()) && is_index(b.type()))) return false;
  try {
    return form_of(a).value == form_of(b).value;
  } catch (const TooLarge&) {
    return false;
  }
}

bool Digits::holds(Expr comparison) {
  const Op op = comparison.op();
  if ((op != Op::Eq && op != Op::Le && op != Op::Lt) || !takes_indices(comparison)) return false;
  if (op == Op::Eq) return are_equal(comparison[0], comparison[1]);
  try {
    const Polynomial least = form_of(comparison[0]).value + Polynomial(Integer(op == Op::Lt ? 1 : 0));
    const Form& greater = form_of(comparison[1]);
    return (least == Polynomial() && greater.is_natural) || is_natural(greater.value - least);
  } catch (const TooLarge&) {
    return false;
  }
}

bool Digits::lies_within(Expr e, std::int64_t greatest) {
  try {
    if (!is_index(e.type()) || !takes_indices(e) || !form_of(e).is_natural) return false;
    if (is_natural(Polynomial(Integer(greatest)) - form_of(e).value)) return true;
  } catch (const TooLarge&) {
    return false;
  }
  if (e.op() == Op::Var) return greatest >= (e.type() == Type::Int32 ? INT32_MAX : INT64_MAX);
  if (e.op() == Op::Cast) return e.type() == Type::Int64 && lies_within(e[0], greatest);
  // No digit is greater than its number.
  return is_division(e.op()) && radix_of(form_of(e[1]).value) && lies_within(e[0], greatest);
}

const Digits::Form& Digits::form_of(Expr e) {
  if (const auto found = forms_.find(e); found != forms_.end()) return found->second;
  std::optional<Form> form = is_index(e.type()) && takes_indices(e) ? arithmetic_of(e) : std::nullopt;
  if (!form || !is_small(form->value)) form = Form{unknown_for(e)};
  form->is_natural = form->is_natural || is_natural(form->value);
  return forms_.emplace(e, std::move(*form)).first->second;
}

std::optional<Digits::Form> Digits::arithmetic_of(Expr e) {
  if (e.op() == Op::Literal) return Form{Polynomial(Integer(e.value().as_int()))};
  if (e.operands().empty()) return std::nullopt;
  const Form& a = form_of(e[0]);
  if (e.op() == Op::Cast && e.type() == Type::Int64) return a;
  if (e.op() == Op::Neg) return Form{Polynomial() - a.value};
  if (is_ring_operation(e.op())) {
    const Form& b = form_of(e[1]);
    if (e.op() == Op::Sub) return Form{a.value - b.value};
    return Form{e.op() == Op::Add ? a.value + b.value : a.value * b.value, a.is_natural && b.is_natural};
  }
  const Expr divisor = divisor_of(context_, e);
  const std::optional<Radix> radix = divisor ? radix_of(form_of(divisor).value) : std::nullopt;
  const bool truncates = e.op() == Op::Div || e.op() == Op::Mod;
  if (!radix || (truncates && !a.is_natural)) return std::nullopt;
  const Polynomial whole = floor_quotient(a.value, *radix, kDeepestQuotient);
  if (is_remainder(e.op()) || e.op() == Op::BitAnd) return Form{a.value - whole * radix->value(), true};
  return Form{whole, a.is_natural};
}

Polynomial Digits::unknown_for(Expr e) {
  std::vector<std::pair<Polynomial, Type>> operands;
  for (const Expr operand : e.operands()) {
    const bool is_subscript = e.op() == Op::Load && is_index(operand.type());
    operands.emplace_back(form_of(operand).value, is_subscript ? Type::Int64 : operand.type());
  }
  const std::string_view name = e.op() == Op::Literal ? "" : e.text();
  const auto [place, is_new] =
      operations_.try_emplace({e.op(), e.type(), e.value().bits, name, std::move(operands)}, unknowns_);
  if (is_new) ++unknowns_;
  return Polynomial(Monomial{place->second});
}

std::optional<Digits::Radix> Digits::radix_of(const Polynomial& divisor) const {
  if (divisor.terms().size() != 1) return std::nullopt;
  const auto& [unknowns, number] = *divisor.terms().begin();
  const auto is_positive = [&](int unknown) { return least_.contains(unknown) && least_.at(unknown) > 0; };
  if (number < 0 || !std::ranges::all_of(unknowns, is_positive)) return std::nullopt;
  return Radix{unknowns, number};
}

Polynomial Digits::floor_quotient(const Polynomial& dividend, const Radix& radix, int depth) {
  const Polynomial divisor = radix.value();
  Polynomial whole = dividend.cofactor(radix.unknowns, radix.number);
  const Polynomial rest = dividend - whole * divisor;
  if (is_digit(rest, divisor)) return whole;
  for (const auto& [unknowns, number] : rest.terms()) {
    if (depth == 0) break;
    if (unknowns.size() == 1 && number == 1 && divisions_.contains(unknowns[0])) {
      const auto& [inner, by] = divisions_.at(unknowns[0]);
      const Radix both{product(by.unknowns, radix.unknowns), by.number * radix.number};
      return whole + floor_quotient(inner + (rest - Polynomial(unknowns)) * by.value(), both, depth - 1);
    }
    Radix common{{}, gcd(number, radix.number)};
    std::ranges::set_intersection(unknowns, radix.unknowns, std::back_inserter(common.unknowns));
    if (common.unknowns.empty() && common.number == 1) continue;
    const Polynomial high = rest.cofactor(common.unknowns, common.number);
    const std::optional<Monomial> left = quotient(radix.unknowns, common.unknowns);
    if (left && is_digit(rest - high * common.value(), common.value()))
      return whole + floor_quotient(high, {*left, radix.number / common.number}, depth - 1);
  }
  const auto [place, is_new] = quotients_.try_emplace({rest, divisor}, unknowns_);
  if (is_new) divisions_.try_emplace(unknowns_++, rest, radix);
  return whole + Polynomial(Monomial{place->second});
}

/// Whether it grows with each unknown, and is not negative where they are least.
bool Digits::is_visibly_natural(const Polynomial& value) const {
  Integer least = 0;
  for (const auto& [unknowns, number] : value.terms()) {
    Integer term = number;
    for (const int unknown : unknowns) {
      if (number < 0 || !least_.contains(unknown)) return false;
      term *= least_.at(unknown);
    }
    least += term;
  }
  return least >= 0;
}

bool Digits::is_natural(const Polynomial& value) const {
  // A fact can help only by cancelling a term.
  const auto helps = [&](const Polynomial& fact) {
    return fact.degree() > 0 && value.terms().contains(fact.terms().rbegin()->first) &&
           is_visibly_natural(value - fact);
  };
  return is_visibly_natural(value) || std::ranges::any_of(naturals_, helps) || is_natural_at_greatest(value);
}

/// Puts upper bounds in the terms that are subtracted. For `i < m` and `j < n`, that makes `m * n - 1 - i * n - j` 0.
bool Digits::is_natural_at_greatest(Polynomial value) const {
  constexpr int kMostSteps = 12;
  const auto is_bounded = [&](int unknown) { return greatest_.contains(unknown); };
  for (int step = 0; step < kMostSteps && is_small(value); ++step) {
    const auto term = std::ranges::find_if(value.terms(), [&](const auto& candidate) {
      return candidate.second < 0 && std::ranges::any_of(candidate.first, is_bounded) &&
             std::ranges::all_of(candidate.first, [&](int unknown) { return least_.contains(unknown); });
    });
    if (term == value.terms().end()) return false;
    const Monomial unknown = {*std::ranges::find_if(term->first, is_bounded)};
    const Polynomial cofactor = Polynomial(*quotient(term->first, unknown)) * Polynomial(term->second);
    value = value + cofactor * (greatest_.at(unknown[0]) - Polynomial(unknown));
    if (is_visibly_natural(value)) return true;
  }
  return false;
}

bool Digits::is_digit(const Polynomial& value, const Polynomial& radix) const {
  return is_natural(value) && is_natural(radix - value - Polynomial(Integer(1)));
}

}  // namespace tc::smt
