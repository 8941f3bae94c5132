#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <tc/rules/synthesis/table.h>

namespace tc::synthesis {

/// Learns a conjunction that is false at all bad points, true at many good ones, and short.
class Separator {
 public:
  explicit Separator(Work& work) : work_(work) {}

  /// Before any point. `reluctance` counts against the atom, as the logarithm of a loss of good points would.
  void add_atom(Expr atom, double reluctance);
  void remove_atom(Expr atom);

  void add_points(std::span<const Valuation> points, bool are_good);

  /// Empty if it finds none of at most `most_atoms`.
  std::optional<std::vector<Expr>> separate(std::size_t most_atoms);

 private:
  /// One bit for each point.
  using Set = std::vector<std::uint64_t>;

  struct Atom {
    Expr expr;
    double reluctance;
    /// The points at which it holds.
    Set good = {};
    Set bad = {};
  };

  struct Conjunction {
    std::vector<const Atom*> atoms;
    Set good;
    Set bad;
    double reluctance = 0;
  };

  struct Extension {
    const Conjunction* base;
    const Atom* atom;
    /// The logarithm of the number of good points, less the reluctance.
    double worth;
    std::size_t bad_count;
    /// Ranks those that are not complete: the more bad points are left, the more good ones will go with them.
    double likely_loss;
  };

  Conjunction conjunction_of(const std::vector<const Atom*>& atoms) const;
  double worth_of(const Conjunction& conjunction) const;
  std::vector<Extension> extensions_of(const Conjunction& base);
  Conjunction improved(Conjunction best);

  Work& work_;
  std::vector<Atom> atoms_;
  Conjunction everything_;
  std::size_t good_count_ = 0;
  std::size_t bad_count_ = 0;
  /// For each bad point, how many atoms hold there.
  std::vector<std::size_t> holding_;
};

}  // namespace tc::synthesis
