#pragma once

#include <optional>
#include <vector>

#include <tc/ir/transform/rewrite.h>

namespace tc::synthesis {

/// That `left` equals `right` under `facts`, in what a rule can say. The last two may be null.
struct Equation {
  Expr left;
  Expr right;
  Expr facts;
};

/// Writes the expressions of one input as a rule can hold them: with one index type, with each conversion spelled out,
/// and with a variable for each load, unknown call or value of unknown type.
class RuleTerms {
 public:
  /// `whole` holds all that will be asked for.
  RuleTerms(Context& context, Expr whole);

  /// With those of `facts` that bear on `left`. `right` may be null. Empty if `left` is no operation on a variable, or
  /// `right` has a variable that it lacks.
  std::optional<Equation> equation(Expr left, Expr right, Operands facts);

  /// Each operation of `whole` that can be a left side, under `facts` and its guards. Small ones come first, and none
  /// has more than `most_parts` distinct parts.
  std::vector<Equation> operations_in(Expr whole, std::vector<Expr> facts, std::size_t most_parts);

 private:
  Expr make(Expr original, Operands operands);
  Expr in_type(Expr e, Type type);
  Type rule_type(Type type) const { return is_index(type) ? index_ : type; }

  Context& context_;
  /// int32 only where a call tells it from int64.
  Type index_ = Type::Int64;
  int variables_made_ = 0;
  Rebuilder term_{[this](Expr original, Operands operands) { return make(original, operands); }};
};

/// The facts of `equation`, and that each divisor which its left side always evaluates is not 0, as the engine takes
/// it.
Expr facts_with_divisors(Context& context, const Equation& equation);

}  // namespace tc::synthesis
