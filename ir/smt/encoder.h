#pragma once

#include <z3++.h>

#include <string>
#include <unordered_map>
#include <vector>

#include <tc/ir/analysis/mixed_types.h>
#include <tc/ir/smt/circuits.h>
#include <tc/ir/smt/theorem.h>

namespace tc::smt {

/// Shift counts and exponents of int32 and int64 lie below this.
inline constexpr int kShiftLimit = 64;

/// The choices that turn the total meaning into one of Z3's theories.
struct Encoding {
  /// Whether a variable of int32 or int64 lies in its type's range. A pattern variable does not.
  bool typed_variables = true;
  /// Whether floats are real numbers, in which `x / 0` is 0.
  bool real_floats = false;
  /// Whether float arithmetic is an unknown function, which leaves Z3 only comparisons to take apart into bits.
  bool opaque_arithmetic = false;
  /// Null makes all integers Z3's own, whose bit operators are only partly known. Else they are all bit-vectors.
  const BitWidths* widths = nullptr;
  /// The bits of a pattern variable in bit-vectors: see `variable_width_for`.
  unsigned variable_width = kPatternVariableWidth;
  /// Whether to prepare for `add_bit_laws`.
  bool bit_laws = false;
  /// Whether powers of two are symbols, for `add_power_laws`.
  bool power_laws = false;
  /// Whether the functions that are `is_exponential` are known by their laws. Only with `real_floats`.
  bool exp_laws = false;

  /// Of the bit-vectors for int32 and int64.
  unsigned index_width() const { return widths->widest; }
};

/// Whether `expr` has a meaning here: it holds no impure call and nothing opaque.
inline bool is_encodable(Expr expr) {
  return !expr.has_extern() && !expr.has_verbatim() && expr.type() != Type::Opaque;
}

/// Whether `function` can be written with `exp` and `log`.
constexpr bool is_exponential(Function function) {
  using enum Function;
  return function <= Log10 || function == Pow || function == Sigmoid || (function >= Sinh && function <= Tanh);
}

/// The part of `e` that gives a power of two or is tested for being one, or null. `t & (t - 1)` is such a test.
Expr source_of_power(Expr e);

/// The Z3 meaning of each operation; solver.h describes it. An operation that is undefined in a program has a value
/// all the same, so where it is defined is a separate formula over `term`s, which nothing here depends on.
class Encoder {
 public:
  Encoder(z3::context& z3, Encoding encoding) : z3_(z3), encoding_(encoding) {}

  /// Recurses through `expr`, which must be encodable and call no defined function.
  z3::expr term(Expr expr);
  z3::expr truth(Expr expr) { return term_as(expr, Type::Bool); }
  z3::expr term_as(Expr expr, Type type);
  z3::expr literal(Value value);

  /// Adds axioms about the bit operators in `roots`, which have been encoded. They hold for integers of any size.
  void add_bit_laws(const std::vector<Expr>& roots);

  /// The same about the powers of two in `roots`, and the masks that are made from them.
  void add_power_laws(const std::vector<Expr>& roots);

  /// `exp(x)`, whose axioms tell more of `x` too. Only with `exp_laws`.
  z3::expr real_exp(const z3::expr& x);

  /// What defines the symbols in the terms so far. Together they hold for any values of the variables.
  const std::vector<z3::expr>& axioms() const { return axioms_; }

  /// Those of Z3's own integers that the terms so far divide by.
  const std::vector<z3::expr>& divisors() const { return divisors_; }

  /// Whether a model gives the terms so far the values that they really have, up to undefined results.
  bool is_precise() const { return is_precise_; }

 private:
  using Terms = std::vector<z3::expr>;

  /// `y` is `exp(x)`, if it is positive.
  struct Point {
    z3::expr x;
    z3::expr y;
  };

  // encoder.cpp
  z3::sort sort_of(Type type);
  z3::expr encode(Expr expr);
  z3::expr variable(Expr expr);
  z3::expr unknown(const std::string& name, Type result, const Terms& arguments);
  z3::expr untyped(Expr expr);
  z3::expr unknown_operation(Expr expr);
  z3::expr convert(const z3::expr& value, Type from, Type to);
  /// `-`, `+`, `*`, `<` and `<=`, which Z3 spells alike for integers, signed bit-vectors and reals.
  static z3::expr ordered_ring(Op op, const z3::expr& a, const z3::expr& b);
  z3::expr operate(Op op, Type type, const z3::expr& a, const z3::expr& b);
  z3::expr call(Function function, Type type, const Terms& arguments);
  z3::expr is_pow2(Type type, const z3::expr& value);
  bool is_z3_int(Type type) const { return is_integer(type) && encoding_.widths == nullptr; }

  // encode_integers.cpp: Z3's own integers.
  z3::expr power_of_two(unsigned exponent);
  z3::expr within_type(const z3::expr& value, Type type);
  z3::expr integer_wrap(const z3::expr& value, Type type);
  z3::expr integer_quotient(bool floors, const z3::expr& a, const z3::expr& b);
  z3::expr integer_pow2(const z3::expr& exponent);
  z3::expr integer_log2(const z3::expr& value);
  z3::expr integer_is_pow2(const z3::expr& value, int exponent_limit);
  z3::expr integer_gcd(const z3::expr& a, const z3::expr& b);
  z3::expr integer_shift(Op op, Type type, const z3::expr& a, const z3::expr& count);
  z3::expr exact_operate(Op op, const z3::expr& a, const z3::expr& b);
  z3::expr integer_operate(Op op, Type type, const z3::expr& a, const z3::expr& b);
  z3::expr integer_call(Function function, Type type, const z3::expr& a, const z3::expr& b);

  // encode_bitwise.cpp: bit operators on Z3's own integers.
  z3::expr bounded_and(const z3::expr& a, const z3::expr& b);
  z3::expr integer_bitwise(Op op, const z3::expr& a, const z3::expr& b);
  void remember(Terms& terms, const z3::expr& term) const;
  void add_polynomial_law(Expr expr);
  void add_split_law(const z3::expr& conjunction, const z3::expr& power);

  // encode_powers.cpp: powers of two as symbols.
  z3::expr symbolic_pow2(const z3::expr& exponent);
  z3::expr symbolic_log2(const z3::expr& value);
  void add_ratio_law(const z3::expr& low, const z3::expr& high);
  void add_single_bit_law(const z3::expr& value, const z3::expr& predecessor);
  void add_disjoint_law(const z3::expr& high, const z3::expr& low, const z3::expr& power);
  void add_mask_laws(const z3::expr& value, const z3::expr& mask, const z3::expr& power, const z3::expr& is_power);

  // encode_bit_vectors.cpp: integers as bit-vectors.
  z3::expr resize(const z3::expr& value, bool is_signed, unsigned width);
  z3::expr bit_vector_wrap(const z3::expr& value, Type from, Type to);
  z3::expr bit_vector_divide(Op op, Type type, const z3::expr& a, const z3::expr& b);
  z3::expr bit_vector_shift(Op op, Type type, const z3::expr& a, const z3::expr& count);
  z3::expr bit_vector_operate(Op op, Type type, const z3::expr& a, const z3::expr& b);
  z3::expr bit_vector_call(Function function, Type type, const z3::expr& a, const z3::expr& b);

  // encode_floats.cpp: IEEE floats, and reals in their place.
  z3::expr wrap(Z3_ast ast);
  z3::expr float_literal(Type type, double number);
  z3::expr float_from(const z3::expr& value, Type from, Type to);
  z3::expr float_to_integer(const z3::expr& value, Type from, Type to);
  z3::expr bit_cast(const z3::expr& value, Type from, Type to);
  z3::expr float_is_pow2(Type type, const z3::expr& value);
  z3::expr float_operate(Op op, Type type, const z3::expr& a, const z3::expr& b);
  z3::expr float_call(Function function, Type type, const Terms& arguments);
  z3::expr real_operate(Op op, Type type, const z3::expr& a, const z3::expr& b);
  z3::expr real_call(Function function, Type type, const Terms& arguments);

  // encode_exponentials.cpp: the laws of `exp` and `log`.
  void add_point(const Point& point);
  z3::expr unknown_exp(const z3::expr& x);
  z3::expr unknown_log(const z3::expr& x);
  /// `log(abs(x))` wherever `x` is not 0, as a sum over the factors of `x`.
  z3::expr log_of_magnitude(const z3::expr& x);
  z3::expr real_log(const z3::expr& x);
  z3::expr real_pow(Type type, const z3::expr& x, const z3::expr& y);
  z3::expr exponential_call(Function function, Type type, const Terms& arguments);

  /// For an operation that has a meaning which the encoding cannot give.
  z3::expr approximate(Op op, Type type, const Terms& arguments);
  z3::expr approximate(Function function, Type type, const Terms& arguments);

  z3::context& z3_;
  Encoding encoding_;
  // Only the vectors own terms, so they are released in a fixed order. Z3 reuses their ids, and ids steer its search.
  Terms terms_;
  std::unordered_map<Expr, std::size_t> places_;
  MixedTypes shares_;
  Terms axioms_;
  Terms divisors_;
  /// The applications of `&` and `pow2` that the laws are about.
  Terms conjunctions_;
  Terms powers_;
  std::vector<Point> points_;
  bool is_precise_ = true;
};

}  // namespace tc::smt
