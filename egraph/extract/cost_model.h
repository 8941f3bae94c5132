#pragma once

#include <cstdint>
#include <vector>

#include <tc/egraph/graph/id_map.h>
#include <tc/egraph/graph/loader.h>
#include <tc/egraph/options.h>

namespace tc::egraph {

/// What each kind of operation costs on a target.
struct CostTable {
  int add;
  int multiply;
  int divide_by_constant;
  int divide;
  /// Extra for rounding a quotient down.
  int floor;
  int min_max;
  int compare;
  int logic;
  int select;
  int shift_left;
  /// `>>` and `&` with a constant operand.
  int mask_by_constant;
  int bitwise;
  int cast;
  int load;
  int call;
  int float_add;
  int float_multiply;
  int float_divide_by_constant;
  int float_divide;
  /// Each loop around the variables of an operation adds this many times its cost.
  int loop_weight;

  /// As the files in costs/ give them.
  static const CostTable& of(Target target);
};

/// Each distinct operation counts once.
struct Cost {
  std::int64_t weighted = 0;
  std::int64_t plain = 0;

  /// Moving work out of a loop is a gain, but never worth more work.
  bool improves_on(const Cost& other) const { return weighted < other.weighted && plain <= other.plain; }
};

class CostModel {
 public:
  /// `level_of`, and `costs` if given, must outlive the use of the model.
  void start(Target target, const LevelOf& level_of, const Costs* costs = nullptr);

  /// Prices a floor division as the operations that CINN needs for it, until the next start.
  void spell_out_floors() { table_.floor += table_.multiply + table_.compare + table_.select + table_.add; }

  /// `type` is what the operation computes in. `by_constant`: its divisor, or for `>>` and `&` any operand, is
  /// constant.
  int operation(Op op, Type type, bool by_constant = false) const;
  /// Of a node that is no sum.
  std::int64_t node(const EGraph& graph, const Node& node) const;
  /// `code` is what a call holds as its bits.
  std::int64_t call(std::uint64_t code, Type type) const;
  std::int64_t weight(int level) const { return 1 + (std::int64_t{table_.loop_weight} * level); }
  bool weighs_loops() const { return table_.loop_weight != 0; }

  Cost cost(Expr e);

 private:
  std::uint8_t add_up(Expr e, Cost& total);
  std::int64_t own_cost(Expr e) const;
  std::int64_t body_cost(Expr e, std::vector<Expr>& counted) const;

  CostTable table_ = CostTable::of(Target::Generic);
  const Costs* costs_ = nullptr;
  const LevelOf* level_of_ = nullptr;
  IdMap<std::uint8_t> levels_;
};

/// The `by_constant` of CostModel::operation, given which of two operands are constant.
constexpr bool is_by_constant(Op op, bool first, bool second) { return second || (first && !is_division(op)); }

}  // namespace tc::egraph
