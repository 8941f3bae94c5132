#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/exact.h>
#include <tc/rules/synthesis/work.h>

// Evaluates many terms at many points, in the total meaning. It only steers a search: Z3 has the last word.
namespace tc::synthesis {

/// The bits of a Value.
using Cell = std::int64_t;

/// Stands where there is no value, or none that fits. No float has these bits.
inline constexpr Cell kNoValue = 0x7ff4'0000'5a5a'a5a5;

/// An operation without its operands, which all have the type `domain` but for the condition of a `select`.
struct Operation {
  Op op;
  Type domain;
  Type result;
  Function function = Function::Abs;

  static Operation of(Op op, Type domain) { return {op, domain, is_comparison(op) ? Type::Bool : domain}; }
  static Operation of(Expr e);

  bool operator==(const Operation&) const = default;

  int arity() const;
  /// A literal is compared on the right.
  Expr make(Context& context, Operands operands) const;

  /// In place of an operand that it does not take, it must be given 0 or one that it does.
  Cell operator()(Cell a, Cell b = 0, Cell c = 0) const {
    if (op == Op::Select) return a == kNoValue ? a : (a != 0 ? b : c);
    const auto is_small = [](Cell cell) { return cell == static_cast<std::int32_t>(cell); };
    const bool is_plain = is_index(domain) && op != Op::Call && op != Op::Cast && !is_shift(op);
    return is_plain && is_small(a) && is_small(b) ? exact_value(op, a, b).value_or(kNoValue) : in_general(a, b, c);
  }

 private:
  Cell in_general(Cell a, Cell b, Cell c) const;
};

using Column = std::vector<Cell>;

/// The values of terms at fixed points. It remembers each.
class Table {
 public:
  /// `points` must outlive it.
  Table(std::span<const Valuation> points, Work& work) : points_(points), work_(work) {}

  std::size_t size() const { return points_.size(); }
  const Column& operator[](Expr e);

  /// Without remembering the column of `e` itself.
  Column compute(Expr e);

 private:
  std::span<const Valuation> points_;
  Work& work_;
  std::unordered_map<Expr, Column> columns_;
};

/// Whether two cells hold one value. With `within_rounding`, floats need only be close.
bool is_same(Cell a, Cell b, Type type, bool within_rounding);

}  // namespace tc::synthesis
