#pragma once

#include <tc/egraph/graph/node.h>
#include <tc/egraph/options.h>
#include <tc/ir/context.h>

namespace tc::egraph {

/// Says which operators a result may gain, under `Options::operators` and `Options::portable`.
class AllowedOperators {
 public:
  AllowedOperators() = default;
  explicit AllowedOperators(const Options& options);

  /// Whether a value may be computed by an operation that the input does not compute it by.
  bool may_gain(Op op, Type type, bool has_constant_divisor) const;

  /// Whether `after` has no operator but those that are allowed and those of `before`.
  bool admits(Operands before, Operands after) const;

  /// `result`, or the same with its negations and comparisons spelled another way, if that is admitted. Otherwise null.
  Expr admitted(Context& context, Expr input, Expr result) const;

  bool has_list() const { return allowed_ != ~OpMask{0}; }

 private:
  OpMask allowed_ = ~OpMask{0};
  bool gains_integer_selects_ = true;
};

}  // namespace tc::egraph
