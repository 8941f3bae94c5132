#pragma once

#include <tc/egraph/bits/bit_analysis.h>
#include <tc/egraph/bits/bit_writer.h>

namespace tc::egraph {

/// Adds to classes the forms that their bits suggest.
class BitForms {
 public:
  explicit BitForms(EGraph& graph) : graph_(graph) {}

  /// For the rules: merges bit operations that have the same bits, and gives those that only move fields their
  /// arithmetic. Returns whether that changed the graph.
  bool resolve_bit_operations();

  /// Whether the graph has a bit operation, or a field that a mask could cut: a remainder or a scaled quotient by a
  /// power of two. Otherwise there is nothing to offer.
  bool has_fields() const;

  /// For extraction: gives each largest linear part under `root` the form that regroups its bits.
  void offer(ClassId root, BitSpelling spelling);

 private:
  bool hides_fields(const Node& node);
  void visit(ClassId id);
  void visit_atoms(const LinearBits& bits);
  void offer_sum(ClassId id, const Form& sum);
  std::optional<Form> written(const LinearBits& bits, bool keeps_fields_apart);

  EGraph& graph_;
  BitAnalysis analysis_{graph_};
  BitSpelling spelling_ = BitSpelling::Digits;
  IdMap<bool> is_visited_;
  /// Merging waits for the end of the walk, which would otherwise meet its own results.
  std::vector<std::pair<ClassId, ClassId>> offers_;
};

}  // namespace tc::egraph
