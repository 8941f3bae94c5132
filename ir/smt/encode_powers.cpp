// Powers of two as symbols. A proof about them seldom needs their values, which bring 64 cases and huge numbers. It
// needs that the smaller of two divides the larger, and that a mask made from one is a remainder:
//
//   (x + m) & ~m   with p = m + 1 a power   is   (x + m) & -p   is   floordiv(x + m, p) * p
//
// What is left is a claim about products and quotients. Each law is stated under the condition that makes it true, so
// the choice of laws decides only whether a proof is found.
#include <algorithm>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/smt/encoder.h>

namespace tc::smt {
namespace {

/// Each pair brings two products, and each mask a quotient for each power.
constexpr std::size_t kMostPowers = 5;

z3::expr exponent_of(const z3::expr& power) { return power.arg(0); }

z3::expr exists(const z3::expr& power) { return exponent_of(power) >= 0 && exponent_of(power) < kShiftLimit; }

/// Whether `e` is `t & (t - 1)` or `t & (t + 1)`.
bool tests_single_bit(Expr e) {
  const auto is_next_to = [](Expr a, Expr b) {
    return (a.op() == Op::Add || a.op() == Op::Sub) && a[0] == b && constant_in(a[1]) == 1;
  };
  return e.op() == Op::BitAnd && (is_next_to(e[0], e[1]) || is_next_to(e[1], e[0]));
}

/// The variables that the powers of two among `parts` are made from.
std::vector<Expr> variables_of_powers(const std::vector<Expr>& parts) {
  std::vector<Expr> sources(parts.size());
  std::ranges::transform(parts, sources.begin(), source_of_power);
  return variables_in(std::move(sources));
}

}  // namespace

Expr source_of_power(Expr e) {
  using enum Function;
  if (is_shift(e.op())) return e[1].op() == Op::Literal ? Expr() : e[1];
  return is_call_of(e, Pow2) || is_call_of(e, IsPow2) || is_call_of(e, Popc) || tests_single_bit(e) ? e[0] : Expr();
}

z3::expr Encoder::symbolic_pow2(const z3::expr& exponent) {
  const z3::expr plain = exponent.simplify();
  z3::expr power = approximate(Function::Pow2, Type::Int64, {plain});
  axioms_.push_back(z3::implies(exists(power), power > plain && (plain == 0) == (power == 1)));
  remember(powers_, power);
  return power;
}

z3::expr Encoder::symbolic_log2(const z3::expr& value) {
  z3::expr logarithm = approximate(Function::ILog2, Type::Int64, {value});
  const z3::expr power = symbolic_pow2(logarithm);
  axioms_.push_back(z3::implies(value >= 1, logarithm >= 0));
  axioms_.push_back(z3::implies(value >= 1 && logarithm < kShiftLimit, power <= value && value < 2 * power));
  return logarithm;
}

void Encoder::add_ratio_law(const z3::expr& low, const z3::expr& high) {
  const z3::expr distance = (exponent_of(high) - exponent_of(low)).simplify();
  const z3::expr ratio = integer_pow2(distance);
  axioms_.push_back(z3::implies(exists(low) && exists(high) && distance >= 0, high == low * ratio));
}

void Encoder::add_single_bit_law(const z3::expr& value, const z3::expr& predecessor) {
  const z3::expr both = integer_bitwise(Op::BitAnd, value, predecessor);
  const z3::expr power = integer_pow2(integer_log2(value));
  const z3::expr is_in_reach = value == predecessor + 1 && value >= 1 && value < power_of_two(kShiftLimit);
  axioms_.push_back(z3::implies(is_in_reach, exists(power) && (both == 0) == (value == power)));
}

void Encoder::add_disjoint_law(const z3::expr& high, const z3::expr& low, const z3::expr& power) {
  const z3::expr both = integer_bitwise(Op::BitAnd, high, low);
  const z3::expr is_multiple = high == integer_quotient(true, high, power) * power;
  axioms_.push_back(z3::implies(exists(power) && is_multiple && low >= 0 && low < power, both == 0));
}

void Encoder::add_mask_laws(const z3::expr& value, const z3::expr& mask, const z3::expr& power,
                            const z3::expr& is_power) {
  const z3::expr both = integer_bitwise(Op::BitAnd, value, mask);
  const z3::expr high = integer_quotient(true, value, power);
  const z3::expr is_odd = high - 2 * integer_quotient(true, high, z3_.int_val(2)) == 1;
  const auto where = [&](const z3::expr& form, const z3::expr& law) {
    axioms_.push_back(z3::implies(is_power && mask == form, law));
  };
  where(power - 1, both == value - high * power);
  where(-power, both == high * power);
  where(power, z3::ite(is_odd, both == power, both == 0));
  where(-power - 1, z3::ite(is_odd, both == value - power, both == value));
}

void Encoder::add_power_laws(const std::vector<Expr>& roots) {
  std::vector<Expr> pairs = parts_of(roots);
  const std::vector<Expr> variables = variables_of_powers(pairs);
  std::erase_if(pairs, [](Expr e) { return !is_index(e.type()) || !is_bitwise(e.op()) || !is_binary(e.op()); });
  const auto operands_of = [&](Expr e, std::size_t first) {
    const z3::expr a = term_as(e[first], e.type());
    return std::pair(a, term_as(e[1 - first], e.type()));
  };
  // A value that passes the test is a power of any size, while `pow2` ends at 64 bits.
  std::vector<std::pair<z3::expr, z3::expr>> tested;
  for (const Expr e : pairs) {
    if (!tests_single_bit(e)) continue;
    const auto [a, b] = operands_of(e, 0);
    const bool is_falling = (a - b == 1).simplify().is_true();
    const z3::expr& value = is_falling ? a : b;
    const z3::expr& predecessor = is_falling ? b : a;
    add_single_bit_law(value, predecessor);
    tested.emplace_back(value,
                        value == predecessor + 1 && value >= 1 && integer_bitwise(Op::BitAnd, value, predecessor) == 0);
  }
  std::erase_if(pairs, tests_single_bit);

  // The ratios are powers too, but get no laws of their own.
  const Terms powers = powers_;
  if (powers.size() > kMostPowers) return;
  for (const z3::expr& low : powers) {
    for (const z3::expr& high : powers) {
      if (!z3::eq(low, high)) add_ratio_law(low, high);
    }
  }
  const auto may_be_mask = [&](Expr operand) {
    return std::ranges::all_of(parts_of(operand),
                               [&](Expr e) { return e.op() != Op::Var || std::ranges::count(variables, e) != 0; });
  };
  for (const Expr e : pairs) {
    const bool has_mask = std::ranges::any_of(e.operands(), may_be_mask);
    for (const std::size_t side : {0, 1}) {
      const auto [a, b] = operands_of(e, side);
      for (const z3::expr& power : powers) {
        if (may_be_mask(e[1 - side])) add_mask_laws(a, b, power, exists(power));
        if (!has_mask) add_disjoint_law(a, b, power);
      }
      for (const auto& [power, is_power] : tested) {
        if (may_be_mask(e[1 - side])) add_mask_laws(a, b, power, is_power);
      }
    }
  }
}

}  // namespace tc::smt
