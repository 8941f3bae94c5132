#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

// Reads the sums and products of int32 and int64 off the text, for passes that must know how a term depends on a loop.
namespace tc {

/// A constant plus multiples of terms that are no sums.
struct LinearForm {
  std::vector<std::pair<Expr, std::int64_t>> terms;
  std::int64_t constant = 0;

  /// Adds `scale * e`. Returns false if a number gets too large to go on with.
  bool add(Expr e, std::int64_t scale);

  /// Removes `term`, and returns its coefficient.
  std::int64_t take(Expr term);

  /// In `type` if that can hold each term and number, else in int64.
  Expr to_expr(Context& context, Type type) const;
};

/// A constant times terms that are no products.
struct Product {
  std::vector<Expr> factors;
  std::int64_t coefficient = 1;

  /// Empty unless the coefficient is positive and fits the type of `e`.
  static std::optional<Product> of(Expr e);

  /// Empty unless `divisor` visibly divides it.
  std::optional<Product> over(const Product& divisor) const;

  Expr to_expr(Context& context, Type type) const;
};

/// The end of `loop` less its start, if that is a constant.
std::optional<std::int64_t> trips_of(const For& loop);

/// How the cell of a load moves as a variable counts up: not at all, to its neighbour in memory, or in any other way.
enum class Stride : std::uint8_t { None, Unit, Other };
Stride stride_of(Expr cell, Expr var);

/// What `e` divides its first operand by, as a division, a shift or a mask. Null if it is none of those.
Expr divisor_of(Context& context, Expr e);

}  // namespace tc
