#include <algorithm>
#include <bit>
#include <optional>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/smt/encoder.h>

namespace tc::smt {
namespace {

/// A truth table doubles with each operand.
constexpr std::size_t kMostOperands = 5;

/// Each split brings two divisions.
constexpr std::size_t kMostSplits = 16;

bool is_bitwise(Expr e) { return is_index(e.type()) && is_bitwise(e.op()); }

/// What a nest of bit operators is applied to.
void collect_operands(Expr e, std::vector<Expr>& operands) {
  if (is_bitwise(e)) {
    for (const Expr operand : e.operands()) collect_operands(operand, operands);
  } else if (std::ranges::count(operands, e) == 0) {
    operands.push_back(e);
  }
}

/// A bit of `e`, where `row` holds that bit of each of `operands`.
bool bit_of(Expr e, const std::vector<Expr>& operands, std::size_t row) {
  if (!is_bitwise(e)) return (row >> (std::ranges::find(operands, e) - operands.begin()) & 1) != 0;
  const bool a = bit_of(e[0], operands, row);
  if (e.op() == Op::BitNot) return !a;
  const bool b = bit_of(e[1], operands, row);
  return e.op() == Op::BitXor ? a != b : (e.op() == Op::BitAnd ? a && b : a || b);
}

}  // namespace

z3::expr Encoder::bounded_and(const z3::expr& a, const z3::expr& b) {
  z3::expr both = approximate(Op::BitAnd, Type::Int64, {a, b});
  axioms_.push_back(both == approximate(Op::BitAnd, Type::Int64, {b, a}));
  axioms_.push_back((both < 0) == (a < 0 && b < 0));
  axioms_.push_back(z3::implies(a >= 0 || b < 0, both <= a));
  axioms_.push_back(z3::implies(b >= 0 || a < 0, both <= b));
  axioms_.push_back(z3::implies(a < 0 || b < 0, a + b < both));
  if (encoding_.bit_laws) axioms_.push_back(z3::implies(a == b, both == a));
  return both;
}

// `|` and `^` follow from `&`, of which a mask of adjacent bits is known exactly, and anything else by its bounds.
z3::expr Encoder::integer_bitwise(Op op, const z3::expr& a, const z3::expr& b) {
  if (op == Op::BitOr) return a + b - integer_bitwise(Op::BitAnd, a, b);
  if (op == Op::BitXor) return a + b - 2 * integer_bitwise(Op::BitAnd, a, b);
  if (a.is_numeral() && !b.is_numeral()) return integer_bitwise(op, b, a);
  if (std::uint64_t mask = 0; b.is_numeral() && b.is_numeral_u64(mask) && std::has_single_bit(mask + 1)) {
    return exact_operate(Op::FloorMod, a, z3_.int_val(mask + 1));
  }
  if (std::uint64_t mask = 0; b.is_numeral() && b.is_numeral_u64(mask) && std::has_single_bit(mask + (mask & -mask))) {
    const std::uint64_t unit = mask & -mask;
    const z3::expr low = exact_operate(Op::FloorMod, a, z3_.int_val(unit));
    return exact_operate(Op::FloorMod, a, z3_.int_val(mask + unit)) - low;
  }
  if (std::int64_t mask = 0; b.is_numeral() && b.is_numeral_i64(mask) && mask < 0) {
    const std::uint64_t unit = -static_cast<std::uint64_t>(mask);
    if (std::has_single_bit(unit)) return a - exact_operate(Op::FloorMod, a, z3_.int_val(unit));
  }
  z3::expr both = bounded_and(a, b);
  remember(conjunctions_, both);
  return both;
}

void Encoder::remember(Terms& terms, const z3::expr& term) const {
  const auto is_same = [&](const z3::expr& other) { return z3::eq(term, other); };
  if ((encoding_.bit_laws || encoding_.power_laws) && std::ranges::none_of(terms, is_same)) terms.push_back(term);
}

// A function of bits is a polynomial in them, whose products are conjunctions. Its coefficients are the same at every
// place, so the law holds for whole integers: `x ^ y` is `x + y - 2 * (x & y)`.
void Encoder::add_polynomial_law(Expr expr) {
  std::vector<Expr> operands;
  collect_operands(expr, operands);
  if (operands.size() > kMostOperands) return;
  const std::size_t rows = std::size_t{1} << operands.size();
  // One order for all nests, so that they share their conjunctions. A literal may have had no term so far.
  for (const Expr operand : operands) term(operand);
  std::ranges::sort(operands, {}, [&](Expr operand) { return places_.at(operand); });

  std::vector<int> coefficients(rows);
  for (std::size_t row = 0; row < rows; ++row) coefficients[row] = bit_of(expr, operands, row) ? 1 : 0;
  for (std::size_t bit = 1; bit < rows; bit *= 2) {
    for (std::size_t row = 0; row < rows; ++row) coefficients[row] -= (row & bit) != 0 ? coefficients[row ^ bit] : 0;
  }
  // The empty conjunction has every bit set.
  z3::expr sum = z3_.int_val(-coefficients[0]);
  for (std::size_t row = 1; row < rows; ++row) {
    if (coefficients[row] == 0) continue;
    std::optional<z3::expr> conjunction;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if ((row >> i & 1) == 0) continue;
      const z3::expr operand = term_as(operands[i], Type::Int64);
      conjunction = conjunction ? integer_bitwise(Op::BitAnd, *conjunction, operand) : operand;
    }
    sum = sum + coefficients[row] * *conjunction;
  }
  axioms_.push_back(term(expr) == sum);
}

// The bits below a power of two and those above it do not meet.
void Encoder::add_split_law(const z3::expr& conjunction, const z3::expr& power) {
  const z3::expr a = conjunction.arg(0);
  const z3::expr b = conjunction.arg(1);
  const z3::expr high_a = integer_quotient(true, a, power);
  const z3::expr high_b = integer_quotient(true, b, power);
  const z3::expr low_a = a - high_a * power;
  const z3::expr low_b = b - high_b * power;
  const z3::expr high = bounded_and(high_a, high_b);
  const z3::expr low = bounded_and(low_a, low_b);
  const z3::expr exponent = power.arg(0);
  axioms_.push_back(z3::implies(exponent >= 0 && exponent < kShiftLimit,
                                conjunction == high * power + low && low_a + low_b - low < power));
}

void Encoder::add_bit_laws(const std::vector<Expr>& roots) {
  for (const Expr part : parts_of(roots)) {
    if (is_bitwise(part) && places_.contains(part)) add_polynomial_law(part);
  }
  if (conjunctions_.size() * powers_.size() > kMostSplits) return;
  for (const z3::expr& conjunction : conjunctions_) {
    for (const z3::expr& power : powers_) add_split_law(conjunction, power);
  }
}

}  // namespace tc::smt
