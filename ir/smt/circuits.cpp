#include <tc/ir/smt/circuits.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>
#include <vector>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/smt/theorem.h>

namespace tc::smt {
namespace {

constexpr unsigned kTooWide = 1U << 20;
constexpr unsigned kLargestShift = 63;
constexpr unsigned kSpareBits = 8;
constexpr int kBoundRounds = 3;

/// The bits in the whole part of a number's magnitude.
unsigned magnitude_bits(Value value) {
  if (is_float(value.type)) {
    const double number = std::abs(value.as_double());
    return std::isfinite(number) && number >= 1 ? static_cast<unsigned>(std::ilogb(number)) + 1 : 0;
  }
  return static_cast<unsigned>(std::bit_width(is_signed(value.type) && value.as_int() < 0 ? -value.bits : value.bits));
}

bool has_variable(Expr expr) { return expr.op() == Op::Var || std::ranges::any_of(expr.operands(), has_variable); }

/// The bits of all the literals in `expr`. A fixed shift counts as its distance.
unsigned literal_bits(Expr expr) {
  if (expr.op() == Op::Literal) return magnitude_bits(expr.value());
  const bool shifts = is_shift(expr.op()) || (expr.op() == Op::Call && expr.function() == Function::Pow2);
  unsigned bits = 0;
  if (const Expr count = shifts ? expr[expr.operands().size() - 1] : Expr(); count && !has_variable(count)) {
    bits = count.op() == Op::Literal && count.value().bits < kLargestShift ? static_cast<unsigned>(count.value().bits)
                                                                           : kLargestShift;
  }
  for (const Expr operand : expr.operands()) bits += literal_bits(operand);
  return std::min(bits, kTooWide);
}

/// The signed bits of an int32 or int64 operation, given those of its operands.
unsigned result_width(Expr e, const std::unordered_map<Expr, unsigned>& widths) {
  const auto of = [&](std::size_t operand) { return widths.at(e[operand]); };
  unsigned operands = 0;
  for (const Expr operand : e.operands()) operands = std::max(operands, widths.at(operand));
  const std::int64_t second = is_binary(e.op()) ? constant_in(e[1]).value_or(-1) : -1;
  if (e.op() == Op::Literal) return magnitude_bits(e.value()) + 1;
  if (e.op() == Op::Mul) return of(0) + of(1);
  // A count that may be out of range makes the result an unknown function.
  if (is_shift(e.op()) && (second < 0 || second > kLargestShift)) return of(0) + kLargestShift;
  if (is_shift(e.op())) return of(0) + (e.op() == Op::Shl ? second : 0);
  if (is_remainder(e.op()) && second > 0) return of(1);
  if (e.op() == Op::Cast && is_integer(e[0].type())) return operands;
  return std::max(operands + 1, e.op() == Op::Cast || e.op() == Op::Call ? 65U : 0U);
}

std::int64_t own_size(const z3::expr& term) {
  if (term.num_args() == 0) return 0;
  const z3::expr last = term.arg(term.num_args() - 1);
  if (!last.is_bv()) return 0;
  const std::int64_t width = last.get_sort().bv_size();
  const Z3_decl_kind kind = term.decl().decl_kind();
  const bool divides = (kind >= Z3_OP_BSDIV && kind <= Z3_OP_BSMOD) || (kind >= Z3_OP_BSDIV_I && kind <= Z3_OP_BSMOD_I);
  // A divisor may become a known power of two only here, when a constant is tried value by value.
  if (std::uint64_t n = 0; divides && last.is_numeral() && last.is_numeral_u64(n) && std::has_single_bit(n))
    return 4 * width;
  if (divides) return (last.is_numeral() ? 1 : 2) * width * width;
  if (kind == Z3_OP_BMUL) {
    // The simplifier puts a number first, and a negation is a product with -1.
    const std::int64_t products = term.num_args() - (term.arg(0).is_numeral() ? 2 : 1);
    return (products * width * width) + (width / 4);
  }
  // These come mostly from floats, where many of the bits are fixed.
  if (kind == Z3_OP_BADD) return width * (term.num_args() - 1) / 8;
  return kind == Z3_OP_BSHL || kind == Z3_OP_BLSHR || kind == Z3_OP_BASHR ? width : width / 16;
}

}  // namespace

unsigned variable_width_for(Operands roots) {
  unsigned bits = kSpareBits;
  for (const Expr root : roots) bits += literal_bits(root);
  return std::max(bits, kPatternVariableWidth);
}

// A variable between two terms needs no more bits than they do. Each round follows one more link of `0 <= j < n < 64`.
BitWidths::BitWidths(Operands roots, Operands facts, unsigned variable_width) {
  const std::vector<Expr> parts = parts_of(roots);
  std::unordered_map<Expr, unsigned> below;
  std::unordered_map<Expr, unsigned> above;
  const auto bound = [&](auto& side, Expr e) -> unsigned& { return side.try_emplace(e, kTooWide).first->second; };
  const auto note_order = [&](Expr fact, bool truth) {
    if (!is_ordering(fact.op()) || !is_index(operand_type(fact))) return;
    const bool rises = (fact.op() == Op::Lt || fact.op() == Op::Le) == truth;
    const Expr low = without_widening(fact[rises ? 0 : 1]);
    const Expr high = without_widening(fact[rises ? 1 : 0]);
    bound(below, high) = std::min({bound(below, high), bound(below, low), of.at(low)});
    bound(above, low) = std::min({bound(above, low), bound(above, high), of.at(high)});
  };
  for (int round = 0; round < kBoundRounds; ++round) {
    widest = kPatternVariableWidth;
    for (const Expr e : parts) {
      unsigned width = bit_width(e.type()) + 1;
      if (is_index(e.type()) && (e.op() == Op::Var || e.op() == Op::Load)) {
        width = variable_width != 0 ? variable_width : std::min(width - 1, std::max(bound(below, e), bound(above, e)));
      } else if (is_index(e.type())) {
        width = std::min(result_width(e, of), kTooWide);
      }
      widest = std::max(widest, of[e] = width);
    }
    for (const Expr fact : facts) for_each_conjunct(fact, true, note_order);
  }
}

std::int64_t circuit_size(const z3::goal& goal) {
  std::vector<z3::expr> pending;
  pending.reserve(goal.size());
  for (unsigned i = 0; i < goal.size(); ++i) pending.push_back(goal[static_cast<int>(i)]);
  std::unordered_set<unsigned> seen;
  std::int64_t size = 0;
  while (!pending.empty()) {
    const z3::expr term = pending.back();
    pending.pop_back();
    if (!term.is_app() || !seen.insert(term.id()).second) continue;
    size += own_size(term);
    for (unsigned i = 0; i < term.num_args(); ++i) pending.push_back(term.arg(i));
  }
  return size;
}

}  // namespace tc::smt
