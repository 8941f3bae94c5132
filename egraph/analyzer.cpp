#include <tc/egraph/analyzer.h>

#include <algorithm>
#include <limits>

#include <tc/egraph/scope/expr_simplifier.h>
#include <tc/egraph/scope/premise_stack.h>
#include <tc/ir/check.h>
#include <tc/ir/deep_stack.h>
#include <tc/ir/portable.h>
#include <tc/ir/rewrite.h>

namespace tc {

using egraph::Wide;

struct Analyzer::State {
  State(Context& given_context, RuleSet given_rules, Options given_options)
      : context(given_context), rules(std::move(given_rules)), options(std::move(given_options)) {}

  void accept(Expr e) {
    check(context, e);
    depth = std::max<std::size_t>(depth, e.depth());
  }

  void accept_predicate(Expr e) {
    accept(e);
    if (e.type() != Type::Bool && !is_integer(e.type())) throw Error("a predicate must be a bool or an integer");
  }

  void accept_variable(Expr e) {
    accept(e);
    if (e.op() != Op::Var) throw Error("only a variable can be bound");
  }

  template <class Question>
  auto ask(Question question) {
    std::invoke_result_t<Question> answer{};
    with_stack_for(depth, [&] {
      premises.update();
      engine.start(context, options, options.target.value_or(Target::Generic), level_of);
      answer = question();
    });
    return answer;
  }

  Expr simplified(Expr e) {
    return egraph::ExprSimplifier(context, engine, scope, nullptr).simplify(e, egraph::Width::Same);
  }
  bool proves(Expr claim) { return !has_events(claim) && engine.proves(claim, scope.facts_about(claim)); }

  /// Moves `bound`, which holds, as far toward `limit` as can be proved. `op` is Ge for a lower bound, else Le.
  Wide tightened(Expr e, Op op, Wide bound, Wide limit) {
    const Wide inward = op == Op::Ge ? 1 : -1;
    // The first try is the least gain, since there is often none.
    for (Wide tried = bound + inward; (limit - bound) * inward > 0; tried = bound + ((limit - bound + inward) / 2)) {
      if (proves(context.binary(op, e, context.integer(Type::Int64, static_cast<std::int64_t>(tried))))) {
        bound = tried;
      } else {
        limit = tried - inward;
      }
    }
    return bound;
  }

  /// `e` is an integer or a bool, and no uint64.
  IntegerBounds bounds_of(Expr e) {
    egraph::Range range = e.type() == Type::Bool ? egraph::Range::between(0, 1) : egraph::Range::of_type(e.type());
    if (!has_events(e)) {
      e = converted(context, e, Type::Int64);
      const egraph::Range narrower = intersect(range, engine.range_of(e, scope.facts_about(e)));
      if (!narrower.is_empty()) range = narrower;
      range.lo = tightened(e, Op::Ge, range.lo, range.hi);
      range.hi = tightened(e, Op::Le, range.hi, range.lo);
    }
    return {static_cast<std::int64_t>(range.lo), static_cast<std::int64_t>(range.hi)};
  }

  Context& context;
  RuleSet rules;
  Options options;
  /// Of the deepest expression so far, which any later question may meet as a fact.
  std::size_t depth = 0;
  Statistics statistics;
  egraph::Scope scope;
  egraph::PremiseStack premises{context, scope};
  egraph::LevelOf level_of = [](Expr) { return std::uint8_t{0}; };
  egraph::Engine engine{rules, statistics};
};

Analyzer::Assumption& Analyzer::Assumption::operator=(Assumption&& other) noexcept {
  Assumption taken(std::move(other));
  std::swap(state_, taken.state_);
  std::swap(number_, taken.number_);
  return *this;
}

Analyzer::Assumption::~Assumption() {
  if (const std::shared_ptr<State> state = state_.lock()) state->premises.retract(number_);
}

Analyzer::Analyzer(Context& context, RuleSet rules, Options options)
    : state_(std::make_shared<State>(context, std::move(rules), std::move(options))) {
  for (const Expr assumption : state_->options.assumptions) {
    state_->accept_predicate(assumption);
    state_->premises.assume(assumption);
  }
}

Analyzer::Analyzer(Analyzer&&) noexcept = default;
Analyzer& Analyzer::operator=(Analyzer&&) noexcept = default;
Analyzer::~Analyzer() = default;

void Analyzer::bind(Expr var, Expr value) {
  state_->accept_variable(var);
  state_->accept(value);
  state_->premises.bind(var, value, {});
}

void Analyzer::bind(Expr var, Expr begin, Expr end) {
  state_->accept_variable(var);
  for (const Expr part : {var, begin, end}) {
    state_->accept(part);
    if (!is_integer(part.type())) throw Error("a loop's variable and bounds must be integers");
  }
  state_->premises.bind(var, begin, end);
}

Analyzer::Assumption Analyzer::assume(Expr predicate) {
  state_->accept_predicate(predicate);
  return {state_, state_->premises.assume(predicate)};
}

Expr Analyzer::simplify(Expr expr) {
  State& state = *state_;
  state.accept(expr);
  return state.ask([&] {
    // The engine leaves a lone variable as it is, but a pass expects the constant that it was bound to.
    if (expr.op() == Op::Var && (is_index(expr.type()) || expr.type() == Type::Bool)) {
      const egraph::Range range =
          state.engine.range_of(converted(state.context, expr, Type::Int64), state.scope.facts_about(expr));
      return range.is_point() ? state.context.integer(expr.type(), static_cast<std::int64_t>(range.lo)) : expr;
    }
    const Expr result = state.simplified(expr);
    return state.options.portable ? in_cinn_forms(state.context, result) : result;
  });
}

bool Analyzer::can_prove(Expr predicate) {
  State& state = *state_;
  state.accept_predicate(predicate);
  return state.ask([&] {
    if (state.proves(predicate)) return true;
    const Expr truth = state.simplified(converted(state.context, predicate, Type::Bool));
    return truth.op() == Op::Literal && truth.value().bits != 0;
  });
}

IntegerBounds Analyzer::bounds(Expr expr) {
  State& state = *state_;
  state.accept(expr);
  if (!is_integer(expr.type()) && expr.type() != Type::Bool) return {};
  return state.ask([&]() -> IntegerBounds {
    const Expr simple = state.simplified(expr);
    if (expr.type() != Type::UInt64) {
      // Either form may show what the other hides.
      const IntegerBounds first = state.bounds_of(simple);
      const IntegerBounds second = simple == expr ? first : state.bounds_of(expr);
      return {std::max(first.min, second.min), std::min(first.max, second.max)};
    }
    // What is not negative as an int64 is the same number in both types.
    const IntegerBounds as_signed = state.bounds_of(state.context.cast(Type::Int64, simple));
    return as_signed.min >= 0 ? as_signed : IntegerBounds{0, {}};
  });
}

}  // namespace tc
