#include <tc/egraph/bits/bit_analysis.h>

#include <algorithm>
#include <bit>

namespace tc::egraph {

Mask possible_bits(const Range& range) {
  const int zeros = std::countr_zero(static_cast<std::uint64_t>(range.modulus | range.remainder));
  const Mask from_lowest = zeros < 64 ? shifted_mask(-1, zeros) : 0;
  if (range.lo < 0 || !fits_int64(range.hi)) return from_lowest;
  return from_lowest & ~shifted_mask(-1, std::bit_width(static_cast<std::uint64_t>(range.hi)));
}

void BitAnalysis::clear() {
  stored_.clear();
  answers_.clear();
}

LinearBits BitAnalysis::as_atom(ClassId id) const {
  if (graph_.is_constant(id)) return {.constant = graph_.head(id).operands.constant};
  return masked({.strands = {Strand{id, 0, -1}}}, possible_bits(graph_[id].range));
}

bool BitAnalysis::is_own_atom(ClassId id) {
  return std::ranges::any_of(of(id).strands,
                             [&](const Strand& each) { return graph_.find(each.atom) == graph_.find(id); });
}

const LinearBits& BitAnalysis::lookup(ClassId id, Knowledge knowledge) {
  id = graph_.find(id);
  const std::uint32_t key = (id * 2) + static_cast<std::uint32_t>(knowledge);
  if (LinearBits* const* known = answers_.find(key)) return **known;
  // A class that is met again below itself is an atom there.
  LinearBits& answer = *(answers_[key] = &stored_.emplace_back(as_atom(id)));
  if (!graph_.is_constant(id) && !graph_.is_variable(id)) answer = of_class(id, knowledge);
  return answer;
}

/// 0 if every bit is known in terms of variables.
int BitAnalysis::obscurity(const LinearBits& bits) const {
  const auto is_computed = [this](const Strand& strand) { return !graph_.is_variable(strand.atom); };
  return (std::popcount(static_cast<std::uint64_t>(bits.unknown)) * 64) +
         static_cast<int>(std::ranges::count_if(bits.strands, is_computed));
}

/// Each node of the class may show the bits in its own way, and the clearest wins.
LinearBits BitAnalysis::of_class(ClassId id, Knowledge knowledge) {
  if (knowledge == Knowledge::Whole) {
    if (const LinearBits& partial = lookup(id, Knowledge::Partial); partial.unknown == 0) return partial;
  }
  std::optional<LinearBits> best;
  for (NodeId at = graph_[id].first; at != kNone && (!best || obscurity(*best) > 0); at = graph_.node(at).next) {
    if (graph_.node(at).retired && at != graph_.origin(id)) continue;
    std::optional<LinearBits> bits = of_node(graph_.node(at), knowledge);
    if (!bits) continue;
    bits->unknown &= possible_bits(graph_[id].range);
    if (knowledge == Knowledge::Whole && bits->unknown != 0) continue;
    if (!best || obscurity(*bits) < obscurity(*best)) best = std::move(bits);
  }
  return best ? *best : as_atom(id);
}

std::optional<LinearBits> BitAnalysis::of_node(const Node& node, Knowledge knowledge) {
  const Op op = node.shape.op;
  if (node.shape.is_linear()) return of_sum(node.operands, knowledge);
  if (is_division(op) || is_shift(op)) return of_shift_or_division(node, knowledge);
  if (!is_bitwise(op)) return std::nullopt;
  if (op == Op::BitNot) return ~lookup(node.operands[0].id, knowledge);
  if (op != Op::BitXor) return of_conjunction(node.operands, op == Op::BitOr, knowledge);
  LinearBits bits;
  for (const Term& operand : node.operands) bits = bits ^ lookup(operand.id, knowledge);
  return bits;
}

/// `&`, or with `is_dual` `|`. Any two operands may clear a bit, as `b` and `~b` do, whatever lies between them.
LinearBits BitAnalysis::of_conjunction(const Form& operands, bool is_dual, Knowledge knowledge) {
  const auto operand = [&](std::size_t i) {
    const LinearBits& bits = lookup(operands[i].id, knowledge);
    return is_dual ? ~bits : bits;
  };
  LinearBits all = operand(0);
  for (std::size_t i = 1; i < operands.size; ++i) {
    all = all & operand(i);
    for (std::size_t j = 0; j < i && i > 1 && all.unknown != 0; ++j)
      all = masked(all, (operand(i) & operand(j)).support());
  }
  return is_dual ? ~all : all;
}

/// A coefficient is a sum of shifts. Subtracting comes last, when there is something to take the bits from.
LinearBits BitAnalysis::of_sum(const Form& sum, Knowledge knowledge) {
  constexpr int kMostShifts = 4;
  LinearBits total{.constant = sum.constant};
  for (const bool subtracts : {false, true}) {
    for (const Term& term : sum) {
      if ((term.coefficient < 0) != subtracts) continue;
      const LinearBits& atom = lookup(term.id, knowledge);
      auto size = static_cast<std::uint64_t>(magnitude(term.coefficient));
      for (int count = 0; size != 0; size &= size - 1) {
        const int shift = std::countr_zero(size);
        if (++count > kMostShifts) {
          total = forgetting(total, shifted_mask(-1, shift));
          break;
        }
        total = subtracts ? total - shifted(atom, shift) : total + shifted(atom, shift);
      }
    }
  }
  return total;
}

std::optional<LinearBits> BitAnalysis::of_shift_or_division(const Node& node, Knowledge knowledge) {
  const Op op = node.shape.op;
  const Range& second = graph_[node.operands[1].id].range;
  if (!second.is_point() || second.lo < 0) return std::nullopt;
  const auto amount = static_cast<std::uint64_t>(second.lo);
  if (is_shift(op) ? amount > 62 : !std::has_single_bit(amount)) return std::nullopt;
  const int shift = is_shift(op) ? static_cast<int>(amount) : std::countr_zero(amount);
  const LinearBits& first = lookup(node.operands[0].id, knowledge);
  const bool may_be_negative = first.support() < 0 && graph_[node.operands[0].id].range.lo < 0;
  if (is_division(op) && !is_floor(op) && may_be_negative) return std::nullopt;
  return is_remainder(op) ? masked(first, ~shifted_mask(-1, shift)) : shifted(first, op == Op::Shl ? shift : -shift);
}

}  // namespace tc::egraph
