// `exp`, `log` and their kin over the reals, from the laws in docs/rules.md.
//
// The exponent is multiplied out, and `exp` of a sum is written as the product of `exp` of its terms. Most identities
// then need only algebra:
//
//   exp(2 * x - y)   is   X * X / Y,   where X and Y are the positive unknowns exp(x) and exp(y)
//
// The rest follows from the curve's rising. Each `exp(a)` is a point (a, exp(a)) on it, each `log(b)` with b > 0 a
// point (log(b), b), and any two points are in the same order on both axes. So `log(exp(x))` is `x`.
#include <algorithm>
#include <cstdlib>

#include <tc/ir/smt/encoder.h>
#include <tc/ir/smt/linearizer.h>

namespace tc::smt {
namespace {

/// Each is compared with all before it.
constexpr std::size_t kMostPoints = 24;

/// The greatest numerator or denominator of an exponent that is written out as a product.
constexpr int kMostFactors = 8;

/// Whether `number` is a numeral p / q that small.
bool is_small_fraction(const z3::expr& number, int& p, int& q) {
  return number.is_numeral() && number.numerator().is_numeral_i(p) && number.denominator().is_numeral_i(q) &&
         p >= -kMostFactors && p <= kMostFactors && q <= kMostFactors;
}

z3::expr times(const z3::expr& a, const z3::expr& b) { return z3::eq(a, a.ctx().real_val(1)) ? b : a * b; }

z3::expr raised(const z3::expr& base, int exponent) {
  z3::expr product = base.ctx().real_val(1);
  for (; exponent > 0; --exponent) product = times(product, base);
  return product;
}

std::vector<z3::expr> terms_of(const z3::expr& x) {
  z3::params settings(x.ctx());
  settings.set("som", true);
  const z3::expr sum = x.simplify(settings);
  if (kind_of(sum) != Z3_OP_ADD) return {sum};
  std::vector<z3::expr> terms;
  terms.reserve(sum.num_args());
  for (unsigned i = 0; i < sum.num_args(); ++i) terms.push_back(sum.arg(i));
  return terms;
}

z3::expr coefficient_of(const z3::expr& term) {
  if (term.is_numeral()) return term;
  return kind_of(term) == Z3_OP_MUL && term.arg(0).is_numeral() ? term.arg(0) : term.ctx().real_val(1);
}

}  // namespace

void Encoder::add_point(const Point& point) {
  if (points_.empty()) points_.push_back({z3_.real_val(0), z3_.real_val(1)});
  const auto is_same = [&](const Point& other) { return z3::eq(other.x, point.x) && z3::eq(other.y, point.y); };
  if (points_.size() == kMostPoints || std::ranges::any_of(points_, is_same)) return;
  for (const Point& other : points_) {
    axioms_.push_back(z3::implies(point.y > 0 && other.y > 0, (point.x < other.x) == (point.y < other.y) &&
                                                                  (point.x == other.x) == (point.y == other.y)));
  }
  points_.push_back(point);
}

z3::expr Encoder::unknown_exp(const z3::expr& x) {
  const z3::expr plain = x.simplify();
  z3::expr value = approximate(Function::Exp, Type::Float64, {plain});
  axioms_.push_back(value > 0);
  add_point({plain, value});
  return value;
}

z3::expr Encoder::real_exp(const z3::expr& x) {
  z3::expr above = z3_.real_val(1);
  z3::expr below = above;
  for (const z3::expr& term : terms_of(x)) {
    const z3::expr coefficient = coefficient_of(term);
    const bool is_negative = (coefficient < 0).simplify().is_true();
    z3::expr& product = is_negative ? below : above;
    int p = 0;
    int q = 0;
    if (!is_small_fraction(coefficient, p, q)) {
      product = times(product, unknown_exp(is_negative ? -term : term));
    } else if (p != 0) {
      const z3::expr root = unknown_exp(term * z3_.real_val(1, p));
      if (q > 1) axioms_.push_back(raised(root, q) == unknown_exp(term * z3_.real_val(q) * z3_.real_val(1, p)));
      product = times(product, raised(root, std::abs(p)));
    }
  }
  z3::expr value = below.is_numeral() ? above : above / below;
  axioms_.push_back(value > 0);
  add_point({x.simplify(), value});
  return value;
}

z3::expr Encoder::unknown_log(const z3::expr& x) {
  z3::expr logarithm = approximate(Function::Log, Type::Float64, {x});
  add_point({logarithm, x});
  return logarithm;
}

z3::expr Encoder::log_of_magnitude(const z3::expr& x) {
  const Z3_decl_kind kind = kind_of(x);
  // The encoder puts each quotient behind a test of its divisor, and gives 0 where that fails.
  if (kind == Z3_OP_ITE && z3::eq(x.arg(1), z3_.real_val(0))) return log_of_magnitude(x.arg(2));
  if (kind != Z3_OP_MUL && kind != Z3_OP_DIV) return unknown_log(z3::ite(x < 0, -x, x).simplify());
  z3::expr sum = log_of_magnitude(x.arg(0));
  for (unsigned i = 1; i < x.num_args(); ++i) {
    const z3::expr next = log_of_magnitude(x.arg(i));
    sum = kind == Z3_OP_MUL ? sum + next : sum - next;
  }
  // Z3 leaves a quotient by 0 open.
  if (kind == Z3_OP_MUL) return sum;
  return z3::ite(x.arg(1) == 0, approximate(Function::Log, Type::Float64, {z3::ite(x < 0, -x, x)}), sum);
}

z3::expr Encoder::real_log(const z3::expr& x) {
  z3::expr logarithm = unknown_log(x);
  const Z3_decl_kind kind = kind_of(x);
  if (kind == Z3_OP_MUL || kind == Z3_OP_DIV || (kind == Z3_OP_ITE && kind_of(x.arg(2)) == Z3_OP_DIV))
    axioms_.push_back(z3::implies(x > 0, logarithm == log_of_magnitude(x)));
  return logarithm;
}

z3::expr Encoder::real_pow(Type type, const z3::expr& x, const z3::expr& y) {
  const z3::expr otherwise = approximate(Function::Pow, type, {x, y});
  int p = 0;
  int q = 0;
  if (is_small_fraction(y.simplify(), p, q) && q == 1)
    return p >= 0 ? raised(x, p) : z3::ite(x == 0, otherwise, 1 / raised(x, -p));
  const z3::expr exponent = y * real_log(x);
  return z3::ite(x > 0, real_exp(exponent), z3::ite(x == 0 && y > 0, z3_.real_val(0), otherwise));
}

z3::expr Encoder::exponential_call(Function function, Type type, const Terms& arguments) {
  const z3::expr& x = arguments.front();
  if (function == Function::Pow) return real_pow(type, x, arguments.back());
  if (function == Function::Log || function == Function::Log2 || function == Function::Log10) {
    z3::expr result = real_log(x);
    if (function != Function::Log) result = result / unknown_log(z3_.real_val(function == Function::Log2 ? 2 : 10));
    return result;
  }
  z3::expr e = real_exp(x);
  // clang-format off
  switch (function) {
    case Function::Sigmoid: return e / (e + 1);
    case Function::Sinh: return (e * e - 1) / (2 * e);
    case Function::Cosh: return (e * e + 1) / (2 * e);
    case Function::Tanh: return (e * e - 1) / (e * e + 1);
    default: return e;
  }
  // clang-format on
}

}  // namespace tc::smt
