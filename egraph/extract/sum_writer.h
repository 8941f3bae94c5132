#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <optional>

#include <tc/egraph/extract/conversions.h>
#include <tc/egraph/extract/safety.h>
#include <tc/egraph/extract/sum_layout.h>

namespace tc::egraph {

/// Writes one sum or comparison as a tree, searching for an order in which every partial sum fits.
/// The results are null where it finds none. If `wanted` wraps, a partial sum of that type need not fit.
class SumWriter {
 public:
  using WriteAtom = std::function<Expr(ClassId)>;

  SumWriter(Context& context, EGraph& graph, Safety& safety, Type wanted, Place place, const WriteAtom& write_atom)
      : context_(context), graph_(graph), safety_(safety), wanted_(wanted), place_(place), write_atom_(write_atom) {}

  Expr value(const Form& sum);

  /// `sum op 0`, for Ge, Eq or Ne.
  Expr test(Op op, const Form& sum);

 private:
  /// A written value, to be added or subtracted.
  struct Piece {
    Expr expr;
    Range range;
    /// Not kept for a long sum, where that would take quadratic time.
    std::optional<Form> form;
    bool is_subtracted = false;
  };
  using Pieces = boost::container::small_vector<Piece, 6>;

  Expr write_value(const Form& sum, bool shares_multiplications);
  Expr write_test(Op op, const Form& sum, bool shares_multiplications);
  Expr compare(Op op, Pieces left, std::int64_t left_constant, Pieces right, std::int64_t right_constant);
  Piece constant(std::int64_t value);
  Piece group(const SumLayout& layout, const SumLayout::Group& group, bool negated);
  Piece total(Pieces pieces, std::int64_t constant);
  Piece extend(const Piece& so_far, Pieces& rest);
  Piece joined(const Piece& a, const Piece& b);
  Piece scaled(const Piece& a, std::int64_t scale);
  bool fits(const Piece& piece, Type type);
  Piece checked(Op op, Expr a, Expr b, Piece result);

  Context& context_;
  EGraph& graph_;
  Safety& safety_;
  Type wanted_;
  Place place_;
  const WriteAtom& write_atom_;
  bool keeps_forms_ = false;
  int failures_left_ = kMostUnsafeOrders;
};

}  // namespace tc::egraph
