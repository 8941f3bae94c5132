#pragma once

#include <unordered_set>

#include <tc/egraph/engine.h>
#include <tc/egraph/trace/tracer.h>
#include <tc/ir/transform/vectors.h>

namespace tc::egraph {

/// Simplifies any expression in a scope. It hands the engine the pure scalar parts, each guarded operand once more
/// under its guard, the arithmetic around calls with effects, and the lanes of vectors.
class ExprSimplifier {
 public:
  /// `tracer` may be null.
  ExprSimplifier(Context& context, Engine& engine, Scope& scope, Tracer* tracer)
      : context_(context), engine_(engine), scope_(scope), tracer_(tracer) {}

  Expr simplify(Expr e, Width width);

  /// For an expression that may name a cell or a variable and not just its value: only what is below it changes.
  Expr simplify_operands(Expr e);

 private:
  bool may_rely_on_guard(Expr operand);
  Expr simplify_once(Expr e, Width width);
  Expr rewrite(Expr e, Width width);
  Expr rewrite_under_guards(Expr e);
  Expr rewrite_around_calls(Expr e, Width width);
  Expr simplify_vector(Expr e);
  Expr rewrite_lanes(Expr e);

  template <class Change>
  Expr map_operands(Expr e, Change change);

  Context& context_;
  Engine& engine_;
  Scope& scope_;
  Tracer* tracer_;
  /// Nested guards make quadratic work, and shared ones exponential, so the passes under guards share an allowance.
  std::int64_t guarded_work_limit_ = 0;
  /// Their best form would lose a call or move one, as would that of anything that looked into them.
  std::unordered_set<Expr> sealed_;
  Vectors vectors_{context_};
  bool is_in_vector_ = false;
  /// Under a guard that is a vector, some lanes may not be computed.
  bool may_skip_lanes_ = false;
};

}  // namespace tc::egraph
