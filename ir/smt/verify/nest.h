#pragma once

#include <compare>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <tc/ir/smt/verify/obligations.h>

namespace tc::smt {

/// Whether all that `stmts` do is to load, compute and store, in counted loops of one thread.
bool only_computes(const std::vector<Stmt>& stmts);

/// Whether `stmts` hold a counted loop, at any depth.
bool has_loops(const std::vector<Stmt>& stmts);

/// Whether `outer`, or a statement under it, uses the variable or buffer `name`.
bool mentions(const Stmt& outer, std::string_view name);

/// Flattened statements that only compute, as terms over the counters of their loops. Values for those counters pick
/// one run of a statement, an instance.
class Nest {
 public:
  /// A loop or a branch, as the number of its site.
  struct Enclosure {
    std::size_t site;
    bool is_else = false;

    auto operator<=>(const Enclosure&) const = default;
  };

  /// One statement, without those under it.
  struct Site {
    const Stmt* stmt;
    /// The outermost comes first.
    std::vector<Enclosure> around;
    /// Holds for each instance.
    Expr domain;
    /// The name that it declares, if any.
    Expr declared;
    /// Its expressions. Two statements with the same ones do the same to the same lets and memory.
    std::vector<Expr> terms;
    /// The same with lets put in, and with an unknown for each load of what the nest writes.
    std::vector<Expr> values;
    /// The number of the first site that is not this one or under it.
    std::size_t end = 0;
  };

  struct Access {
    std::size_t site;
    /// A load, whose indices are like a site's `values`.
    Expr cell;
    bool is_store = false;
  };

  /// `stmts` must outlive it. What they declare is named after the statement of `model` that has the same origin.
  Nest(Obligations& shared, Lowering lowering, const std::vector<Stmt>& stmts, const Nest* model = nullptr);

  /// In the order of the text.
  const std::vector<Site>& sites() const { return sites_; }
  const std::vector<Access>& accesses() const { return accesses_; }

  /// The counters, lets and unknowns, which may differ from one instance to another.
  const std::unordered_set<Expr>& variables() const { return variables_; }

  /// The first site with `origin`, or null.
  const Site* site_from(std::uint32_t origin) const;

  /// Where the nest declares the buffer of `cell`, or null.
  const Site* declaration_of(Expr cell) const;

  /// The counters of the loops around `site`, the outermost first.
  std::vector<Expr> counters_of(const Site& site) const;

  /// Those of the loops that declare the buffer of `cell` anew in each trip.
  std::vector<Expr> owners_of(Expr cell) const;

  /// Whether the nest may write the buffer of `cell`.
  bool may_write(Expr cell) const;

  /// Whether `term` loads from such a buffer.
  bool reads_written(Expr term) const;

  /// Whether a store may change `cell` after the site `from` has run, and before `to` runs, which is in its scope.
  bool may_write_between(Expr cell, std::size_t from, std::size_t to) const;

  /// Whether the two may lie in the same memory, whatever their indices.
  bool may_alias(Expr a, Expr b) const;

 private:
  void add(const std::vector<Stmt>& stmts, const std::vector<Enclosure>& around, Expr domain);
  void add_expressions(Site& site);
  void declare(Site& site);

  Obligations& shared_;
  Context& context_;
  Lowering lowering_;
  const Nest* model_;
  Memory memory_;
  Memory written_;
  std::vector<Site> sites_;
  std::vector<Access> accesses_;
  std::unordered_set<Expr> variables_;
  std::unordered_map<Expr, Expr> lets_;
  std::map<std::uint32_t, std::size_t> by_origin_;
  std::map<std::string_view, std::size_t> locals_;
};

}  // namespace tc::smt
