#pragma once

#include <span>
#include <vector>

#include <tc/egraph/graph/egraph.h>

namespace tc::egraph {

/// A class of sort bool, and the truth that is claimed for it.
struct Claim {
  ClassId id;
  bool truth;
};

/// The facts that one graph is built under.
///
/// A fact's class becomes the constant it is claimed to be, and so may classes below it. What it said is then found
/// in the classes' origins, which is why the ids here are never replaced by their roots.
class GraphFacts {
 public:
  struct Entry {
    Claim claim;
    std::uint64_t support;
    /// It bounds one variable or load, whose range now says all that it does.
    bool is_in_range;
  };

  explicit GraphFacts(EGraph& graph) : graph_(graph) {}

  void clear() { entries_.clear(); }
  void assume(Claim claim);

  /// Lets the ranges of earlier facts profit from later ones, and the other way round.
  void propagate();

  std::span<const Entry> all() const { return entries_; }

  /// Whether any fact says more than the ranges do.
  bool has_relations() const;

 private:
  EGraph& graph_;
  std::vector<Entry> entries_;
};

}  // namespace tc::egraph
