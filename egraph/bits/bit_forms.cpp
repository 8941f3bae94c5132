#include <tc/egraph/bits/bit_forms.h>

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

#include <tc/egraph/budget.h>

namespace tc::egraph {

/// Whether the node combines bits in a way that the rules cannot read as arithmetic.
bool BitForms::hides_fields(const Node& node) {
  if (node.shape.sort != kInt || node.shape.domain != kInt || node.shape.is_leaf() || node.shape.op == Op::Select)
    return false;
  const auto is_constant = [this](const Term& operand) { return graph_.is_constant(operand.id); };
  const bool is_mask =
      node.shape.op == Op::BitAnd && node.operands.size == 2 && std::ranges::any_of(node.operands, is_constant);
  const auto has_xor = [this](const Term& operand) { return analysis_.of(operand.id).overlap() != 0; };
  return (is_bitwise(node.shape.op) && !is_mask) || std::ranges::any_of(node.operands, has_xor);
}

bool BitForms::resolve_bit_operations() {
  analysis_.clear();
  offers_.clear();
  std::vector<ClassId> with_xor;
  for (NodeId id = 0, count = graph_.size(); id < count; ++id) {
    if (graph_.find(id) != id || graph_.is_constant(id) || !hides_fields(graph_.node(id))) continue;
    const LinearBits& bits = analysis_.of(id);
    if (analysis_.is_own_atom(id)) continue;
    const ArenaScope scope(graph_.scratch());
    if (bits.overlap() != 0) {
      const auto twin = std::find_if(with_xor.end() - std::min<std::ptrdiff_t>(std::ssize(with_xor), kMostComparedXors),
                                     with_xor.end(), [&](ClassId other) { return analysis_.of(other) == bits; });
      if (twin != with_xor.end()) offers_.emplace_back(id, *twin);
      with_xor.push_back(id);
      continue;
    }
    try {
      offers_.emplace_back(id, graph_.intern(write_bits(graph_, bits, BitSpelling::Digits)));
    } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the class keeps its forms.
    }
  }
  for (const auto& [id, form] : offers_) graph_.merge(id, form, Prefer::Result);
  return !offers_.empty();
}

bool BitForms::has_fields() const {
  const auto is_by_power = [this](const Node& node) {
    if (!is_division(node.shape.op) || node.shape.sort != kInt) return false;
    const Range& divisor = graph_[node.operands[1].id].range;
    return divisor.is_point() && std::has_single_bit(static_cast<std::uint64_t>(divisor.remainder));
  };
  const auto is_scaled_quotient = [&](const Term& term) {
    return term.coefficient % 2 == 0 && is_by_power(graph_.node(graph_.origin(term.id)));
  };
  for (NodeId id = 0; id < graph_.size(); ++id) {
    const Node& node = graph_.node(id);
    if (works_on_bits(node.shape.op) || (is_remainder(node.shape.op) && is_by_power(node))) return true;
    if (node.shape.is_sum() && std::ranges::any_of(node.operands, is_scaled_quotient)) return true;
  }
  return false;
}

void BitForms::offer(ClassId root, BitSpelling spelling) {
  spelling_ = spelling;
  analysis_.clear();
  is_visited_.clear();
  offers_.clear();
  visit(root);
  for (const auto& [id, form] : offers_) graph_.merge(id, form, Prefer::Older);
}

void BitForms::visit_atoms(const LinearBits& bits) {
  for (const Strand& strand : bits.strands) visit(strand.atom);
}

void BitForms::visit(ClassId id) {
  id = graph_.find(id);
  if (std::exchange(is_visited_[id], true) || graph_.is_constant(id)) return;
  const ArenaScope scope(graph_.scratch());
  if (graph_[id].sort == kInt && !analysis_.is_own_atom(id)) {
    offer_sum(id, graph_.atom(id));
    return;
  }
  const NodeId head = graph_[id].head;
  for (const NodeId at : {head, graph_.origin(id) == head ? kNone : graph_.origin(id)}) {
    if (at == kNone) continue;
    const Node node = graph_.node(at);
    if (node.shape.is_sum()) {
      offer_sum(id, node.operands);
    } else {
      for (const Term& operand : node.operands) visit(operand.id);
    }
  }
}

/// With `keeps_fields_apart`, a strand that meets no other stays a term, where a loop can step it. Otherwise it may
/// share a shift inside an xor.
std::optional<Form> BitForms::written(const LinearBits& bits, bool keeps_fields_apart) {
  const Mask overlap = bits.overlap();
  if (overlap != 0 && spelling_ == BitSpelling::Digits) return std::nullopt;
  Mask entangled = overlap;
  for (const Strand& strand : bits.strands) entangled |= (strand.mask & overlap) != 0 ? strand.mask : 0;
  if (!keeps_fields_apart) return write_bits(graph_, bits, spelling_);
  const Form xors = write_bits(graph_, masked(bits, entangled), spelling_);
  return graph_.scratch().add(xors, write_bits(graph_, masked(bits, ~entangled), spelling_));
}

/// A sum with carries is still a sum of layers without any. A layer holds terms whose coefficients differ by powers of
/// two, and that have no position in common.
void BitForms::offer_sum(ClassId id, const Form& sum) {
  struct Layer {
    std::int64_t scale;
    LinearBits bits;
  };
  if (sum.size > kLongestSearchedSum) return;
  boost::container::small_vector<Layer, 4> layers;
  bool has_xor = false;
  for (const Term& term : sum) {
    const int shift = std::countr_zero(static_cast<std::uint64_t>(term.coefficient));
    Layer own{term.coefficient >> shift, shifted(analysis_.of(term.id), shift)};
    if (own.bits.unknown != 0) return;
    has_xor |= own.bits.overlap() != 0;
    visit_atoms(own.bits);
    const auto has_room = [&](const Layer& layer) {
      return layer.scale == own.scale && (layer.bits.support() & own.bits.support()) == 0;
    };
    const auto is_related = [&](const Layer& layer) {
      const auto is_own = [&](const Strand& strand) {
        return std::ranges::count(own.bits.strands, strand.atom, &Strand::atom) > 0;
      };
      return has_room(layer) && std::ranges::any_of(layer.bits.strands, is_own);
    };
    auto home = std::ranges::find_if(layers, is_related);
    if (home == layers.end()) home = std::ranges::find_if(layers, has_room);
    if (home == layers.end()) {
      layers.push_back(std::move(own));
    } else {
      home->bits = home->bits ^ own.bits;
      if (home->bits.unknown != 0) return;
    }
  }
  try {
    for (const bool keeps_fields_apart : {true, false}) {
      Form total = Form::of_constant(sum.constant);
      for (const Layer& layer : layers) {
        const std::optional<Form> value = written(layer.bits, keeps_fields_apart);
        if (!value) return;
        total = graph_.scratch().add(total, *value, layer.scale);
      }
      offers_.emplace_back(id, graph_.intern(total));
      if (!has_xor) return;
    }
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the class keeps its forms.
  }
}

}  // namespace tc::egraph
