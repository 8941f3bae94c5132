#pragma once

#include <vector>

#include <tc/ir/smt/verify/inversion.h>
#include <tc/ir/smt/verify/nest.h>

namespace tc::smt {

/// A nest without lets, as the sets of instances of its stores and of its other expressions.
class Instances {
 public:
  /// Where a statement, or a part of a condition, runs.
  struct Place {
    std::size_t site = 0;
    std::vector<Counter> counters;
    /// The instances are the values of the counters that meet all of these. No store of the nest changes them.
    std::vector<Expr> domain;
    /// The guards that load. An instance does nothing unless they hold for the memory that it finds. Null if none.
    Expr predicate;
  };

  struct Write : Place {
    Expr cell;
    /// In the type of the cell.
    Expr value;

    /// The cell, the value and the predicate.
    std::vector<Expr> terms() const;
  };

  struct Evaluation : Place {
    enum class Role : std::uint8_t { Bound, Extent, Assumption, Other };

    Role role;
    Expr term;
  };

  /// `stmts` come from `forward_lets`.
  Instances(Obligations& shared, const Lowering& lowering, std::vector<Stmt> stmts);
  Instances(const Instances&) = delete;
  Instances& operator=(const Instances&) = delete;

  /// False if a loop's trips depend on what the nest writes. All else is then meaningless.
  bool is_static() const { return is_static_; }

  const std::vector<Stmt>& stmts() const { return stmts_; }
  const Nest& nest() const { return nest_; }
  /// Both in the order of the text.
  const std::vector<Write>& writes() const { return writes_; }
  const std::vector<Evaluation>& evaluations() const { return evaluations_; }

  /// The cell of `write`, and all that it and its predicate may load.
  std::vector<Nest::Access> accesses_of(const Write& write) const;

  /// Whether `write` comes later in the block of `evaluation`, at any depth, and finds the same in what that loads.
  bool leads_to(const Evaluation& evaluation, const Write& write) const;

  int line_of(const Place& place) const { return nest_.sites()[place.site].stmt->location.line; }

 private:
  void add(std::size_t begin, std::size_t end, const Place& around);
  void add_branch(Place place);

  Context& context_;
  std::vector<Stmt> stmts_;
  Nest nest_;
  std::vector<Write> writes_;
  std::vector<Evaluation> evaluations_;
  bool is_static_ = true;
};

}  // namespace tc::smt
