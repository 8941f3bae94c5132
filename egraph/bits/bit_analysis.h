#pragma once

#include <deque>

#include <tc/egraph/bits/linear_bits.h>
#include <tc/egraph/graph/egraph.h>
#include <tc/egraph/graph/id_map.h>

namespace tc::egraph {

/// The positions at which an integer in `range` may have a 1.
Mask possible_bits(const Range& range);

/// Says what each bit of an integer class is, on demand. An answer stays true after a merge, but may not be the best.
class BitAnalysis {
 public:
  explicit BitAnalysis(const EGraph& graph) : graph_(graph) {}

  void clear();

  /// No bit of it is unknown. At worst the class is its own atom.
  const LinearBits& of(ClassId id) { return lookup(id, Knowledge::Whole); }

  bool is_own_atom(ClassId id);

 private:
  /// Partial knowledge has unknown bits, which a later mask may remove. Whole knowledge makes an atom of such a value.
  enum class Knowledge : std::uint8_t { Partial, Whole };

  const LinearBits& lookup(ClassId id, Knowledge knowledge);
  LinearBits of_class(ClassId id, Knowledge knowledge);
  std::optional<LinearBits> of_node(const Node& node, Knowledge knowledge);
  LinearBits of_conjunction(const Form& operands, bool is_dual, Knowledge knowledge);
  LinearBits of_sum(const Form& sum, Knowledge knowledge);
  std::optional<LinearBits> of_shift_or_division(const Node& node, Knowledge knowledge);
  LinearBits as_atom(ClassId id) const;
  int obscurity(const LinearBits& bits) const;

  const EGraph& graph_;
  std::deque<LinearBits> stored_;
  /// By class and knowledge.
  IdMap<LinearBits*> answers_;
};

}  // namespace tc::egraph
