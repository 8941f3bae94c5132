#pragma once

#include <span>

#include <tc/egraph/decide/encoder.h>
#include <tc/egraph/decide/search.h>

namespace tc::egraph {

/// A value that fits a type wherever a condition holds.
struct Fit {
  ClassId value;
  Type type;
  ClassId where;
};

/// The bounds procedure: a step-limited decision procedure for integer arithmetic with min, max, select and division.
/// It creates no nodes. Each question takes from `steps`.
class Bounds {
 public:
  Bounds(const EGraph& graph, const GraphFacts& graph_facts) : graph_(graph), graph_facts_(graph_facts) {}

  /// Whether `claim` can hold together with the facts.
  Outcome check(Claim claim, std::int64_t& steps);

  /// The same with the ranges alone, which is a smaller problem.
  Outcome check_without_relations(Claim claim, std::int64_t& steps);

  /// Whether `goal` can fail, given the facts and `known`.
  Outcome check_overflow(const Fit& goal, std::span<const Fit> known, std::int64_t& steps);

  bool was_beyond_linear() const { return encoder_.is_beyond_linear(); }
  bool had_quotients() const { return encoder_.has_quotients(); }

  /// After Outcome::Possible: calls `visit(leaf, value)` for the variables and loads of the solution.
  template <class Visit>
  void for_each_solved_leaf(Visit visit) const {
    for (const auto& [leaf, unknown] : encoder_.leaves()) visit(leaf, search_.solution(unknown));
  }

  /// Whether the last question involved something that only Z3 knows the meaning of.
  bool was_approximate() const { return encoder_.is_approximate(); }

 private:
  std::uint64_t linked_to(std::uint64_t support) const;

  template <class Encode>
  Outcome ask(std::uint64_t support, bool with_wide_bounds, std::int64_t& steps, Encode encode);

  const EGraph& graph_;
  const GraphFacts& graph_facts_;
  Problem problem_;
  Encoder encoder_{graph_, problem_};
  Search search_{problem_};
  std::vector<FormulaId> parts_;
};

}  // namespace tc::egraph
