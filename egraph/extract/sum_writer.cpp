#include <tc/egraph/budget.h>
#include <tc/egraph/extract/sum_writer.h>

#include <algorithm>

// Writes a flat sum as a tree of binary operations. In the graph integers are unbounded and every order is the same,
// but in int32 or int64 a partial sum may overflow in one order and not in another. So this is a backtracking search
// over the orders of the layout's groups, which begins with the layout's own. If no order is safe, it tries again
// without shared multiplications. It gives up after a fixed number of failures in all. A long sum is tried in one order
// only.
//
// A piece is a written expression with the range and the linear form of its value. Unless overflow is ignored, a piece
// has an expression only if each operation in it is proved to fit its type. A piece without one stands for failure, and
// so does every piece that is built from it.
//
// For example, the input `(a + d) + (b - c) - d` is the sum `a + b - c`. With no facts, neither `a + b` nor `a - c` is
// known to fit, so no order can start with `a`. The input computes `b - c`, so that fits, and the result is
// `b - c + a`.
namespace tc::egraph {

bool SumWriter::fits(const Piece& piece, Type type) {
  return piece.range.fits(type) || (piece.form && safety_.fits(graph_.intern(*piece.form), type, place_));
}

/// Gives `result` the expression `a op b`, if that is safe. What the input computed in int64 is computed in int32 only
/// where it fits, even when overflow is ignored.
SumWriter::Piece SumWriter::checked(Op op, Expr a, Expr b, Piece result) {
  if (!a || !b) return {};
  Type type = common_type(a.type(), b.type());
  if (wraps(wanted_) && (wraps(a.type()) || wraps(b.type()) || !fits(result, type))) {
    a = wrapped_to(context_, a, type = wanted_);
    b = wrapped_to(context_, b, type);
  } else if (type != wanted_ && wanted_ == Type::Int64 && !fits(result, type)) {
    a = with_type(context_, a, type = wanted_);
  }
  if ((wraps(type) ? safety_.may_wrap() : !safety_.checks_overflow()) || fits(result, type))
    result.expr = op == Op::Neg ? context_.unary(op, a) : context_.binary(op, a, b);
  if (result.expr && (!wraps(type) || safety_.allows_wrapping(result.expr))) return result;
  --failures_left_;
  return {};
}

SumWriter::Piece SumWriter::constant(std::int64_t value) {
  return {integer_literal(context_, value, wanted_), Range::exactly(value), Form::of_constant(value)};
}

SumWriter::Piece SumWriter::joined(const Piece& a, const Piece& b) {
  const int sign = b.is_subtracted ? -1 : 1;
  Piece result{{}, add_scaled(a.range, b.range, sign)};
  if (keeps_forms_ && a.form && b.form) result.form = graph_.scratch().add(*a.form, *b.form, sign);
  return checked(b.is_subtracted ? Op::Sub : Op::Add, a.expr, b.expr, result);
}

SumWriter::Piece SumWriter::scaled(const Piece& a, std::int64_t scale) {
  if (scale == 1 || !a.expr) return a;
  Piece result{{}, add_scaled(Range::exactly(0), a.range, scale)};
  if (a.form) result.form = graph_.scratch().scaled(*a.form, scale);
  return scale == -1 ? checked(Op::Neg, a.expr, a.expr, result)
                     : checked(Op::Mul, a.expr, constant(scale).expr, result);
}

/// The group's share of the sum, or with `negated` the opposite, to be subtracted.
SumWriter::Piece SumWriter::group(const SumLayout& layout, const SumLayout::Group& group, bool negated) {
  Pieces inner;
  for (const Term& term : layout.terms(group)) {
    inner.push_back(
        {write_atom_(term.id), graph_[term.id].range, graph_.atom(term.id), term.coefficient != group.scale});
  }
  Piece piece = scaled(total(std::move(inner), 0), checked_mul(group.scale, negated ? -1 : 1));
  piece.is_subtracted = negated;
  return piece;
}

/// Joins all of `rest` to `so_far`, in the first order in which every partial sum fits.
SumWriter::Piece SumWriter::extend(const Piece& so_far, Pieces& rest) {
  if (rest.empty() || !so_far.expr) return so_far;
  for (std::size_t i = 0; i < rest.size() && failures_left_ > 0; ++i) {
    const Piece next = rest[i];
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
    const Piece whole = extend(joined(so_far, next), rest);
    if (whole.expr) return whole;
    rest.insert(rest.begin() + static_cast<std::ptrdiff_t>(i), next);
  }
  return {};
}

/// The sum of the pieces and the constant. Each added piece is tried as the first operand.
SumWriter::Piece SumWriter::total(Pieces pieces, std::int64_t constant) {
  if (pieces.empty()) return this->constant(constant);
  if (std::any_of(pieces.begin(), pieces.end(), [](const Piece& piece) { return !piece.expr; })) return {};
  const auto is_added = [](const Piece& piece) { return !piece.is_subtracted; };
  if (constant != 0) {
    const bool subtracts =
        constant < 0 && fits_int32(-Wide{constant}) && std::any_of(pieces.begin(), pieces.end(), is_added);
    pieces.push_back(this->constant(subtracts ? -constant : constant));
    pieces.back().is_subtracted = subtracts;
  }
  if (std::none_of(pieces.begin(), pieces.end(), is_added)) {
    pieces[0] = scaled(pieces[0], -1);
    pieces[0].is_subtracted = false;
  }
  for (auto first = pieces.begin(); first != pieces.end() && failures_left_ > 0; ++first) {
    if (first->is_subtracted) continue;
    Piece whole = *first;
    Pieces rest(pieces.begin(), first);
    rest.insert(rest.end(), first + 1, pieces.end());
    if (!keeps_forms_) {
      for (const Piece& next : rest) whole = joined(whole, next);
      return whole;
    }
    if (whole = extend(whole, rest); whole.expr) return whole;
  }
  return {};
}

Expr SumWriter::write_value(const Form& sum, bool shares_multiplications) {
  const SumLayout layout(graph_, sum, shares_multiplications);
  const std::span<const SumLayout::Group> groups = layout.groups();
  bool has_start =
      sum.constant != 0 || std::any_of(groups.begin(), groups.end(), [](const auto& each) { return each.scale > 0; });
  Pieces pieces;
  for (const SumLayout::Group& each : groups) {
    // With nothing to subtract from, a negative multiplier saves a negation.
    const bool negated = each.scale == -1 || (each.scale < 0 && std::exchange(has_start, true));
    pieces.push_back(group(layout, each, negated));
    // `x * -c` may fit where `x * c` does not, or the other way round.
    if (!pieces.back().expr && magnitude(each.scale) != 1) pieces.back() = group(layout, each, !negated);
  }
  return total(std::move(pieces), sum.constant).expr;
}

Expr SumWriter::compare(Op op, Pieces left, std::int64_t left_constant, Pieces right, std::int64_t right_constant) {
  const Piece a = total(std::move(left), left_constant);
  const Piece b = a.expr ? total(std::move(right), right_constant) : Piece();
  if (!b.expr) return {};
  if (!wraps(a.expr.type()) && !wraps(b.expr.type())) return context_.binary(op, a.expr, b.expr);
  if (!fits(a, wanted_) || !fits(b, wanted_)) {
    --failures_left_;
    return {};
  }
  const Expr made = context_.binary(op, wrapped_to(context_, a.expr, wanted_), wrapped_to(context_, b.expr, wanted_));
  return safety_.allows_wrapping(made) ? made : Expr();
}

Expr SumWriter::write_test(Op op, const Form& sum, bool shares_multiplications) {
  const SumLayout layout(graph_, sum, shares_multiplications);
  Pieces more;
  Pieces less;
  for (const SumLayout::Group& each : layout.groups()) {
    Piece piece = group(layout, each, each.scale < 0);
    if (!piece.expr && magnitude(each.scale) != 1) piece = group(layout, each, each.scale > 0);
    (std::exchange(piece.is_subtracted, false) ? less : more).push_back(piece);
  }
  // The comparison is `more + k op less`. Its spellings differ in which side computes with the constant, and so in what
  // may overflow. The first that is safe is taken.
  const std::int64_t k = sum.constant;
  const std::int64_t minus_k = checked_mul(k, -1);
  const std::int64_t strict_k = checked_add(k, 1);
  if (less.empty()) return compare(op, more, 0, {}, minus_k);
  if (more.empty()) return op == Op::Ge ? compare(Op::Lt, less, 0, {}, strict_k) : compare(op, less, 0, {}, k);

  Expr e;
  if (op == Op::Ge && k != 0)
    e = k > 0 ? compare(Op::Lt, less, 0, more, strict_k) : compare(Op::Lt, less, -strict_k, more, 0);
  if (!e) e = op == Op::Ge ? compare(Op::Le, less, 0, more, k) : compare(op, more, k, less, 0);
  if (!e) e = op == Op::Ge ? compare(Op::Le, less, minus_k, more, 0) : compare(op, more, 0, less, minus_k);
  if (!e && op == Op::Ge)
    e = k > 0 ? compare(Op::Lt, less, -strict_k, more, 0) : compare(Op::Lt, less, 0, more, strict_k);
  // As a last resort all terms go to one side, which opens more orders.
  for (const bool subtracts_less : {true, false}) {
    if (e) break;
    Pieces difference = subtracts_less ? more : less;
    for (const Piece& piece : subtracts_less ? less : more) difference.emplace_back(piece).is_subtracted = true;
    e = subtracts_less ? compare(op, difference, 0, {}, minus_k)
                       : compare(op == Op::Ge ? Op::Le : op, difference, 0, {}, k);
  }
  return e;
}

Expr SumWriter::value(const Form& sum) {
  keeps_forms_ = sum.size <= kLongestSearchedSum;
  const Expr e = write_value(sum, true);
  return e || !keeps_forms_ ? e : write_value(sum, false);
}

Expr SumWriter::test(Op op, const Form& sum) {
  keeps_forms_ = sum.size <= kLongestSearchedSum;
  const Expr e = write_test(op, sum, true);
  return e || !keeps_forms_ ? e : write_test(op, sum, false);
}

}  // namespace tc::egraph
