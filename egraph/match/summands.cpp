#include <tc/egraph/match/summands.h>

#include <algorithm>

#include <tc/egraph/graph/integer_math.h>

namespace tc::egraph {
namespace {

void add_like(Summand summand, std::vector<Summand>& summands) {
  const auto like = std::find_if(summands.begin(), summands.end(), [&](const Summand& other) {
    return std::is_permutation(other.factors.begin(), other.factors.end(), summand.factors.begin(),
                               summand.factors.end());
  });
  if (like == summands.end()) {
    if (summand.coefficient != 0) summands.push_back(std::move(summand));
    return;
  }
  like->coefficient = checked_add(like->coefficient, summand.coefficient);
  if (like->coefficient == 0) summands.erase(like);
}

void gather_factors(Expr e, Summand& summand) {
  const bool is_integer = is_index(e.type());
  if (is_integer && e.op() == Op::Literal) {
    summand.coefficient = checked_mul(summand.coefficient, e.value().as_int());
  } else if (is_integer && (e.op() == Op::Mul || e.op() == Op::Neg)) {
    if (e.op() == Op::Neg) summand.coefficient = checked_mul(summand.coefficient, -1);
    for (const Expr operand : e.operands()) gather_factors(operand, summand);
  } else {
    summand.factors.push_back(e);
  }
}

void add_multiple(Expr e, Summand multiplier, const IsConstant& is_constant, std::vector<Summand>& summands) {
  if (is_index(e.type()) && (e.op() == Op::Add || e.op() == Op::Sub)) {
    add_multiple(e[0], multiplier, is_constant, summands);
    if (e.op() == Op::Sub) multiplier.coefficient = checked_mul(multiplier.coefficient, -1);
    add_multiple(e[1], std::move(multiplier), is_constant, summands);
    return;
  }
  gather_factors(e, multiplier);
  std::vector<Expr>& factors = multiplier.factors;
  const auto varying = std::find_if_not(factors.begin(), factors.end(), is_constant);
  const bool scales_one_sum =
      varying != factors.end() && is_arithmetic(*varying) && std::all_of(varying + 1, factors.end(), is_constant);
  if (!scales_one_sum) {
    add_like(std::move(multiplier), summands);
    return;
  }
  const Expr sum = *varying;
  factors.erase(varying);
  add_multiple(sum, std::move(multiplier), is_constant, summands);
}

}  // namespace

bool is_arithmetic(Expr pattern) {
  const Op op = pattern.op();
  return is_index(pattern.type()) && is_ring_operation(op);
}

void add_summands(Expr pattern, std::int64_t scale, const IsConstant& is_constant, std::vector<Summand>& summands) {
  add_multiple(pattern, {scale, {}}, is_constant, summands);
}

}  // namespace tc::egraph
