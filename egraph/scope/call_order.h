#pragma once

#include <unordered_map>
#include <unordered_set>

#include <tc/egraph/scope/scope.h>
#include <tc/ir/context.h>

// The graph knows only values, and a call with effects has a place too. So the arithmetic around calls goes through the
// graph with a new variable for each call, and a result is kept only if it has those variables once each, in their
// order and under no guard. Whatever else a call may affect, such as a load or a division that may trap, becomes a
// variable as well, which may be dropped or repeated but must stay between the same two calls.
//
//   (A[0] + f(x) + i) - i   is seen as (a + c + i) - i, and `a + c` is kept, while `c + a` would not be;
//   f(x) - f(x)             is seen as c - d;
//   f(x) * 0                is seen as c * 0, and `0` is refused.
namespace tc::egraph {

class CallOrder {
 public:
  /// Declares its variables in `scope`. The expressions in `sealed` count as calls.
  CallOrder(Context& context, Scope& scope, const std::unordered_set<Expr>& sealed)
      : context_(context), scope_(scope), sealed_(sealed) {}

  /// Whether `e` is scalar arithmetic that evaluates each operand once, and so can be seen with variables for them.
  static bool is_open(Expr e);

  /// `e` with variables for its calls and for what they may affect.
  Expr hide(Expr e, int depth = 0);

  /// Puts them back, or gives null if `e` does not keep them in order. A portable division may repeat its operands.
  Expr restore(Expr e, bool is_portable);

 private:
  struct Place {
    int calls_before;
    bool is_call;
  };

  bool keeps_order(Expr e, bool is_certain, bool is_portable);

  Context& context_;
  Scope& scope_;
  const std::unordered_set<Expr>& sealed_;
  std::unordered_map<Expr, Expr> originals_;
  std::unordered_map<Expr, Place> places_;
  /// The calls that the walk has passed, and what it has made of each part since the last of them.
  int calls_ = 0;
  std::unordered_map<Expr, Expr> seen_;
};

}  // namespace tc::egraph
