#pragma once

#include <unordered_map>
#include <vector>

#include <tc/egraph/graph/range.h>
#include <tc/egraph/queries/varying.h>
#include <tc/egraph/scope/scope.h>
#include <tc/ir/smt/verify/verify.h>

namespace tc::egraph {

class Engine;

/// The engine under one list of facts. Its expressions are pure scalars, and are read over the mathematical integers.
class Reasoner {
 public:
  Reasoner(Context& context, Engine& engine, std::vector<Fact> facts)
      : context_(context), engine_(engine), facts_(std::move(facts)) {}

  Context& context() const { return context_; }
  Engine& engine() const { return engine_; }
  const std::vector<Fact>& facts() const { return facts_; }

  /// The facts as predicates that are true.
  std::vector<Expr> predicates() const;

  /// With the facts that `keeps` accepts, and `more`.
  Reasoner with(const std::function<bool(Expr condition)>& keeps, const std::vector<Expr>& more = {}) const;
  Reasoner with(const std::vector<Expr>& more) const;

  /// By the bounds procedure.
  bool proves(Expr claim) const;
  /// Also by rules.
  bool rewrites_to_true(Expr claim) const;
  /// By Z3.
  Verification check(Expr claim) const;

  Range range(Expr e) const;
  std::optional<std::int64_t> only_value(Expr e) const;

  /// Moves `bound`, which holds, as far toward `limit` as can be proved. `op` is Ge for a lower bound, else Le.
  Wide tightened(Expr e, Op op, Wide bound, Wide limit) const;

  /// The result has no variable or load that varies and that `e` lacks.
  Expr simplify(Expr e, Varying& varying) const;

  /// An int32 or int64 that equals the integer or bool `e`. Arithmetic that is proved not to wrap loses its type, and
  /// shifts by constants become products and quotients. Null for a uint64 that may be past int64.
  Expr as_number(Expr e);

  /// In `type` if that holds it, else in int64.
  Expr number(Type type, Wide value) const;

 private:
  Expr from_operands(Expr e);

  Context& context_;
  Engine& engine_;
  std::vector<Fact> facts_;
  std::unordered_map<Expr, Expr> numbers_;
};

/// An int32 or int64 as it is, and all else as an int64.
Expr widened(Expr e);

}  // namespace tc::egraph
