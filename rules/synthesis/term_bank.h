#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>

#include <tc/rules/synthesis/costs.h>

namespace tc::synthesis {

/// Enumerates terms from the leaves up, and keeps only the cheapest of those that agree at all points of a table.
///
/// Invariant: no two terms of one type have the same values. So each round builds on few terms, and a term is found by
/// its values.
///
///   leaves x, y, 1, 2;  one round with + and *:  x + y, x + 2, x * y, x * 2, ...  but not y + x, nor x * 1
class TermBank {
 public:
  using Id = std::uint32_t;

  struct Term {
    Type type;
    std::int64_t cost = 0;
    /// Null unless it is a leaf.
    Expr leaf;
    Operation operation = {};
    /// The last is repeated, if there are fewer.
    std::array<Id, 3> operands = {};

    bool is_literal() const { return leaf && leaf.op() == Op::Literal; }
  };

  /// It holds only terms that cost less than `cost_limit`.
  TermBank(Table& table, TermCosts& costs, std::int64_t cost_limit, Work& work)
      : table_(table), costs_(costs), cost_limit_(cost_limit), work_(work) {}

  /// Any expression can be a leaf. Returns those that were new.
  std::vector<Id> add_leaves(Operands leaves);

  /// Applies each operation to a term of `newest`, with one of `others` on either side if it takes two. Returns up to
  /// about `most` new terms, the cheapest first.
  std::vector<Id> grow(std::span<const Operation> operations, std::span<const Id> newest, std::span<const Id> others,
                       std::size_t most);

  /// The same for each `select` between `leaves`.
  std::vector<Id> grow_selects(std::span<const Id> leaves, std::size_t most);

  Id size() const { return static_cast<Id>(terms_.size()); }
  const Term& operator[](Id id) const { return terms_[id]; }
  std::span<const Cell> values(Id id) const { return {cells_.data() + (id * table_.size()), table_.size()}; }
  std::optional<Id> find(Type type, std::span<const Cell> values) const;

  /// Of `operation` on these two terms, which may be one.
  std::int64_t cost_of(const Operation& operation, Id a, Id b) const;
  Expr expr(Context& context, Id id) const;

 private:
  void apply(const Operation& operation, Id a, Id b);
  void apply(const Term& term);
  void add(const Term& term, std::span<const Cell> values);
  std::vector<Id> cheapest_first(Id from) const;

  Table& table_;
  TermCosts& costs_;
  std::int64_t cost_limit_;
  Work& work_;
  std::vector<Term> terms_;
  std::vector<Cell> cells_;
  /// By a hash of the type and the values. A collision loses a term, and no more.
  boost::unordered_flat_map<std::uint64_t, Id> ids_;
  Column scratch_;
};

}  // namespace tc::synthesis
