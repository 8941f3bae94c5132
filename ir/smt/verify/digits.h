#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/smt/polynomial.h>

namespace tc::smt {

/// Compares terms that take indices apart into digits, by writing each index as a polynomial in a few quotients.
/// With sizes that are symbols, Z3 needs seconds for such an equality, or does not find it.
class Digits {
 public:
  Digits(Context& context, Operands facts);

  /// Whether the two are equal in the total meaning wherever the facts hold. False means unknown.
  bool are_equal(Expr a, Expr b);

  /// The same for a comparison of int32 or int64 values being true.
  bool holds(Expr comparison);

  /// Whether the int32 or int64 `e` lies between 0 and `greatest` there. Each variable holds a value of its type.
  bool lies_within(Expr e, std::int64_t greatest);

 private:
  struct Form {
    Polynomial value;
    bool is_natural = false;
  };

  /// A positive number times positive unknowns.
  struct Radix {
    Monomial unknowns;
    Integer number;

    Polynomial value() const { return Polynomial(unknowns) * Polynomial(number); }
  };

  void read_fact(Expr comparison, bool truth, std::vector<Polynomial>& nonzero);
  void read_bound(const Polynomial& natural);
  const Form& form_of(Expr e);
  std::optional<Form> arithmetic_of(Expr e);
  Polynomial unknown_for(Expr e);
  std::optional<Radix> radix_of(const Polynomial& divisor) const;
  Polynomial floor_quotient(const Polynomial& dividend, const Radix& radix, int depth);
  bool is_visibly_natural(const Polynomial& value) const;
  bool is_natural(const Polynomial& value) const;
  bool is_natural_at_greatest(Polynomial value) const;
  bool is_digit(const Polynomial& value, const Polynomial& radix) const;

  Context& context_;
  std::unordered_map<Expr, Form> forms_;
  /// Unknowns that stand for an operation on the values and types of its operands.
  std::map<std::tuple<Op, Type, std::uint64_t, std::string_view, std::vector<std::pair<Polynomial, Type>>>, int>
      operations_;
  /// Unknowns that stand for a dividend over a divisor, rounded down, and the way back.
  std::map<std::pair<Polynomial, Polynomial>, int> quotients_;
  std::map<int, std::pair<Polynomial, Radix>> divisions_;
  /// The facts, as what is not negative, and as lower bounds of unknowns that are not.
  std::vector<Polynomial> naturals_;
  std::map<int, Integer> least_;
  /// Upper bounds of some of those, over the unknowns.
  std::map<int, Polynomial> greatest_;
  int unknowns_ = 0;
};

}  // namespace tc::smt
