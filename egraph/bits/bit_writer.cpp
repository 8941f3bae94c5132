#include <tc/egraph/bits/bit_writer.h>

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

#include <tc/egraph/bits/bit_analysis.h>
#include <tc/egraph/graph/normal_form.h>

// Regroups bits by the distance that they move. The strands of one distance share their shift, and their mask where one
// serves all. A mask that would clear nothing is left out. Pieces that have no position in common are added, so that
// they stay terms of a sum, and only the others are joined by xor.
//
// For example, with t below 64, `t / 4 * 32 + (t / 16 + t / 2) % 2 * 16 + (t / 8 + t) % 2 * 8` moves all bits of t up
// by 3, and keeps bits 3 and 4 in place too. That is `t * 8 ^ (t & 24)`.
namespace tc::egraph {
namespace {

using Strands = boost::container::small_vector<Strand, 8>;

/// A value, and the positions at which it may have a 1.
struct Piece {
  Form value;
  Mask support;
};
using Pieces = boost::container::small_vector<Piece, 8>;

int lowest_position(Mask mask) { return std::countr_zero(static_cast<std::uint64_t>(mask)); }

Form power_of_two(int exponent) {
  if (exponent > 62) throw TooLarge();
  return Form::of_constant(std::int64_t{1} << exponent);
}

class BitWriter {
 public:
  BitWriter(EGraph& graph, BitSpelling spelling) : graph_(graph), spelling_(spelling) {}

  Form write(const LinearBits& bits) {
    Pieces pieces = {{Form::of_constant(bits.constant), bits.constant}};
    Strands strands(bits.strands.begin(), bits.strands.end());
    if (spelling_ == BitSpelling::Digits) {
      for (const Strand& strand : strands) pieces.push_back({digits(strand), strand.mask});
      return joined(pieces).value;
    }
    for (Strand& strand : strands) move_top_field_down(strand, strands);
    std::ranges::sort(strands, {}, [](const Strand& each) { return std::pair(each.shift, each.atom); });
    for (auto first = strands.begin(); first != strands.end();) {
      const auto end =
          std::find_if(first, strands.end(), [&](const Strand& each) { return each.shift != first->shift; });
      pieces.push_back(moved_together({first, end}));
      first = end;
    }
    return joined(pieces).value;
  }

 private:
  Form apply(Op op, const Form& a, const Form& b) { return build(graph_, Shape::plain(op, kInt), {a, b}); }
  Mask possible(ClassId atom) const { return possible_bits(graph_[atom].range); }

  /// The strand's mask, as positions of its atom.
  static Mask source_mask(const Strand& strand) {
    const Mask mask = shifted_mask(strand.mask, -strand.shift);
    if (shifted_mask(mask, strand.shift) != strand.mask) throw TooLarge();
    return mask;
  }

  Form shifted_by(const Form& value, int shift) {
    if (shift >= 0) return graph_.scratch().scaled(value, power_of_two(shift).constant);
    return spelling_ == BitSpelling::Masks ? apply(Op::Shr, value, Form::of_constant(-shift))
                                           : apply(Op::FloorDiv, value, power_of_two(-shift));
  }

  Piece masked_by(const Piece& piece, Mask mask) {
    if ((piece.support & ~mask) == 0) return piece;
    const bool is_remainder =
        spelling_ != BitSpelling::Masks && mask > 0 && (mask >> std::countr_one(static_cast<std::uint64_t>(mask))) == 0;
    // Rounding down reads better as `& -64` than as `& 131008`.
    const Mask from_lowest = shifted_mask(-1, lowest_position(mask) % 64);
    const bool rounds = mask > 255 && (piece.support & from_lowest) == mask;
    return {is_remainder ? apply(Op::FloorMod, piece.value, power_of_two(lowest_position(~mask)))
                         : apply(Op::BitAnd, piece.value, Form::of_constant(rounds ? from_lowest : mask)),
            piece.support & mask};
  }

  /// Each run of neighbouring bits is one digit of the atom.
  Form digits(const Strand& strand) {
    Form total;
    for (Mask left = source_mask(strand); left != 0;) {
      const int low = lowest_position(left);
      const Mask from_low = left >> low;
      const Mask run = from_low == -1 ? -1 : ~shifted_mask(-1, lowest_position(~from_low));
      const Piece digit = masked_by({shifted_by(graph_.form(strand.atom), -low), possible(strand.atom) >> low}, run);
      total = graph_.scratch().add(total, shifted_by(digit.value, low + strand.shift));
      left &= ~shifted_mask(run, low);
    }
    return total;
  }

  /// The top bits of an atom need no mask as a quotient. That pays if they would need a right shift anyway, or can then
  /// share their left shift.
  void move_top_field_down(Strand& strand, const Strands& all) {
    const int low = lowest_position(source_mask(strand));
    const auto moving_by = [&](int shift) { return std::ranges::count(all, shift, &Strand::shift); };
    const bool is_top = (possible(strand.atom) & shifted_mask(-1, low) & ~source_mask(strand)) == 0;
    if (!is_top || (possible(strand.atom) & ~source_mask(strand)) == 0 || moving_by(strand.shift) > 1) return;
    if (strand.shift == 0 || (strand.shift > 0 && moving_by(strand.shift + low) == 0)) return;
    strand = {graph_.intern(shifted_by(graph_.form(strand.atom), -low)), strand.shift + low, strand.mask};
  }

  Piece moved_together(const Strands& strands) {
    const int shift = strands[0].shift;
    const Mask dropped = shift < 0 ? ~shifted_mask(-1, -shift) : 0;
    const auto needs_mask = [&](const Strand& each) {
      return (possible(each.atom) & ~dropped & ~source_mask(each)) != 0;
    };
    Mask support = 0;
    Mask common = 0;
    for (const Strand& strand : strands) {
      support |= strand.mask;
      common |= needs_mask(strand) ? source_mask(strand) : 0;
    }
    if (strands.size() == 1 && shift < 0) {
      const ClassId atom = strands[0].atom;
      return masked_by({shifted_by(graph_.form(atom), shift), possible(atom) >> -shift}, support);
    }
    Pieces pieces;
    Pieces under_common;
    for (const Strand& strand : strands) {
      const Piece whole = {graph_.form(strand.atom), possible(strand.atom)};
      if (!needs_mask(strand)) {
        pieces.push_back(whole);
      } else if ((whole.support & common & ~source_mask(strand)) == 0) {
        under_common.push_back(whole);
      } else {
        pieces.push_back(masked_by(whole, source_mask(strand)));
      }
    }
    if (!under_common.empty()) pieces.push_back(masked_by(joined(under_common), common));
    return {shifted_by(joined(pieces).value, shift), support};
  }

  /// The xor of the pieces.
  Piece joined(const Pieces& pieces) {
    Pieces apart;
    for (Piece piece : pieces) {
      const auto absorb = [&](const Piece& other) {
        if ((other.support & piece.support) == 0) return false;
        piece = {apply(Op::BitXor, other.value, piece.value), other.support | piece.support};
        return true;
      };
      apart.erase(std::remove_if(apart.begin(), apart.end(), absorb), apart.end());
      apart.push_back(piece);
    }
    Piece total = {{}, 0};
    for (const Piece& piece : apart)
      total = {graph_.scratch().add(total.value, piece.value), total.support | piece.support};
    return total;
  }

  EGraph& graph_;
  BitSpelling spelling_;
};

}  // namespace

Form write_bits(EGraph& graph, const LinearBits& bits, BitSpelling spelling) {
  return BitWriter(graph, spelling).write(bits);
}

}  // namespace tc::egraph
